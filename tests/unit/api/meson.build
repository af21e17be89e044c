# These use the shared library, as a host would.
api_test = executable('api_test', 'bindings_test.cpp', 'c_test.cpp', 'classes_test.cpp', 'convert_test.cpp',
  'fiber_test.cpp', 'limits_test.cpp', 'locale_test.cpp', 'module_test.cpp', 'pauses_test.cpp', 'process_test.cpp',
  'program_test.cpp', 'progress_test.cpp', 'sample_test.cpp', 'savepoint_test.cpp', 'source_map_test.cpp',
  'surroundings_test.cpp', 'tenant_test.cpp',
  include_directories: root, dependencies: [tercel_dep, gtest_dep, threads_dep])
test('api', api_test, args: '--gtest_filter=-SecondThread.*', timeout: 180)
# The collector does without its second thread while the processors are busy.
test('second_thread', api_test, args: '--gtest_filter=SecondThread.*', timeout: 180, is_parallel: false)

# tests/install runs the examples. They are built here so that the lint sees them.
add_languages('c', native: false)
foreach source : ['hello.c', 'hello.cpp', 'rule_engine.cpp', 'server.cpp']
  executable(source.underscorify(), meson.project_source_root() / 'doc/examples' / source,
    dependencies: [tercel_dep, threads_dep], build_by_default: false)
endforeach
