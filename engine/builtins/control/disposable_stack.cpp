// DisposableStack and AsyncDisposableStack.

#include "engine/builtins/common/builtin.h"
#include "engine/vm/async/promise.h"

namespace tercel {

namespace {

// A resource is a ValueArray of these. The method is undefined for a null resource of an async stack, and the
// argument is the hole if there is none.
enum ResourceField : uint8_t { kMethod, kReceiver, kArgument, kIsSyncFallback, kOlder };

template <bool kIsAsync>
class Stack : public Object {
 public:
  static constexpr CellKind kKind = kIsAsync ? CellKind::kAsyncDisposableStack : CellKind::kDisposableStack;
  static constexpr Intrinsic kConstructorId =
      kIsAsync ? Intrinsic::kAsyncDisposableStack : Intrinsic::kDisposableStack;
  static constexpr Intrinsic kPrototypeId =
      kIsAsync ? Intrinsic::kAsyncDisposableStackPrototype : Intrinsic::kDisposableStackPrototype;
  static constexpr const char* kName = kIsAsync ? "AsyncDisposableStack" : "DisposableStack";

  void push(Value method, Value receiver, Value argument = Value::hole(), bool is_sync_fallback = false) {
    newest.set(this, Value::cell(ValueArray::of(
                         {method, receiver, argument, Value::boolean(is_sync_fallback), newest.get()})));
  }
  // Null when none is left.
  const ValueArray* pop() {
    const auto* resource = newest.try_as<ValueArray>();
    if (resource) newest.set(this, resource->get(kOlder));
    return resource;
  }

  // Adds to what disposal will throw.
  void record_error(Realm& realm, Value thrown) {
    if (has_error) {
      ErrorObject* both = create_error(realm, Intrinsic::kSuppressedErrorPrototype,
                                       "An error was suppressed during disposal");
      both->put("error"_key, thrown, kMethodAttributes);
      both->put("suppressed"_key, error.get(), kMethodAttributes);
      thrown = both;
    }
    error.set(this, thrown);
    has_error = true;
  }

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(newest, error, promise);
  }

  Slot newest;
  bool is_disposed = false;

  // The state of the one disposal that a stack goes through.
  bool has_error = false;
  bool needs_await = false;
  bool has_awaited = false;
  Field<Promise> promise;
  Slot error;
};

template <bool kIsAsync>
Result<Stack<kIsAsync>*> open_stack(Realm& realm, CallArgs args) {
  auto* stack = TRY(receiver_as<Stack<kIsAsync>>(realm, args));
  if (!stack->is_disposed) return stack;
  return throw_reference_error(realm,
                               std::string("The ") + Stack<kIsAsync>::kName + " has already been disposed");
}

template <bool kIsAsync>
Result<Value> construct_stack(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  return ordinary_create_from_constructor<Stack<kIsAsync>>(realm, args.new_target(),
                                                           Stack<kIsAsync>::kPrototypeId);
}

// ECMA-262, DisposableStack.prototype.use
template <bool kIsAsync>
Result<Value> use(Realm& realm, CallArgs args) {
  auto* stack = TRY(open_stack<kIsAsync>(realm, args));
  const Value value = args[0];
  if (value.is_nullish()) {
    if (kIsAsync) stack->push(Value(), Value());
    return value;
  }
  if (!value.is_object()) return throw_type_error(realm, describe(value) + " is not disposable");
  const Value async_method = kIsAsync ? TRY(get_method(realm, value, names().symbol_asyncDispose)) : Value();
  const bool is_sync = async_method.is_undefined();
  const Value method = is_sync ? TRY(get_method(realm, value, names().symbol_dispose)) : async_method;
  if (method.is_undefined()) return throw_type_error(realm, describe(value) + " is not disposable");
  stack->push(method, value, Value::hole(), is_sync);
  return value;
}

// ECMA-262, DisposableStack.prototype.adopt
template <bool kIsAsync>
Result<Value> adopt(Realm& realm, CallArgs args) {
  auto* stack = TRY(open_stack<kIsAsync>(realm, args));
  stack->push(TRY(require_callable(realm, args[1])), Value(), args[0]);
  return args[0];
}

// ECMA-262, DisposableStack.prototype.defer
template <bool kIsAsync>
Result<Value> defer(Realm& realm, CallArgs args) {
  auto* stack = TRY(open_stack<kIsAsync>(realm, args));
  stack->push(TRY(require_callable(realm, args[0])), Value());
  return Value();
}

// ECMA-262, DisposableStack.prototype.move
template <bool kIsAsync>
Result<Value> move_resources(Realm& realm, CallArgs args) {
  auto* stack = TRY(open_stack<kIsAsync>(realm, args));
  auto* heir = Object::create_as<Stack<kIsAsync>>(realm.intrinsic(Stack<kIsAsync>::kPrototypeId));
  heir->newest.set(heir, stack->newest.get());
  stack->newest.set(stack, Value());
  stack->is_disposed = true;
  return heir;
}

// ECMA-262, get DisposableStack.prototype.disposed
template <bool kIsAsync>
Result<Value> get_disposed(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(receiver_as<Stack<kIsAsync>>(realm, args))->is_disposed);
}

