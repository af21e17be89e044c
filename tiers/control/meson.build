engine_sources += files('controller.cpp')
