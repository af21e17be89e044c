engine_sources += files('builtin.cpp', 'private_names.cpp', 'pure_builtins.cpp')

subdir('binary')
subdir('collections')
subdir('control')
subdir('fundamental')
subdir('numbers')
subdir('text')
