engine_sources += files('controller.cpp', 'exit_reasons.cpp', 'exits.cpp', 'heat.cpp')
