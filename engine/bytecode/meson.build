engine_sources += files('code.cpp', 'constant_pool.cpp', 'liveness.cpp', 'printer.cpp')
