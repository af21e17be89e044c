inspect_source = custom_target(input: 'library/inspect.js', output: 'inspect_source.cpp', capture: true,
  command: ['sed', '-e', '1s|^|namespace tercel::library { extern const char kInspectSource[] = R"js(|',
            '-e', '$a )js"; }', '@INPUT@'])

api_include = include_directories('include')
api_lib = static_library('api', inspect_source,
  'bytes.cpp', 'embedding.cpp', 'errors.cpp', 'functions.cpp', 'handles.cpp', 'interactive.cpp', 'promises.cpp',
  'runtimes.cpp', 'scripts.cpp', 'values.cpp', 'watchdog.cpp',
  'library/clone.cpp', 'library/console.cpp', 'library/library.cpp', 'library/text.cpp', 'library/timers.cpp',
  include_directories: api_include, dependencies: engine_dep)
api_dep = declare_dependency(link_with: api_lib, include_directories: api_include, dependencies: engine_dep)
