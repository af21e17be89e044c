report_sources = files('advice.cpp', 'events.cpp', 'profiler.cpp', 'report.cpp', 'run_summary.cpp',
  'source_lines.cpp')
