engine_sources += files('arithmetic.cpp', 'caches.cpp', 'call_sites.cpp', 'calls.cpp', 'conversion.cpp', 'coroutine.cpp',
  'creation_ops.cpp', 'error_stack.cpp', 'errors.cpp', 'globals.cpp', 'iteration.cpp', 'job_queue.cpp', 'json_parser.cpp',
  'native_stack.cpp', 'operations.cpp', 'promise.cpp', 'property_errors.cpp', 'property_ops.cpp', 'realm.cpp',
  'regexp_object.cpp', 'running_calls.cpp', 'runtime.cpp', 'source_quotes.cpp', 'stack_trace.cpp',
  'trace_event.cpp', 'watches.cpp')

subdir('coroutines')
subdir('language')
subdir('modules')
