test('syntax', executable('syntax_test', 'parser_test.cpp', dependencies: [syntax_dep, gtest_dep]))
