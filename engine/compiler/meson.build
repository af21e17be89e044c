engine_sources += files('arguments.cpp', 'assembler.cpp', 'assignments.cpp', 'calls.cpp', 'classes.cpp',
  'compiler.cpp', 'conditions.cpp', 'constants.cpp', 'control_flow.cpp', 'expressions.cpp', 'functions.cpp',
  'literals.cpp', 'loops.cpp', 'patterns.cpp', 'registers.cpp', 'scopes.cpp', 'source.cpp', 'source_bytes.cpp',
  'source_cache.cpp', 'statements.cpp', 'variables.cpp')

# Saved code is loaded only by the compiler that made it.
engine_sources += vcs_tag(input: 'identity.cpp.in', output: 'identity.cpp',
  command: ['sh', '-c', 'cat ../syntax/* ../regexp/* ../bytecode/* * | sha256sum | cut -c 1-32'])
