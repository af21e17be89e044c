engine_sources += files('template_code.cpp')
