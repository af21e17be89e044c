engine_sources += files('bigint.cpp', 'number.cpp')
