// Resolves and rejects promises, and runs their reactions.

#include "engine/vm/async/promise.h"

#include "engine/vm/async/async_call.h"
#include "engine/vm/async/async_generator.h"
#include "engine/vm/async/running_job.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

// What waits for a pending promise: a job in C++, or else the handlers given to `then`.
class PromiseReaction : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kPromiseReaction;

  void trace(Marker& marker) const {
    marker.mark_all(context, on_fulfilled, on_rejected, realm, next, combinator, whole);
  }

  JobQueue::Job job = nullptr;
  Slot context;  // For `then`, the derived capability.
  Field<Object> on_fulfilled;
  Field<Object> on_rejected;
  Field<Realm> realm;
  Field<PromiseReaction> next;
  // For an element of a combinator, whose index is in `word`: the function, and the promise that it gave.
  Field<Object> combinator;
  Field<Object> whole;
};

namespace {

Result<void> call_handler(Realm& realm, Value derived, Value argument, Value handler) {
  const RunningJob job(realm, derived);
  const Result<Value> result = call(realm, handler, Value(), {argument});
  if (derived.is_undefined()) {
    TRY(result);
    return {};
  }
  const PromiseCapability capability = PromiseCapability::unpack(derived);
  TRY(result.threw() ? capability.reject_with_exception(realm) : capability.resolve(realm, result.value()));
  return {};
}

Result<void> pass_result_on(Realm& realm, Value derived, Value result, Value is_rejected) {
  if (derived.is_undefined()) return {};
  const PromiseCapability capability = PromiseCapability::unpack(derived);
  TRY(is_rejected.is_true() ? capability.reject(realm, result) : capability.resolve(realm, result));
  return {};
}

// ECMA-262, NewPromiseReactionJob
void enqueue_handler(Realm& realm, Object* handler, Value derived, Value result, bool is_rejected) {
  if (handler) {
    runtime().jobs->enqueue(realm, call_handler, derived, result, handler);
  } else {
    runtime().jobs->enqueue(realm, pass_result_on, derived, result, Value::boolean(is_rejected));
  }
}

Object* if_callable(Value value) { return is_callable(value) ? value.as_object() : nullptr; }

// ECMA-262, GetCapabilitiesExecutor. It keeps the two functions as its captured values.
Result<Value> capture_functions(Realm& realm, CallArgs args) {
  if (!args.captured(0).is_undefined() || !args.captured(1).is_undefined()) {
    return throw_type_error(realm, "Promise executor has already been invoked with non-undefined arguments");
  }
  auto* executor = static_cast<NativeFunction*>(args.callee());
  executor->captured[0].set(executor, args[0]);
  executor->captured[1].set(executor, args[1]);
  return Value();
}

}  // namespace

Shape* Promise::initial_shape(Realm& realm) {
  if (Shape* shape = realm.common_shape(CommonShape::kPromise)) [[likely]]
    return shape;
  Shape* shape =
      root_shape(realm.intrinsic(Intrinsic::kPromisePrototype), kKind, sizeof(Promise), kInlineSlots);
  realm.set_common_shape(CommonShape::kPromise, shape);
  return shape;
}

Promise* Promise::create(Realm& realm) { return create_as<Promise>(initial_shape(realm)); }

bool Promise::claim(uint32_t generation) {
  if (generation != generation_) return false;
  ++generation_;
  return true;
}

Result<void> Promise::resolve(Realm& realm, Value resolution) {
  if (!claim(0)) return {};
  return resolve_claimed(realm, resolution);
}

void Promise::reject(Realm& realm, Value reason) {
  if (claim(0)) settle(realm, State::kRejected, reason);
}

Result<void> Promise::reject_with_exception(Realm& realm) {
  reject(realm, TRY(runtime().catch_exception()));
  return {};
}

// ECMA-262, Promise Resolve Functions
Result<void> Promise::resolve_claimed(Realm& realm, Value resolution) {
  if (!resolution.is_object()) {
    settle(realm, State::kFulfilled, resolution);
    return {};
  }
  if (resolution == Value(this)) {
    settle(realm, State::kRejected,
           create_error(realm, Intrinsic::kTypeErrorPrototype,
                        "Chaining cycle detected for promise #<Promise>"));
    return {};
  }
  const Result<Value> then = if_plain_promise(realm, resolution)
                                 ? Result<Value>(realm.intrinsic(Intrinsic::kPromiseThen))
                                 : get_property(realm, resolution, names().then);
  if (then.threw()) {
    settle(realm, State::kRejected, TRY(runtime().catch_exception()));
  } else if (tercel::is_callable(then.value())) {
    runtime().jobs->enqueue(realm, adopt_thenable, this, resolution, then.value());
  } else {
    settle(realm, State::kFulfilled, resolution);
  }
  return {};
}

