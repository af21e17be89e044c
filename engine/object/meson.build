engine_sources += files('array.cpp', 'buffer_storage.cpp', 'descriptor_object.cpp', 'element_window.cpp', 'elements.cpp',
  'environment.cpp', 'function.cpp', 'layout.cpp', 'object.cpp', 'object_methods.cpp',
  'object_operations.cpp', 'property_table.cpp', 'proxy.cpp', 'shape.cpp', 'sparse_walk.cpp',
  'string_object.cpp', 'typed_array.cpp')
