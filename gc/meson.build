engine_sources += files('block_space.cpp', 'collector.cpp', 'heap.cpp', 'region.cpp', 'snapshot.cpp')
