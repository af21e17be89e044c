engine_sources += files()
subdir('language')
engine_sources += files('errors.cpp', 'json_parser.cpp')
