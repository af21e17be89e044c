api_include = include_directories('include')
api_lib = static_library('api',
  'bytes.cpp', 'embedding.cpp', 'errors.cpp', 'functions.cpp', 'handles.cpp', 'interactive.cpp', 'library.cpp',
  'promises.cpp', 'runtimes.cpp', 'scripts.cpp', 'values.cpp', 'watchdog.cpp',
  include_directories: api_include, dependencies: engine_dep)
api_dep = declare_dependency(link_with: api_lib, include_directories: api_include, dependencies: engine_dep)
