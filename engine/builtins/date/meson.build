engine_sources += files('date.cpp', 'date_format.cpp', 'date_parser.cpp')
