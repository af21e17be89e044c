engine_sources += files('clone.cpp', 'console.cpp', 'conversions.cpp', 'library.cpp', 'text.cpp', 'timers.cpp')

engine_sources += custom_target(input: 'inspect.js', output: 'inspect_source.cpp', capture: true,
  command: ['sed', '-e', '1s|^|namespace tercel::library { extern const char kInspectSource[] = R"js(|',
            '-e', '$a )js"; }', '@INPUT@'])
