engine_sources += files('native_stack.cpp', 'numbers.cpp', 'pages.cpp', 'plugins.cpp', 'process.cpp',
  'second_thread.cpp', 'service_thread.cpp')
