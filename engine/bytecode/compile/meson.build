engine_sources += files(
  'arguments.cpp', 'assembler.cpp', 'assignments.cpp', 'calls.cpp', 'classes.cpp', 'conditions.cpp',
  'control_flow.cpp', 'expressions.cpp', 'functions.cpp', 'literals.cpp', 'loops.cpp', 'patterns.cpp',
  'sources.cpp', 'statements.cpp', 'variables.cpp')
