engine_sources += files('carried_doubles.cpp', 'cleanup.cpp', 'dead_stores.cpp', 'flow.cpp', 'hoisting.cpp',
  'lowering.cpp', 'pipeline.cpp', 'predication.cpp', 'split_loads.cpp', 'value_numbering.cpp', 'verifier.cpp')
