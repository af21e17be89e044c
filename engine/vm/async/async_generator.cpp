// Serves an async generator's requests in turn.

#include "engine/vm/async/async_generator.h"

#include <utility>

#include "engine/vm/async/protocol.h"
#include "engine/vm/async/running_job.h"

namespace tercel {

namespace {

// ECMA-262, AsyncGeneratorRequest, as a ValueArray that links to the next.
enum RequestField : uint8_t { kRequestPromise, kRequestMode, kRequestValue, kNextRequest };

Result<void> settle(Realm& realm, Promise* promise, ResumeMode mode, Value value, bool done) {
  if (mode != ResumeMode::kThrow) return promise->resolve(realm, create_iterator_result(realm, value, done));
  promise->reject(realm, value);
  return {};
}

}  // namespace

Result<Value> AsyncGenerator::request(Realm& realm, ResumeMode mode, Value value) {
  Promise* promise = Promise::create(realm);
  if (!is_busy_) {
    if (!has_started_ && mode != ResumeMode::kNext) finish();
    has_started_ = true;
    if (!is_suspended() && mode != ResumeMode::kReturn) {
      TRY(settle(realm, promise, mode, mode == ResumeMode::kThrow ? value : Value(), true));
      return promise;
    }
  }

  ValueArray* request = ValueArray::of({promise, Value::int32(static_cast<int32_t>(mode)), value, Value()});
  if (first_request_) {
    last_request_->set(kNextRequest, Value::cell(request));
  } else {
    first_request_.set(this, request);
  }
  last_request_.set(this, request);

  if (!is_busy_) {
    is_busy_ = true;
    TRY(run(realm, {.action = Action::kServeRequest}));
  }
  return promise;
}

Result<void> AsyncGenerator::await_in_body(Realm& realm, Value value) {
  TRY(await_then(realm, value, on_settled, this));
  after_await_ = Action::kRunBody;
  return {};
}

Promise* AsyncGenerator::next_promise() const {
  return first_request_ ? first_request_->get(kRequestPromise).as<Promise>() : nullptr;
}

Result<void> AsyncGenerator::on_settled(Realm& realm, Value generator, Value result, Value is_rejected) {
  const RunningJob job(realm, generator);
  auto* self = generator.as<AsyncGenerator>();
  const ResumeMode mode = is_rejected.is_true() ? ResumeMode::kThrow : ResumeMode::kNext;
  return self->run(realm, {std::exchange(self->after_await_, Action::kRest), mode, result});
}

Result<void> AsyncGenerator::run(Realm& realm, Step step) {
  while (step.action != Action::kRest) {
    TRY(runtime().poll());
    step = TRY(take(realm, step));
  }
  return {};
}

Result<AsyncGenerator::Step> AsyncGenerator::take(Realm& realm, Step step) {
  switch (step.action) {
    case Action::kServeRequest: return serve_request(realm);
    case Action::kRunBody: return run_body(realm, step.mode, step.value);
    case Action::kAfterReturnValue:
      return Step{is_delegating() ? Action::kCallDelegate : Action::kRunBody,
                  step.mode == ResumeMode::kThrow ? step.mode : ResumeMode::kReturn, step.value};
    case Action::kAfterFinalValue: return answer(realm, step.mode, step.value, true);
    default:
      // What goes wrong in a `yield*` is thrown in the body.
      const Result<Step> next = take_delegation_step(realm, step);
      if (!next.threw()) return next;
      return Step{Action::kRunBody, ResumeMode::kThrow, TRY(runtime().catch_exception())};
  }
}

// ECMA-262, AsyncGeneratorResume and AsyncGeneratorDrainQueue
Result<AsyncGenerator::Step> AsyncGenerator::serve_request(Realm& realm) {
  if (!first_request_) {
    is_busy_ = false;
    last_request_.set(this, nullptr);
    return Step{.action = Action::kRest};
  }
  const auto mode = static_cast<ResumeMode>(first_request_->get(kRequestMode).as_int32());
  const Value value = first_request_->get(kRequestValue);
  if (mode == ResumeMode::kReturn) {
    return await(realm, value, is_suspended() ? Action::kAfterReturnValue : Action::kAfterFinalValue);
  }
  if (!is_suspended()) return answer(realm, mode, mode == ResumeMode::kThrow ? value : Value(), true);
  return Step{is_delegating() ? Action::kCallDelegate : Action::kRunBody, mode, value};
}

Result<AsyncGenerator::Step> AsyncGenerator::run_body(Realm& realm, ResumeMode mode, Value value) {
  set_delegate({});
  const Result<Value> result = resume(mode, value);
  if (result.threw()) {
    finish();
    return answer(realm, ResumeMode::kThrow, TRY(runtime().catch_exception()), true);
  }
  if (after_await_ != Action::kRest) return Step{.action = Action::kRest};
  if (is_delegating()) return Step{.action = Action::kCallDelegate, .mode = ResumeMode::kNext};
  return answer(realm, ResumeMode::kNext, result.value(), !is_suspended());
}

// ECMA-262, the loop in `yield*`, cut at its awaits
Result<AsyncGenerator::Step> AsyncGenerator::take_delegation_step(Realm& realm, Step step) {
  if (step.action == Action::kCallDelegate) {
    const bool is_return = step.mode == ResumeMode::kReturn;
    const Value result = TRY(call_delegate(realm, step.mode, step.value));
    if (!result.is_hole()) {
      return await(realm, result, is_return ? Action::kAfterDelegateReturn : Action::kAfterDelegateResult);
    }
    if (is_return) return await(realm, step.value, Action::kAfterMissingReturn);
    const Value closed = TRY(call_iterator_return(realm, delegate_.get()));
    if (closed.is_hole()) return throw_missing_throw_method(realm);
    return await(realm, closed, Action::kAfterDelegateClose);
  }

  if (step.mode == ResumeMode::kThrow) return runtime().throw_value(step.value);
  if (step.action == Action::kAfterMissingReturn)
    return Step{Action::kRunBody, ResumeMode::kReturn, step.value};
  TRY(require_iterator_result(realm, step.value));
  if (step.action == Action::kAfterDelegateClose) return throw_missing_throw_method(realm);

  Object* result = step.value.as_object();
  const bool done = to_boolean(TRY(get_property(realm, result, names().done)));
  const Value value = TRY(get_property(realm, result, names().value));
  if (!done) return answer(realm, ResumeMode::kNext, value, false);
  return Step{Action::kRunBody,
              step.action == Action::kAfterDelegateReturn ? ResumeMode::kReturn : ResumeMode::kNext, value};
}

Result<AsyncGenerator::Step> AsyncGenerator::await(Realm& realm, Value value, Action after) {
  if (await_then(realm, value, on_settled, this).threw()) {
    return Step{after, ResumeMode::kThrow, TRY(runtime().catch_exception())};
  }
  after_await_ = after;
  return Step{.action = Action::kRest};
}

// ECMA-262, AsyncGeneratorCompleteStep
Result<AsyncGenerator::Step> AsyncGenerator::answer(Realm& realm, ResumeMode mode, Value value, bool done) {
  const ValueArray* request = first_request_;
  first_request_.set(this, request->get(kNextRequest).try_as<ValueArray>());
  TRY(settle(realm, request->get(kRequestPromise).as<Promise>(), mode, value, done));
  return Step{.action = Action::kServeRequest};
}

}  // namespace tercel