// ECMA-262, NewPromiseResolveThenableJob
Result<void> Promise::adopt_thenable(Realm& realm, Value promise, Value thenable, Value then) {
  Promise* plain = if_plain_promise(realm, thenable);
  if (plain && then == Value(realm.intrinsic(Intrinsic::kPromiseThen))) {
    plain->when_settled(realm, adopt_result, promise);
    return {};
  }
  auto* self = promise.as<Promise>();
  const PromiseCapability functions = self->create_resolving_functions(realm, self->generation_);
  if (call(realm, then, thenable, {functions.resolve_function, functions.reject_function}).threw()) {
    TRY(functions.reject_with_exception(realm));
  }
  return {};
}

Result<void> Promise::adopt_result(Realm& realm, Value promise, Value result, Value is_rejected) {
  if (!is_rejected.is_true()) return promise.as<Promise>()->resolve_claimed(realm, result);
  promise.as<Promise>()->settle(realm, State::kRejected, result);
  return {};
}

Result<Value> Promise::resolve_function(Realm& realm, CallArgs args) {
  auto* promise = args.captured(0).as<Promise>();
  if (promise->claim(args.captured(1).payload())) TRY(promise->resolve_claimed(realm, args[0]));
  return Value();
}

Result<Value> Promise::reject_function(Realm& realm, CallArgs args) {
  auto* promise = args.captured(0).as<Promise>();
  if (promise->claim(args.captured(1).payload())) promise->settle(realm, State::kRejected, args[0]);
  return Value();
}

PromiseCapability Promise::create_resolving_functions(Realm& realm) {
  return create_resolving_functions(realm, 0);
}

PromiseCapability Promise::create_resolving_functions(Realm& realm, uint32_t generation) {
  const Value stamp = Value::tagged(kInt32Tag, generation);
  return {this, NativeFunction::closure(realm, resolve_function, 1, this, stamp),
          NativeFunction::closure(realm, reject_function, 1, this, stamp)};
}

// ECMA-262, FulfillPromise and RejectPromise
void Promise::settle(Realm& realm, State state, Value result) {
  PromiseReaction* oldest = nullptr;
  for (auto* reaction = result_.try_as<PromiseReaction>(); reaction;) {
    PromiseReaction* older = reaction->next;
    reaction->next.set(reaction, oldest);
    oldest = reaction;
    reaction = older;
  }
  state_ = state;
  result_.set(this, result);

  const bool is_rejected = state == State::kRejected;
  if (is_rejected && !is_handled_) {
    runtime().jobs->track_rejection(
        realm, this, result, [](Object* promise) { return static_cast<Promise*>(promise)->is_handled(); });
  }
  for (PromiseReaction* reaction = oldest; reaction; reaction = reaction->next) {
    const Value context = reaction->context.get();
    if (reaction->job) {
      runtime().jobs->enqueue(*reaction->realm, reaction->job, context, result, Value::boolean(is_rejected));
    } else {
      Object* handler = is_rejected ? reaction->on_rejected.get() : reaction->on_fulfilled.get();
      enqueue_handler(*reaction->realm, handler, context, result, is_rejected);
    }
  }
}

PromiseReaction* Promise::add_reaction(Realm& realm) {
  auto* reaction = Heap::current().make<PromiseReaction>();
  reaction->realm.set(reaction, &realm);
  reaction->next.set(reaction, result_.try_as<PromiseReaction>());
  result_.set(this, Value::cell(reaction));
  return reaction;
}

void Promise::then(Realm& realm, Value on_fulfilled, Value on_rejected, Value derived) {
  is_handled_ = true;
  if (state_ != State::kPending) {
    const bool is_rejected = state_ == State::kRejected;
    enqueue_handler(realm, if_callable(is_rejected ? on_rejected : on_fulfilled), derived, result(),
                    is_rejected);
    return;
  }
  PromiseReaction* reaction = add_reaction(realm);
  reaction->context.set(reaction, derived);
  reaction->on_fulfilled.set(reaction, if_callable(on_fulfilled));
  reaction->on_rejected.set(reaction, if_callable(on_rejected));
}

void Promise::when_settled(Realm& realm, JobQueue::Job job, Value context) {
  is_handled_ = true;
  if (state_ != State::kPending) {
    runtime().jobs->enqueue(realm, job, context, result(), Value::boolean(state_ == State::kRejected));
    return;
  }
  PromiseReaction* reaction = add_reaction(realm);
  reaction->job = job;
  reaction->context.set(reaction, context);
}

