test('core',
  executable('core_test', is_arm64 ? [] : 'x64_test.cpp', 'code_memory_test.cpp', 'frame_test.cpp', 'heap_test.cpp',
    'linker_test.cpp', 'list_test.cpp', 'machine_code_test.cpp', 'object_test.cpp', 'observer_test.cpp',
    'pages_test.cpp', 'shape_test.cpp', 'slices_test.cpp',
    dependencies: [api_dep, engine_dep, gtest_dep], link_depends: plugins,
    build_rpath: meson.project_build_root()),
  timeout: 60)

test('service_thread',
  executable('service_thread_test', 'service_thread_test.cpp', dependencies: [engine_dep, gtest_dep]))

test('sweep',
  executable('sweep_test', 'sweep_test.cpp', dependencies: [api_dep, engine_dep, gtest_dep], link_depends: plugins,
    cpp_args: '-DSWEEP_PROGRAMS="@0@"'.format(meson.current_source_dir() / 'sweep_programs.js'),
    build_rpath: meson.project_build_root()),
  timeout: 360)

test('numbers', executable('numbers_test', 'numbers_test.cpp', dependencies: [engine_dep, gtest_dep]), timeout: 60)
