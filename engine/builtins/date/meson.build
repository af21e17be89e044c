engine_sources += files('calendar.cpp', 'date.cpp', 'date_format.cpp', 'date_parser.cpp', 'time_zone.cpp',
  'zone_rules.cpp', 'zone_rules_posix.cpp')
