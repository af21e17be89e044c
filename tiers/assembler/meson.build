engine_sources += files('code_memory.cpp')

subdir('x64')
