engine_sources += files('memoizer.cpp', 'memo_table.cpp')
