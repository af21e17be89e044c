engine_sources += files('bigint.cpp', 'math.cpp', 'number.cpp', 'number_format.cpp')
