engine_sources += files('arithmetic.cpp', 'calls.cpp', 'conversion.cpp', 'creation_ops.cpp', 'declarations.cpp',
  'descriptor_object.cpp', 'disposal.cpp', 'eval_cache.cpp', 'globals.cpp', 'iteration.cpp', 'literals.cpp', 'mapped_arguments.cpp',
  'operations.cpp', 'proxy.cpp', 'regexp_object.cpp', 'running_calls.cpp', 'sources.cpp', 'unusual_calls.cpp')
