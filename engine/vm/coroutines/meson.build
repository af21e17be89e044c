engine_sources += files(
  'async_call.cpp',
  'async_generator.cpp',
  'async_iteration.cpp',
  'generator.cpp',
  'protocol.cpp',
)
