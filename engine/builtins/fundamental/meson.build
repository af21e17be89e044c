engine_sources += files('boolean.cpp', 'call_site.cpp', 'error.cpp', 'function.cpp', 'object.cpp',
  'object_prototype.cpp', 'reflection.cpp', 'symbol.cpp')
