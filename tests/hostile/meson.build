executable('hostile', 'hostile.cpp', dependencies: tercel_dep,
  cpp_args: '-DHOSTILE_INPUTS="@0@"'.format(meson.current_source_dir() / 'inputs.js'))
