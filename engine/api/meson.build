api_include = include_directories('include')
api_lib = static_library('tercel-api',
  files('embedding.cpp', 'handles.cpp', 'runtimes.cpp', 'scripts.cpp', 'testing.cpp', 'values.cpp', 'watchdog.cpp'),
  include_directories: api_include, dependencies: engine_dep)
api_dep = declare_dependency(link_with: api_lib, include_directories: api_include, dependencies: engine_dep)
