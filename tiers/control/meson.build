engine_sources += files('compiler_thread.cpp', 'controller.cpp', 'exit_reasons.cpp', 'exits.cpp',
  'false_feedback.cpp', 'frame_roots.cpp', 'heat.cpp', 'optimized_entries.cpp', 'progress.cpp', 'restart.cpp', 'savepoints.cpp',
  'shape_differences.cpp')
