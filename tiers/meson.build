subdir('control')
subdir('interpreter')
subdir('optimizing')
subdir('template')
