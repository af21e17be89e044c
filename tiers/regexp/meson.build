engine_sources += files('native_compiler.cpp', 'native_emitter.cpp')
