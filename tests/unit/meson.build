gtest_dep = dependency('gtest', main: true, include_type: 'system')

subdir('syntax')
subdir('regexp')
subdir('core')
subdir('api')
