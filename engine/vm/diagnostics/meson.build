engine_sources += files('call_sites.cpp', 'dumps.cpp', 'error_stack.cpp', 'errors.cpp', 'property_errors.cpp',
  'source_quotes.cpp')
