regexp_sources = files('analysis.cpp', 'char_set.cpp', 'compiler.cpp', 'matcher.cpp', 'parser.cpp',
  'parser_class.cpp', 'regexp.cpp', 'unicode.cpp')
if host_machine.cpu_family() == 'x86_64'
  regexp_sources += files('native_compiler.cpp', 'native_emitter.cpp')
endif
regexp_lib = static_library('regexp', regexp_sources, include_directories: root, dependencies: asmjit_dep)
regexp_dep = declare_dependency(link_with: regexp_lib, include_directories: root,
  dependencies: [icu_dep, asmjit_dep])
