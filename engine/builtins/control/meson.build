engine_sources += files('array_from_async.cpp', 'async_iterator.cpp', 'disposable_stack.cpp', 'generator.cpp',
  'promise.cpp', 'promise_combinators.cpp')