Result<Value> call_disposer(Realm& realm, const ValueArray* resource) {
  TRY(runtime().poll());
  const Value argument = resource->get(kArgument);
  return call(realm, resource->get(kMethod), resource->get(kReceiver),
              Values(&argument, argument.is_hole() ? 0 : 1));
}

// ECMA-262, DisposableStack.prototype.dispose
Result<Value> dispose(Realm& realm, CallArgs args) {
  auto* stack = TRY(receiver_as<Stack<false>>(realm, args));
  if (stack->is_disposed) return Value();
  stack->is_disposed = true;
  while (const ValueArray* resource = stack->pop()) {
    if (call_disposer(realm, resource).threw()) stack->record_error(realm, TRY(runtime().catch_exception()));
  }
  if (stack->has_error) return runtime().throw_value(stack->error.get());
  return Value();
}

// ECMA-262, DisposeResources, from one await to the next
Result<void> continue_disposal(Realm& realm, Value receiver, Value result, Value is_rejected) {
  auto* stack = receiver.as<Stack<true>>();
  if (is_rejected.is_true()) stack->record_error(realm, result);
  while (const ValueArray* resource = stack->pop()) {
    if (resource->get(kMethod).is_undefined()) {
      stack->needs_await = true;
      continue;
    }
    Result<Value> outcome = call_disposer(realm, resource);
    if (resource->get(kIsSyncFallback).is_true()) {
      // What a sync method returns is ignored, and what it throws is a rejection.
      if (outcome.threw()) stack->record_error(realm, TRY(runtime().catch_exception()));
      outcome = Value();
    }
    if (!outcome.threw()) {
      stack->has_awaited = true;
      if (!await_then(realm, outcome.value(), continue_disposal, receiver).threw()) return {};
    }
    stack->record_error(realm, TRY(runtime().catch_exception()));
  }
  if (stack->needs_await && !stack->has_awaited) {
    stack->has_awaited = true;
    return await_then(realm, Value(), continue_disposal, receiver);
  }
  if (!stack->has_error) return stack->promise->resolve(realm, Value());
  stack->promise->reject(realm, stack->error.get());
  return {};
}

// ECMA-262, AsyncDisposableStack.prototype.disposeAsync
Result<Value> dispose_async(Realm& realm, CallArgs args) {
  Promise* promise = Promise::create(realm);
  const Result<Stack<true>*> receiver = receiver_as<Stack<true>>(realm, args);
  if (receiver.threw()) {
    TRY(promise->reject_with_exception(realm));
  } else if (Stack<true>* stack = receiver.value(); stack->is_disposed) {
    TRY(promise->resolve(realm, Value()));
  } else {
    stack->is_disposed = true;
    stack->promise.set(stack, promise);
    TRY(continue_disposal(realm, stack, Value(), Value::boolean(false)));
  }
  return promise;
}

template <bool kIsAsync>
void install_stack(Realm& realm, const Method& disposal, PropertyKey symbol) {
  using Type = Stack<kIsAsync>;
  static constexpr Method kMethods[] = {
      {"adopt", 2, adopt<kIsAsync>},
      {"defer", 1, defer<kIsAsync>},
      {"move", 0, move_resources<kIsAsync>},
      {"use", 1, use<kIsAsync>},
  };
  static constexpr Getter kGetters[] = {{"disposed", get_disposed<kIsAsync>}};

  Object* prototype = define_intrinsic_object(realm, Type::kPrototypeId);
  define_constructor(realm, Type::kConstructorId, {Type::kName, 0, construct_stack<kIsAsync>}, prototype);
  define_methods(realm, prototype, kMethods);
  define_getters(realm, prototype, kGetters);
  NativeFunction* method = create_method(realm, disposal);
  prototype->put(PropertyKey::from_text(disposal.name), method, kMethodAttributes);
  prototype->put(symbol, method, kMethodAttributes);
  define_to_string_tag(prototype, Type::kName);
}

}  // namespace

void install_disposable_stack(Realm& realm) {
  install_stack<false>(realm, {"dispose", 0, dispose}, names().symbol_dispose);
}

void install_async_disposable_stack(Realm& realm) {
  install_stack<true>(realm, {"disposeAsync", 0, dispose_async}, names().symbol_asyncDispose);
}

}  // namespace tercel
