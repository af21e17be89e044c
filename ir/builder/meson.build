engine_sources += files('appending.cpp', 'arguments.cpp', 'arithmetic.cpp', 'bigints.cpp', 'branches.cpp',
  'build.cpp',
  'call_records.cpp', 'calls.cpp', 'collections.cpp', 'comparisons.cpp', 'conversions.cpp', 'coroutines.cpp',
  'creation.cpp', 'crowded_sites.cpp', 'dispatch.cpp', 'elements.cpp', 'host_calls.cpp', 'intrinsics.cpp',
  'iteration.cpp', 'observers.cpp', 'odd_elements.cpp', 'properties.cpp', 'reflection.cpp', 'runtime_calls.cpp',
  'steps.cpp', 'strings.cpp', 'variables.cpp', 'walk.cpp')

subdir('parts')
