syntax_lib = static_library('syntax',
  'arena.cpp', 'lexer.cpp', 'line_table.cpp', 'names.cpp', 'parse_class.cpp', 'parse_expression.cpp',
  'parse_function.cpp', 'parse_module.cpp', 'parse_pattern.cpp', 'parse_primary.cpp', 'parse_statement.cpp',
  'parser.cpp', 'scope_builder.cpp', 'summary.cpp', 'text.cpp',
  include_directories: root,
  dependencies: [icu_dep, double_conversion_dep])

syntax_dep = declare_dependency(include_directories: root, link_with: syntax_lib,
  dependencies: [icu_dep, double_conversion_dep])
