engine_sources += files()
