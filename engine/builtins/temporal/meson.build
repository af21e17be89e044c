if get_option('intl')
  engine_sources += files('durations.cpp', 'temporal.cpp')
endif
