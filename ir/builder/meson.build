engine_sources += files('arguments.cpp', 'arithmetic.cpp', 'call_records.cpp', 'calls.cpp', 'checkpoints.cpp', 'comparisons.cpp',
  'creation.cpp', 'elements.cpp', 'helpers.cpp', 'intrinsics.cpp', 'iteration.cpp', 'memory.cpp', 'observers.cpp', 'paths.cpp',
  'properties.cpp', 'runtime_calls.cpp', 'values.cpp', 'variables.cpp', 'walk.cpp')
