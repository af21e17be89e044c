engine_sources += files('interpreter.cpp')
