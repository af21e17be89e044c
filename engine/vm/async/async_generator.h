#pragma once

// Async generators.

#include "engine/vm/async/generator.h"
#include "engine/vm/async/promise.h"

namespace tercel {

// The object that a call of an `async function*` gives. It serves its requests in order, as a state machine
// whose steps run in a loop, so that no sequence of requests or delegates deepens the native stack.
class AsyncGenerator : public GeneratorBase {
 public:
  static constexpr CellKind kKind = CellKind::kAsyncGenerator;

  // `next`, `throw` and `return`: gives a promise for the iterator result.
  Result<Value> request(Realm& realm, ResumeMode mode, Value value);
  // An `await` in the body, which suspends next.
  Result<void> await_in_body(Realm& realm, Value value);
  // The promise of the request that it is serving, or null.
  Promise* next_promise() const;

  void trace(Marker& marker) const {
    GeneratorBase::trace(marker);
    marker.mark_all(first_request_, last_request_);
  }

 private:
  // What the machine does next. The steps from kAfterReturnValue on follow an await.
  enum class Action : uint8_t {
    kRest,
    kServeRequest,
    kRunBody,
    kCallDelegate,
    kAfterReturnValue,     // Of a `return` request, while the body is suspended.
    kAfterFinalValue,      // Of a `return` request, once the body has ended.
    kAfterDelegateResult,  // Of the delegate's `next` or `throw`.
    kAfterDelegateReturn,
    kAfterMissingReturn,  // The delegate has no `return`.
    kAfterDelegateClose,  // The delegate has no `throw`.
  };
  // After an await, the mode is kThrow for a rejection and otherwise kNext.
  struct Step {
    Action action;
    ResumeMode mode;
    Value value;
  };

  static Result<void> on_settled(Realm& realm, Value generator, Value result, Value is_rejected);

  Result<void> run(Realm& realm, Step step);
  Result<Step> take(Realm& realm, Step step);
  Result<Step> serve_request(Realm& realm);
  Result<Step> run_body(Realm& realm, ResumeMode mode, Value value);
  Result<Step> take_delegation_step(Realm& realm, Step step);
  Result<Step> await(Realm& realm, Value value, Action after);
  Result<Step> answer(Realm& realm, ResumeMode mode, Value value, bool done);

  Field<ValueArray> first_request_;
  Field<ValueArray> last_request_;
  // What follows the await in progress, or kRest if there is none.
  Action after_await_ = Action::kRest;
};

}  // namespace tercel