void Promise::when_element_settled(Realm& realm, JobQueue::Job job, Value context, const Waiter& waiter) {
  when_settled(realm, job, context);
  if (state_ != State::kPending) return;
  auto* reaction = result_.as<PromiseReaction>();
  reaction->combinator.set(reaction, waiter.combinator);
  reaction->whole.set(reaction, waiter.subject.as_object());
  reaction->word = waiter.index;
}

Promise::Waiter Promise::sole_waiter() const {
  const auto* reaction = state_ == State::kPending ? result_.try_as<PromiseReaction>() : nullptr;
  if (!reaction || reaction->next) return {};
  if (reaction->whole) return {&*reaction->whole, reaction->combinator, reaction->word};
  const Value context = reaction->context.get();
  if (reaction->job) {
    const bool is_known =
        reaction->job == adopt_result || context.try_as<AsyncCall>() || context.try_as<AsyncGenerator>();
    return {is_known ? context : Value()};
  }
  const auto* native = reaction->on_fulfilled ? reaction->on_fulfilled->try_as<NativeFunction>() : nullptr;
  return {native && native->body == resolve_function ? native->captured[0].get() : context};
}

PromiseCapability PromiseCapability::unpack(Value packed) {
  if (packed.is_object()) return {.promise = packed};
  const auto* record = packed.as<ValueArray>();
  return {record->get(0), record->get(1), record->get(2)};
}

Value PromiseCapability::pack() const {
  if (resolve_function.is_undefined()) return promise;
  return Value::cell(ValueArray::of({promise, resolve_function, reject_function}));
}

Result<Value> PromiseCapability::resolve(Realm& realm, Value resolution) const {
  if (!resolve_function.is_undefined()) return call(realm, resolve_function, Value(), {resolution});
  TRY(promise.as<Promise>()->resolve(realm, resolution));
  return Value();
}

Result<Value> PromiseCapability::reject(Realm& realm, Value reason) const {
  if (!reject_function.is_undefined()) return call(realm, reject_function, Value(), {reason});
  promise.as<Promise>()->reject(realm, reason);
  return Value();
}

Result<Value> PromiseCapability::reject_with_exception(Realm& realm) const {
  TRY(reject(realm, TRY(runtime().catch_exception())));
  return promise;
}

void PromiseCapability::expose_functions(Realm& realm) {
  if (resolve_function.is_undefined()) *this = promise.as<Promise>()->create_resolving_functions(realm);
}

Result<PromiseCapability> new_promise_capability(Realm& realm, Value constructor) {
  if (constructor == Value(realm.intrinsic(Intrinsic::kPromise))) {
    return PromiseCapability{.promise = Promise::create(realm)};
  }
  if (!is_constructor(constructor))
    return throw_type_error(realm, describe(constructor) + " is not a constructor");
  NativeFunction* executor = NativeFunction::closure(realm, capture_functions, 2, Value());
  const PromiseCapability capability{TRY(construct(realm, constructor, {executor})),
                                     executor->captured[0].get(), executor->captured[1].get()};
  if (!is_callable(capability.resolve_function) || !is_callable(capability.reject_function)) {
    return throw_type_error(realm, "Promise resolve or reject function is not callable");
  }
  return capability;
}

Result<Value> promise_resolve(Realm& realm, Value constructor, Value value) {
  if (auto* promise = value.try_as<Promise>()) {
    const Value own_constructor = if_plain_promise(realm, value)
                                      ? Value(realm.intrinsic(Intrinsic::kPromise))
                                      : TRY(get_property(realm, promise, names().constructor));
    if (own_constructor == constructor) return value;
  }
  const PromiseCapability capability = TRY(new_promise_capability(realm, constructor));
  TRY(capability.resolve(realm, value));
  return capability.promise;
}

Result<Promise*> promise_resolve(Realm& realm, Value value) {
  if (Promise* promise = if_plain_promise(realm, value)) return promise;
  return TRY(promise_resolve(realm, realm.intrinsic(Intrinsic::kPromise), value)).as<Promise>();
}

Promise* if_plain_promise(Realm& realm, Value value) {
  const bool is_plain = value.is_object() &&
                        value.as_object()->shape() == realm.common_shape(CommonShape::kPromise) &&
                        realm.is_pristine(Protocol::kPromise);
  return is_plain ? value.as<Promise>() : nullptr;
}

Result<void> await_then(Realm& realm, Value value, JobQueue::Job job, Value context) {
  if (value.is_object()) {
    TRY(promise_resolve(realm, value))->when_settled(realm, job, context);
  } else {
    runtime().jobs->enqueue(realm, job, context, value, Value::boolean(false));
  }
  return {};
}

}  // namespace tercel
