engine_sources += files('native_stack.cpp', 'numbers.cpp', 'pages.cpp', 'plugins.cpp', 'process.cpp',
  'service_thread.cpp')
