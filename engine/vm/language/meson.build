engine_sources += files(
  'calls.cpp', 'coroutines.cpp', 'declarations.cpp', 'disposal.cpp', 'literals.cpp', 'mapped_arguments.cpp')
