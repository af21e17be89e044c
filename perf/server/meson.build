server_sources = ['server_bench.cpp']
server_deps = [tercel_dep, threads_dep]
server_arguments = []
if get_option('quickjs') != ''
  server_sources += 'quickjs_server.cpp'
  server_deps += quickjs_dep
  server_arguments += '-DWITH_QUICKJS'
endif
executable('server_bench', server_sources, include_directories: root, cpp_args: server_arguments,
  dependencies: server_deps)
