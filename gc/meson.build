engine_sources += files(
  'block_space.cpp', 'collector.cpp', 'deadline.cpp', 'full_cycle.cpp', 'heap.cpp', 'marker.cpp', 'pacer.cpp',
  'page_warmer.cpp', 'partner.cpp', 'reclaiming.cpp', 'region.cpp', 'root_scan.cpp', 'snapshot.cpp', 'survival.cpp',
  'weak_work.cpp', 'young_collection.cpp',
)
