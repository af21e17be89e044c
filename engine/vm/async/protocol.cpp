// Makes coroutines for the bytecode, and settles or suspends them.

#include "engine/vm/async/protocol.h"

#include "engine/vm/async/async_call.h"
#include "engine/vm/async/async_generator.h"
#include "engine/vm/core/function_code.h"

namespace tercel {

Value create_generator(Realm& realm, Value callee) {
  auto* function = callee.as<Function>();
  const bool is_async = function->code()->is_async;
  // The property is a data property that cannot be deleted, so reading it cannot throw.
  const Value own_prototype = get_property(realm, function, names().prototype).value();
  Object* prototype =
      own_prototype.is_object()
          ? own_prototype.as_object()
          : realm.intrinsic(is_async ? Intrinsic::kAsyncGeneratorPrototype : Intrinsic::kGeneratorPrototype);
  if (is_async) return Object::create_as<AsyncGenerator>(prototype);
  return Object::create_as<Generator>(prototype);
}

Result<void> delegate_to(Realm& realm, Value generator, Value iterable) {
  IteratorRecord record;
  if (generator.try_as<AsyncGenerator>()) {
    record.iterator = TRY(get_async_iterator(realm, iterable));
    record.next = TRY(record.iterator.as_object()->get(realm, names().next));
  } else {
    record = TRY(get_iterator(realm, iterable));
  }
  generator.as<GeneratorBase>()->set_delegate(record);
  return {};
}

Value create_async_call(Realm& realm) {
  AsyncCall* call = AsyncCall::create(realm);
  call->promise.set(call, Promise::create(realm));
  return call;
}

Result<Value> resolve_async_call(Realm& realm, Value call, Value value) {
  Promise* promise = call.as<AsyncCall>()->promise;
  TRY(promise->resolve(realm, value));
  return promise;
}

Result<Value> reject_async_call(Realm& realm, Value call, Value reason) {
  Promise* promise = call.as<AsyncCall>()->promise;
  promise->reject(realm, reason);
  return promise;
}

Result<Value> await_value(Realm& realm, Value coroutine, Value value) {
  if (auto* generator = coroutine.try_as<AsyncGenerator>()) {
    TRY(generator->await_in_body(realm, value));
    return Value();
  }
  TRY(await_then(realm, value, AsyncCall::continue_with, coroutine));
  return coroutine.as<AsyncCall>()->promise.get();
}

Result<Value> resumed_value_or_throw(Value coroutine) {
  const auto* resumed = coroutine.as<Coroutine>();
  if (resumed->sent_mode == ResumeMode::kThrow) return runtime().throw_value(resumed->sent_value.get());
  return resumed->sent_value.get();
}

}  // namespace tercel
