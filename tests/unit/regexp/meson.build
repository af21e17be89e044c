test('regexp',
  executable('regexp_test', 'match_test.cpp', 'native_test.cpp', 'syntax_test.cpp', '../../../gc/code_memory.cpp',
    dependencies: [regexp_dep, gtest_dep]),
  suite: 'unit')
