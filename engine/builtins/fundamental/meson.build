engine_sources += files('boolean.cpp', 'error.cpp', 'function.cpp', 'object.cpp', 'object_prototype.cpp',
  'reflection.cpp', 'symbol.cpp')
