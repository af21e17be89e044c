engine_sources += files(
  'cached_access.cpp', 'caches.cpp', 'dependents.cpp', 'element_feedback.cpp', 'property_ops.cpp',
  'spread_ops.cpp', 'steps.cpp',
)
