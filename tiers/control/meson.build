engine_sources += files('controller.cpp', 'exit_reasons.cpp', 'exits.cpp', 'false_feedback.cpp', 'heat.cpp')
