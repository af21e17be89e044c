engine_sources += files()

engine_sources += files('descriptor_object.cpp', 'proxy.cpp')
