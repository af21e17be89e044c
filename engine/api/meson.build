api_include = include_directories('include')
api_lib = static_library('api',
  'builtins.cpp', 'bytes.cpp', 'contexts.cpp', 'embedding.cpp', 'errors.cpp', 'event_loop.cpp', 'functions.cpp',
  'handles.cpp', 'host_objects.cpp', 'interactive.cpp', 'library.cpp', 'limits.cpp', 'programs.cpp', 'promises.cpp',
  'reflection.cpp', 'runtimes.cpp', 'samples.cpp', 'scripts.cpp', 'serialization.cpp', 'source_maps.cpp', 'stacks.cpp',
  'values.cpp', 'views.cpp', 'watchdog.cpp',
  include_directories: api_include, dependencies: engine_dep)
api_dep = declare_dependency(link_with: api_lib, include_directories: api_include, dependencies: engine_dep)
