engine_sources += files()

engine_sources += files('descriptor_object.cpp', 'proxy.cpp')
engine_sources += files('buffer_storage.cpp', 'typed_array.cpp')
