engine_sources += files('function_code.cpp', 'host_data.cpp', 'interceptors.cpp',
  'linker.cpp', 'prelinked.cpp', 'runtime.cpp', 'script.cpp', 'stack_walker.cpp', 'strands.cpp',
  'trace_event.cpp')
