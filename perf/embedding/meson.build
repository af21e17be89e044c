bench_sources = ['embedding_bench.cpp']
bench_deps = [tercel_dep, threads_dep, dependency('benchmark', include_type: 'system')]
if get_option('quickjs') != ''
  bench_sources += 'quickjs_bench.cpp'
  bench_deps += declare_dependency(compile_args: ['-isystem', get_option('quickjs') / 'include/quickjs'],
    dependencies: cpp.find_library('quickjs', dirs: get_option('quickjs') / 'lib/quickjs'))
endif
executable('embedding_bench', bench_sources, dependencies: bench_deps)
