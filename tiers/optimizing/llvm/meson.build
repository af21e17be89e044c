llvm_sources = files('llvm_backend.cpp', 'translate_control.cpp', 'translate_memory.cpp', 'translate_values.cpp')
