engine_sources += files('allocator.cpp', 'emit_control.cpp', 'emit_memory.cpp', 'emit_tests.cpp', 'emit_values.cpp',
  'quick_backend.cpp', 'schedule.cpp')
