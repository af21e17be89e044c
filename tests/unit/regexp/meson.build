test('regexp',
  executable('regexp_test', 'match_test.cpp', 'native_test.cpp', 'syntax_test.cpp', dependencies: [engine_dep, gtest_dep]),
  suite: 'unit')
