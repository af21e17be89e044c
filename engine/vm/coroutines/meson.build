engine_sources += files(
  'async_call.cpp',
  'async_callers.cpp',
  'async_generator.cpp',
  'async_iteration.cpp',
  'generator.cpp',
  'protocol.cpp',
)
