engine_sources += files()

subdir('binary')
subdir('collections')
subdir('control')
subdir('fundamental')
subdir('numbers')
subdir('text')
