engine_sources += files('compiler_thread.cpp', 'plugin_loader.cpp')

subdir('llvm')
subdir('quick')
