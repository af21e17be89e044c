engine_sources += files('evaluation.cpp', 'linking.cpp', 'loading.cpp', 'module.cpp', 'module_entries.cpp',
  'namespace.cpp')
