engine_sources += files('atom_table.cpp', 'bigint.cpp', 'number.cpp', 'property_key.cpp', 'string.cpp',
  'string_view.cpp', 'value_array.cpp', 'value_runtime.cpp')
