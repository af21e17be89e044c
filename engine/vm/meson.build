engine_sources += files('lifecycle.cpp')

subdir('async')
subdir('core')
subdir('diagnostics')
subdir('feedback')
subdir('modules')
subdir('operations')
