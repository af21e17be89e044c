engine_sources += files(
  'bigint.cpp',
  'calendar.cpp',
  'date.cpp',
  'date_format.cpp',
  'date_parser.cpp',
  'json.cpp',
  'json_writer.cpp',
  'math.cpp',
  'number.cpp',
  'number_format.cpp',
  'time_zone.cpp',
  'uri.cpp',
)
