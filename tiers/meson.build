subdir('control')
subdir('interpreter')
subdir('template')
