engine_sources += files('block_space.cpp', 'code_memory.cpp', 'collector.cpp', 'heap.cpp', 'region.cpp', 'service_thread.cpp')
