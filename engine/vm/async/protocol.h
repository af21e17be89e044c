#pragma once

// What the bytecode of generators, async functions and modules calls. The bytecode only suspends and resumes:
// the code that resumes it makes result objects, serves an async generator's queue and runs `yield*`.
// Below, `c` is a register that holds the function's Coroutine throughout.
//
// A generator, async or not, once its parameters are initialized:
//          c = create_generator(callee);  SaveFrame c -> start;  Return c
//   start: body, with plain Returns and no handler of its own. An async generator's `return x` awaits x
//   first.
//
// An async function, from its first instruction:
//          c = create_async_call();  parameters;  body, in which a return of x is: Return
//          resolve_async_call(c, x)
//   handler for all of that:  Catch e;  Return reject_async_call(c, e)
//
// A module, whose one argument is `c`. It is called when the module is linked, and resumed to evaluate it:
//          initialize the hoisted functions;  SaveFrame c -> start;  Return undefined
//   start: body, with no handler of its own;  Return undefined
//
// `r = await x`, in all of them:
//          t = await_value(c, x);  SaveFrame c -> back;  Return t
//   back:  r = resumed_value_or_throw(c)
//
// `r = yield x`, where an async generator first does `x = await x`:
//          SaveFrame c -> back;  Return x
//   back:  m = ResumedMode c;  JumpIfTruthy m -> abrupt;  r = ResumedValue c
//   abrupt: r = resumed_value_or_throw(c);  return r through the enclosing `finally` blocks, with no await
//
// `r = yield* x` is `delegate_to(c, x)`, and then the same as `r = yield undefined` with no await.
//
// `for await (v of x)`:
//          i = get_async_iterator(x);  next = i.next
//   loop:  r = await (Call next, i);  require_iterator_result(r);  if (r.done) leave;  v = r.value;  body
//   close: r = call_iterator_return(i);  unless r is the hole: require_iterator_result(await r)
//          For a throw, whatever closing throws is caught and dropped.
//
// The Return that follows a SaveFrame leaves at once: it runs no `finally`, and closes no iterator.

#include "engine/value/result.h"

namespace tercel {

class Realm;
class Script;

// The generator or async generator for a call of `callee`. It reads `callee.prototype`, and runs no script.
Value create_generator(Realm& realm, Value callee);
// Gets the iterator of `iterable`, which takes the generator's place until it is done.
Result<void> delegate_to(Realm& realm, Value generator, Value iterable);

// The state of one call of an async function, with its promise.
Value create_async_call(Realm& realm);
// These settle the call's promise, and give it. They throw only if the script is being stopped.
Result<Value> resolve_async_call(Realm& realm, Value call, Value value);
Result<Value> reject_async_call(Realm& realm, Value call, Value reason);

// Arranges for the coroutine to resume when `value` settles, and gives what the function must now return.
Result<Value> await_value(Realm& realm, Value coroutine, Value value);
// The value that the coroutine was resumed with; thrown, for ResumeMode::kThrow.
Result<Value> resumed_value_or_throw(Value coroutine);

// ECMA-262, GetIterator(iterable, async), up to but not including the read of `next`.
Result<Value> get_async_iterator(Realm& realm, Value iterable);
// Throws TypeError unless `result` is an object.
Result<void> require_iterator_result(Realm& realm, Value result);
// Calls the iterator's `return` method. The hole if it has none.
Result<Value> call_iterator_return(Realm& realm, Value iterator);

// `import(specifier, options)` in `referrer`: a promise.
Result<Value> import_dynamically(Realm& realm, Script* referrer, Value specifier, Value options);
// `import.meta` in a module's script.
Value import_meta(Realm& realm, Script* script);

}  // namespace tercel
