gtest_dep = dependency('gtest', main: true, include_type: 'system')

subdir('syntax')
subdir('regexp')
subdir('compiler')
subdir('core')
subdir('optimizer')
subdir('api')
