engine_sources += files('json.cpp', 'json_parser.cpp', 'json_writer.cpp')
