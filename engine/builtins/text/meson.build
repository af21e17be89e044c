engine_sources += files('regexp.cpp', 'regexp_exec.cpp', 'regexp_match.cpp', 'regexp_replace.cpp',
  'regexp_statics.cpp', 'search.cpp', 'string.cpp', 'string_iterator.cpp', 'string_patterns.cpp',
  'string_unicode.cpp', 'uri.cpp')
