engine_sources += files()
subdir('language')
