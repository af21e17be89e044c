engine_sources += files('caches.cpp', 'dependents.cpp', 'property_ops.cpp')
