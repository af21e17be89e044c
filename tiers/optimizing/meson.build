engine_sources += files('compiler_thread.cpp')

subdir('llvm')
subdir('quick')
