engine_sources += files('arguments.cpp', 'assembler.cpp', 'assignments.cpp', 'calls.cpp', 'classes.cpp',
  'compiler.cpp', 'conditions.cpp', 'constants.cpp', 'control_flow.cpp', 'expressions.cpp', 'functions.cpp',
  'literals.cpp', 'loops.cpp', 'patterns.cpp', 'registers.cpp', 'scopes.cpp', 'statements.cpp', 'variables.cpp')
