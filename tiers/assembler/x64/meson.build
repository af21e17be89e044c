engine_sources += files('code.cpp', 'doubles.cpp', 'integers.cpp', 'processor.cpp', 'thunks.cpp', 'vectors.cpp')
