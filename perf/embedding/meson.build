bench_sources = ['embedding_bench.cpp', 'hosts_bench.cpp']
bench_deps = [tercel_dep, threads_dep, dependency('benchmark', include_type: 'system')]
if get_option('quickjs') != ''
  quickjs_dep = declare_dependency(compile_args: ['-isystem', get_option('quickjs') / 'include/quickjs'],
    dependencies: cpp.find_library('quickjs', dirs: get_option('quickjs') / 'lib/quickjs'))
  bench_sources += 'quickjs_bench.cpp'
  bench_deps += quickjs_dep
endif
executable('embedding_bench', bench_sources, include_directories: root, dependencies: bench_deps)
