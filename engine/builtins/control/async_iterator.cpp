// %AsyncIteratorPrototype% and %AsyncFromSyncIteratorPrototype%.

#include "engine/builtins/common/builtin.h"
#include "engine/vm/async/async_iteration.h"
#include "engine/vm/async/promise.h"
#include "engine/vm/async/protocol.h"

namespace tercel {

namespace {

// A method that gives a new promise. `kStart` arranges to settle it, or throws to reject it.
template <Result<void> (*kStart)(Realm&, CallArgs, Promise*)>
Result<Value> with_promise(Realm& realm, CallArgs args) {
  Promise* promise = Promise::create(realm);
  if (kStart(realm, args, promise).threw()) TRY(promise->reject_with_exception(realm));
  return promise;
}

Result<Value> return_receiver(Realm&, CallArgs args) { return args.receiver(); }

Result<void> on_closed(Realm& realm, Value promise, Value result, Value is_rejected) {
  if (!is_rejected.is_true()) return promise.as<Promise>()->resolve(realm, Value());
  promise.as<Promise>()->reject(realm, result);
  return {};
}

// ECMA-262, %AsyncIteratorPrototype% [ %Symbol.asyncDispose% ]
Result<void> dispose(Realm& realm, CallArgs args, Promise* promise) {
  const Value result = TRY(call_iterator_return(realm, args.receiver()));
  if (result.is_hole()) return promise->resolve(realm, Value());
  return await_then(realm, result, on_closed, promise);
}

// What waits for the value of a sync iterator's result.
enum ContinuationField : uint8_t { kPromise, kDone, kIteratorToClose };

// Throws the pending exception, after closing `iterator` unless that is undefined.
Thrown close_and_rethrow(Realm& realm, Value iterator) {
  return iterator.is_undefined() ? Thrown{} : iterator_close_and_rethrow(realm, iterator);
}

Result<void> on_value_settled(Realm& realm, Value context, Value result, Value is_rejected) {
  const auto* continuation = context.as<ValueArray>();
  auto* promise = continuation->get(kPromise).as<Promise>();
  if (!is_rejected.is_true()) {
    return promise->resolve(realm, create_iterator_result(realm, result, continuation->get(kDone).is_true()));
  }
  static_cast<void>(runtime().throw_value(result));
  static_cast<void>(close_and_rethrow(realm, continuation->get(kIteratorToClose)));
  return promise->reject_with_exception(realm);
}

// ECMA-262, AsyncFromSyncIteratorContinuation. A rejected value closes `iterator`, unless that is undefined.
Result<void> await_item(Realm& realm, Promise* promise, Value value, bool done, Value iterator) {
  if (done) iterator = Value();
  const Value context = Value::cell(ValueArray::of({promise, Value::boolean(done), iterator}));
  if (await_then(realm, value, on_value_settled, context).threw()) return close_and_rethrow(realm, iterator);
  return {};
}

// Calls a method of the sync iterator with the argument that its wrapper got, if any.
Result<void> forward(Realm& realm, CallArgs args, Promise* promise, Value method, bool closes_on_rejection) {
  const Value iterator = args.receiver().as<AsyncFromSyncIterator>()->iterator.get();
  const Value result = TRY(call(realm, method, iterator, args.from(0)));
  TRY(require_iterator_result(realm, result));
  const bool done = to_boolean(TRY(result.as_object()->get(realm, names().done)));
  const Value value = TRY(result.as_object()->get(realm, names().value));
  return await_item(realm, promise, value, done, closes_on_rejection ? iterator : Value());
}

// ECMA-262, %AsyncFromSyncIteratorPrototype%.next
Result<void> forward_next(Realm& realm, CallArgs args, Promise* promise) {
  return forward(realm, args, promise, TRY(receiver_as<AsyncFromSyncIterator>(realm, args))->next.get(),
                 true);
}

// ECMA-262, %AsyncFromSyncIteratorPrototype%.return
Result<void> forward_return(Realm& realm, CallArgs args, Promise* promise) {
  const Value iterator = TRY(receiver_as<AsyncFromSyncIterator>(realm, args))->iterator.get();
  const Value method = TRY(get_method(realm, iterator, names().return_));
  if (method.is_undefined()) return promise->resolve(realm, create_iterator_result(realm, args[0], true));
  return forward(realm, args, promise, method, false);
}

// ECMA-262, %AsyncFromSyncIteratorPrototype%.throw
Result<void> forward_throw(Realm& realm, CallArgs args, Promise* promise) {
  const Value iterator = TRY(receiver_as<AsyncFromSyncIterator>(realm, args))->iterator.get();
  const Value method = TRY(get_method(realm, iterator, names().throw_));
  if (!method.is_undefined()) return forward(realm, args, promise, method, true);
  TRY(iterator_close(realm, iterator));
  return throw_type_error(realm, "The iterator does not provide a 'throw' method");
}

constexpr Method kAsyncIteratorMethods[] = {
    {"@@asyncIterator", 0, return_receiver},
    {"@@asyncDispose", 0, with_promise<dispose>},
};

constexpr Method kAsyncFromSyncMethods[] = {
    {"next", 1, with_promise<forward_next>},
    {"return", 1, with_promise<forward_return>},
    {"throw", 1, with_promise<forward_throw>},
};

}  // namespace

void install_async_iterator(Realm& realm) {
  define_methods(realm, define_intrinsic_object(realm, Intrinsic::kAsyncIteratorPrototype),
                 kAsyncIteratorMethods);
}

void install_async_from_sync_iterator(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kAsyncFromSyncIteratorPrototype,
                                              Intrinsic::kAsyncIteratorPrototype);
  define_methods(realm, prototype, kAsyncFromSyncMethods);
}

}  // namespace tercel
