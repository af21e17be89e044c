# Header-only, since Debian has no static libfmt and a shared one would slow every start.
spdlog_dep = declare_dependency(compile_args: ['-DFMT_HEADER_ONLY'],
  dependencies: dependency('spdlog').partial_dependency(includes: true))

inspect_source = custom_target(input: 'inspect.js', output: 'inspect_source.cpp', capture: true,
  command: ['sed', '-e', '1i namespace tercel { extern const char kInspectSource[] = R"js(',
            '-e', '$a )js"; }', '@INPUT@'])

shell_sources = [inspect_source] + files('bindings.cpp', 'command_line.cpp', 'console.cpp', 'error_report.cpp',
  'event_loop.cpp', 'main.cpp', 'modules.cpp', 'output.cpp', 'shell.cpp', 'source_file.cpp', 'test262.cpp',
  'trace_log.cpp')
shell_deps = [api_dep, spdlog_dep, dependency('CLI11', include_type: 'system')]
