llvm_sources = files('llvm_backend.cpp', 'lower_control.cpp', 'lower_memory.cpp', 'lower_values.cpp')
