engine_sources += files('array_buffer.cpp', 'atomics.cpp', 'bulk.cpp', 'byte_encodings.cpp', 'checks.cpp',
  'data_view.cpp', 'typed_array_callbacks.cpp', 'typed_array_constructors.cpp', 'typed_array_prototype.cpp',
  'waiters.cpp')
