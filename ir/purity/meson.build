engine_sources += files('purity.cpp')
