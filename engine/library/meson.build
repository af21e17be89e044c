engine_sources += files('clone.cpp', 'console.cpp', 'conversions.cpp', 'crypto.cpp', 'dom_exception.cpp', 'library.cpp',
  'text.cpp', 'timers.cpp', 'url.cpp', 'url_host.cpp', 'url_natives.cpp', 'web.cpp')

foreach script, constant : {'events': 'kEventsSource', 'inspect': 'kInspectSource', 'messages': 'kMessagesSource',
                            'url': 'kUrlSource'}
  engine_sources += custom_target(input: script + '.js', output: script + '_source.cpp', capture: true,
    command: ['sed', '-e', '1s|^|namespace tercel::library { extern const char @0@[] = R"js(|'.format(constant),
              '-e', '$a )js"; }', '@INPUT@'])
endforeach
