executable('embedding_bench', 'embedding_bench.cpp',
  dependencies: [tercel_dep, threads_dep, dependency('benchmark', include_type: 'system')])
