engine_sources += files('fold.cpp', 'graph.cpp', 'printer.cpp')

subdir('builder')
subdir('passes')
subdir('purity')
subdir('runtime')
