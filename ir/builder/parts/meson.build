engine_sources += files('checkpoints.cpp', 'counters.cpp', 'cursor.cpp', 'fields.cpp', 'flow.cpp', 'guards.cpp',
  'inlining.cpp', 'loops.cpp', 'memory.cpp', 'nodes.cpp', 'path.cpp', 'registers.cpp', 'truncation.cpp', 'values.cpp',
  'virtuals.cpp', 'words.cpp')
