engine_sources += files('controller.cpp', 'exits.cpp', 'heat.cpp')
