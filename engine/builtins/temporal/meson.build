if get_option('intl')
  engine_sources += files('temporal.cpp')
endif
