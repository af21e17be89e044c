# Outside a build with -Dfuzzing=true, libFuzzer sees none of the engine's branches, and mutates blindly.
executable('fuzz', 'fuzz.cpp', dependencies: [api_dep, engine_dep], link_depends: plugins, build_by_default: false,
  cpp_args: ['-fsanitize=fuzzer', '-DFUZZ_TARGETS="@0@"'.format(meson.current_source_dir() / 'targets.js')],
  link_args: '-fsanitize=fuzzer')
