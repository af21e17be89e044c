test('optimizer',
  executable('optimizer_test', 'allocator_test.cpp', 'elements_test.cpp', 'ir_test.cpp', 'pass_test.cpp',
    dependencies: [api_dep, engine_dep, gtest_dep], link_depends: plugins,
    cpp_args: '-DLISTINGS="@0@"'.format(meson.current_source_dir() / 'passes'),
    build_rpath: meson.project_build_root()),
  timeout: 60)
