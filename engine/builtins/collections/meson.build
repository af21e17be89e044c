engine_sources += files('array.cpp', 'array_access.cpp', 'array_iterator.cpp', 'array_mutation.cpp',
  'array_reading.cpp', 'array_sort.cpp', 'hash_table.cpp', 'iterator.cpp', 'iterator_combining.cpp',
  'iterator_helper.cpp', 'keyed_collection.cpp', 'map.cpp', 'set.cpp', 'weak_collections.cpp', 'weak_table.cpp')
