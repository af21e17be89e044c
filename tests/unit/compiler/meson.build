test('compiler',
  executable('compiler_test', 'compiler_test.cpp', dependencies: [engine_dep, gtest_dep],
    cpp_args: '-DOWN_SCRIPTS="@0@"'.format(meson.project_source_root() / 'perf/speed')),
  suite: 'unit')
