engine_sources += files('async_call.cpp', 'async_callers.cpp', 'async_generator.cpp', 'async_iteration.cpp',
  'coroutine.cpp', 'coroutine_ops.cpp', 'generator.cpp', 'job_queue.cpp', 'promise.cpp', 'protocol.cpp')
