engine_sources += files('function_code.cpp', 'liveness.cpp', 'printer.cpp')
subdir('compile')
