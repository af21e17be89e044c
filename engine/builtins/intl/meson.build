if get_option('intl')
  engine_sources += files('intl.cpp')
endif
