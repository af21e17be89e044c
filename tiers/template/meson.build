engine_sources += files('allocation.cpp', 'arithmetic.cpp', 'branch.cpp', 'builtin_call.cpp', 'call.cpp',
  'compiler.cpp', 'element.cpp', 'emitter.cpp', 'handlers.cpp', 'iteration.cpp', 'property.cpp',
  'template_code.cpp', 'variable.cpp')
