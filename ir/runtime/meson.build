engine_sources += files('helpers.cpp')
