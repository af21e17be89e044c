engine_sources += files(
  'evaluation.cpp',
  'linking.cpp',
  'loading.cpp',
  'module.cpp',
  'namespace.cpp',
)
