engine_sources += files('array.cpp', 'buffer_storage.cpp', 'call_observers.cpp', 'element_window.cpp',
  'elements.cpp', 'environment.cpp', 'function.cpp', 'lasting_names.cpp', 'layout.cpp', 'object.cpp',
  'object_methods.cpp', 'object_operations.cpp', 'object_runtime.cpp', 'property_table.cpp', 'realm.cpp',
  'shape.cpp', 'sparse_walk.cpp', 'string_object.cpp', 'typed_array.cpp', 'watches.cpp')
