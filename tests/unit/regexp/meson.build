test('regexp',
  executable('regexp_test', 'match_test.cpp', 'syntax_test.cpp', dependencies: [regexp_dep, gtest_dep]),
  suite: 'unit')
