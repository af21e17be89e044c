engine_sources += files('calendar.cpp', 'time_zone.cpp', 'zone_identifiers.cpp', 'zone_rules.cpp', 'zone_rules_posix.cpp')
