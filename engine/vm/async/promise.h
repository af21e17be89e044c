#pragma once

// Promises, without their constructor and methods. What is here throws only where the standard does, or when
// the script is being stopped.

#include "engine/vm/async/job_queue.h"

namespace tercel {

class PromiseReaction;
struct PromiseCapability;

// A promise's internal slots.
class Promise : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kPromise;

  enum class State : uint8_t { kPending, kFulfilled, kRejected };

  // A pending promise with the realm's Promise.prototype.
  static Promise* create(Realm& realm);
  // The shape that such a promise is born with.
  static Shape* initial_shape(Realm& realm);

  State state() const { return state_; }
  // The value or the reason of a promise that has settled.
  Value result() const { return result_.get(); }
  bool is_handled() const { return is_handled_; }
  // Keeps a rejection from being reported to the host.
  void mark_handled() { is_handled_ = true; }

  // These act as the functions that an executor receives: only the first call of either has an effect.
  Result<void> resolve(Realm& realm, Value resolution);
  void reject(Realm& realm, Value reason);
  // Rejects with the pending exception, and clears it.
  Result<void> reject_with_exception(Realm& realm);
  // Those two as functions.
  PromiseCapability create_resolving_functions(Realm& realm);

  // ECMA-262, PerformPromiseThen. `derived` is PromiseCapability::pack()'s, or undefined for none.
  void then(Realm& realm, Value on_fulfilled, Value on_rejected, Value derived = {});
  // The same for C++: enqueues `job(realm, context, result, is_rejected)` once the promise has settled.
  void when_settled(Realm& realm, JobQueue::Job job, Value context);

  // What waits for a promise, as far as stack traces care.
  struct Waiter {
    // The coroutine that awaits it, or the packed capability that it will settle; otherwise undefined.
    Value subject;
    // If it is an element of Promise.all or the like: that function, and its index there.
    Object* combinator = nullptr;
    uint32_t index = 0;
  };
  // when_settled for a combinator, whose own promise is the waiter's subject.
  void when_element_settled(Realm& realm, JobQueue::Job job, Value context, const Waiter& waiter);
  // An empty one unless the promise is pending, and just one thing waits for it.
  Waiter sole_waiter() const;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(result_);
  }

 private:
  static Result<Value> resolve_function(Realm& realm, CallArgs args);
  static Result<Value> reject_function(Realm& realm, CallArgs args);
  static Result<void> adopt_thenable(Realm& realm, Value promise, Value thenable, Value then);
  static Result<void> adopt_result(Realm& realm, Value promise, Value result, Value is_rejected);

  PromiseCapability create_resolving_functions(Realm& realm, uint32_t generation);
  bool claim(uint32_t generation);
  Result<void> resolve_claimed(Realm& realm, Value resolution);
  void settle(Realm& realm, State state, Value result);
  PromiseReaction* add_reaction(Realm& realm);

  // While pending: the newest reaction, or undefined.
  Slot result_;
  // Counts the pairs of resolving functions that have been used. A pair works only in the generation that
  // made it, so it needs no [[AlreadyResolved]] record.
  uint32_t generation_ = 0;
  State state_ = State::kPending;
  bool is_handled_ = false;
};

// ECMA-262, PromiseCapability Record. When the constructor is the realm's own Promise, the functions are
// undefined until a script needs to see them.
struct PromiseCapability {
  static PromiseCapability unpack(Value packed);
  // The capability as one value, which allocates only if it has functions.
  Value pack() const;

  Result<Value> resolve(Realm& realm, Value resolution) const;
  Result<Value> reject(Realm& realm, Value reason) const;
  // ECMA-262, IfAbruptRejectPromise, after a throw: gives the promise.
  Result<Value> reject_with_exception(Realm& realm) const;
  // Makes the functions, if they are missing.
  void expose_functions(Realm& realm);

  Value promise;
  Value resolve_function;
  Value reject_function;
};

// ECMA-262, NewPromiseCapability
Result<PromiseCapability> new_promise_capability(Realm& realm, Value constructor);
// ECMA-262, PromiseResolve
Result<Value> promise_resolve(Realm& realm, Value constructor, Value value);
// The same, with the realm's own Promise.
Result<Promise*> promise_resolve(Realm& realm, Value value);
// The promise, if it is known to have the realm's own `then`, `constructor` and species. Otherwise null.
Promise* if_plain_promise(Realm& realm, Value value);
// ECMA-262, Await, for C++: Promise::when_settled on PromiseResolve of `value`.
Result<void> await_then(Realm& realm, Value value, JobQueue::Job job, Value context);

}  // namespace tercel
