// The Promise constructor and its methods. engine/vm/async has the machinery.

#include "engine/vm/async/promise.h"

#include "engine/builtins/control/promise_combinators.h"

namespace tercel {

namespace {

// ECMA-262, Promise ( executor )
Result<Value> construct_promise(Realm& realm, CallArgs args) {
  if (args.new_target().is_undefined()) {
    return throw_type_error(realm, "Promise constructor cannot be invoked without 'new'");
  }
  if (!is_callable(args[0])) {
    return throw_type_error(realm, "Promise resolver " + describe(args[0]) + " is not a function");
  }
  Promise* promise = args.new_target() == Value(args.callee())
                         ? Promise::create(realm)
                         : TRY(ordinary_create_from_constructor<Promise>(realm, args.new_target(),
                                                                         Intrinsic::kPromisePrototype));
  const PromiseCapability functions = promise->create_resolving_functions(realm);
  if (call(realm, args[0], Value(), {functions.resolve_function, functions.reject_function}).threw()) {
    TRY(promise->reject_with_exception(realm));
  }
  return promise;
}

// ECMA-262, Promise.resolve
Result<Value> resolve(Realm& realm, CallArgs args) {
  if (!args.receiver().is_object()) return throw_type_error(realm, "PromiseResolve called on non-object");
  return promise_resolve(realm, args.receiver(), args[0]);
}

// ECMA-262, Promise.reject
Result<Value> reject(Realm& realm, CallArgs args) {
  const PromiseCapability capability = TRY(new_promise_capability(realm, args.receiver()));
  TRY(capability.reject(realm, args[0]));
  return capability.promise;
}

// ECMA-262, Promise.try
Result<Value> try_calling(Realm& realm, CallArgs args) {
  const PromiseCapability capability = TRY(new_promise_capability(realm, args.receiver()));
  const Result<Value> result = call(realm, args[0], Value(), args.from(1));
  if (result.threw()) return capability.reject_with_exception(realm);
  TRY(capability.resolve(realm, result.value()));
  return capability.promise;
}

// ECMA-262, Promise.withResolvers
Result<Value> with_resolvers(Realm& realm, CallArgs args) {
  PromiseCapability capability = TRY(new_promise_capability(realm, args.receiver()));
  capability.expose_functions(realm);
  Object* result = Object::create(realm);
  result->put("promise"_key, capability.promise);
  result->put(names().resolve, capability.resolve_function);
  result->put("reject"_key, capability.reject_function);
  return result;
}

Result<Object*> promise_species(Realm& realm, Object* promise) {
  if (if_plain_promise(realm, promise)) return realm.intrinsic(Intrinsic::kPromise);
  return species_constructor(realm, promise, Intrinsic::kPromise);
}

Result<Value> derive(Realm& realm, Promise* promise, Value on_fulfilled, Value on_rejected) {
  const PromiseCapability derived = TRY(new_promise_capability(realm, TRY(promise_species(realm, promise))));
  promise->then(realm, on_fulfilled, on_rejected, derived.pack());
  return derived.promise;
}

// Invoke(promise, "then", both handlers)
Result<Value> invoke_then(Realm& realm, Value promise, Value on_fulfilled, Value on_rejected) {
  if (Promise* plain = if_plain_promise(realm, promise))
    return derive(realm, plain, on_fulfilled, on_rejected);
  return invoke(realm, promise, names().then, {on_fulfilled, on_rejected});
}

// ECMA-262, Promise.prototype.then
Result<Value> then(Realm& realm, CallArgs args) {
  return derive(realm, TRY(receiver_as<Promise>(realm, args)), args[0], args[1]);
}

// ECMA-262, Promise.prototype.catch
Result<Value> catch_rejection(Realm& realm, CallArgs args) {
  return invoke_then(realm, args.receiver(), Value(), args[0]);
}

Result<Value> return_captured(Realm&, CallArgs args) { return args.captured(); }

Result<Value> throw_captured(Realm&, CallArgs args) { return runtime().throw_value(args.captured()); }

// The handlers that `finally` makes. They capture the callback and the constructor.
template <NativeBody kRestoreOutcome>
Result<Value> run_finally(Realm& realm, CallArgs args) {
  const Value result = TRY(call(realm, args.captured(0), Value()));
  const Value promise = TRY(promise_resolve(realm, args.captured(1), result));
  return invoke(realm, promise, names().then, {NativeFunction::closure(realm, kRestoreOutcome, 0, args[0])});
}

// ECMA-262, Promise.prototype.finally
Result<Value> finally(Realm& realm, CallArgs args) {
  const Value promise = args.receiver();
  if (!promise.is_object()) return throw_type_error(realm, "Promise.prototype.finally called on non-object");
  Object* constructor = TRY(promise_species(realm, promise.as_object()));
  if (!is_callable(args[0])) return invoke_then(realm, promise, args[0], args[0]);
  return invoke_then(realm, promise,
                     NativeFunction::closure(realm, run_finally<return_captured>, 1, args[0], constructor),
                     NativeFunction::closure(realm, run_finally<throw_captured>, 1, args[0], constructor));
}

constexpr Method kStaticMethods[] = {
    {"resolve", 1, resolve},
    {"withResolvers", 0, with_resolvers},
    {"reject", 1, reject},
    {"try", 1, try_calling},
};

constexpr Method kPrototypeMethods[] = {
    {"then", 2, then},
    {"catch", 1, catch_rejection},
    {"finally", 1, finally},
};

}  // namespace

void install_promise(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kPromisePrototype);
  Object* constructor =
      define_constructor(realm, Intrinsic::kPromise, {"Promise", 1, construct_promise}, prototype);
  define_promise_combinators(realm, constructor);
  define_methods(realm, constructor, kStaticMethods);
  define_species(realm, constructor);
  define_methods(realm, prototype, kPrototypeMethods);
  define_to_string_tag(prototype, "Promise");
  realm.set_intrinsic(Intrinsic::kPromiseThen, prototype->peek(names().then).as_object());

  realm.guard(Protocol::kPromise, prototype, names().then);
  realm.guard(Protocol::kPromise, prototype, names().constructor);
  realm.guard(Protocol::kPromise, constructor, names().resolve);
  realm.guard(Protocol::kPromise, constructor, names().symbol_species);
}

}  // namespace tercel
