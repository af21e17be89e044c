regexp_lib = static_library('regexp', 'analysis.cpp', 'char_set.cpp', 'compiler.cpp', 'matcher.cpp', 'openings.cpp',
  'parser.cpp', 'parser_class.cpp', 'prefixes.cpp', 'regexp.cpp', 'unicode.cpp', include_directories: root)
regexp_dep = declare_dependency(link_with: regexp_lib, include_directories: root, dependencies: icu_dep)
