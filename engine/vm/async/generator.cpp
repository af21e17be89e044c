// Resumes a generator, and does its `yield*`.

#include "engine/vm/async/generator.h"

#include "engine/vm/async/protocol.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

namespace {

[[gnu::cold]] Thrown throw_not_a_generator(Realm& realm, Value receiver, ResumeMode mode) {
  const std::string method = mode == ResumeMode::kNext    ? "next"
                             : mode == ResumeMode::kThrow ? "throw"
                                                          : "return";
  return throw_type_error(realm, method + " method called on incompatible receiver " + describe(receiver));
}

}  // namespace

Result<Value> GeneratorBase::call_delegate(Realm& realm, ResumeMode mode, Value value) {
  Value method = delegate_next_.get();
  if (mode != ResumeMode::kNext) {
    method = TRY(
        get_method(realm, delegate_.get(), mode == ResumeMode::kThrow ? names().throw_ : names().return_));
    if (method.is_undefined()) return Value::hole();
  }
  return call(realm, method, delegate_.get(), {value});
}

Thrown GeneratorBase::throw_missing_throw_method(Realm& realm) {
  return throw_type_error(realm, "The iterator does not provide a 'throw' method");
}

Result<Value> Generator::resume_for_result(Realm& realm, Value receiver, ResumeMode mode, Value value) {
  Outcome outcome{};
  const Value result = TRY(advance(realm, receiver, mode, value, outcome));
  if (outcome == Outcome::kResultObject) return result;
  return create_iterator_result(realm, result, outcome == Outcome::kDone);
}

Result<Value> Generator::step(Realm& realm, Value receiver) {
  Outcome outcome{};
  const Value result = TRY(advance(realm, receiver, ResumeMode::kNext, Value(), outcome));
  if (outcome == Outcome::kYielded) return result;
  if (outcome == Outcome::kDone || to_boolean(TRY(get_property(realm, result, names().done)))) {
    return Value::hole();
  }
  return get_property(realm, result, names().value);
}

Value Generator::end_step(Value result) {
  is_busy_ = false;
  if (is_suspended() && !result.is_exception()) return result;
  finish();
  return result.is_exception() ? result : Value::hole();
}

Result<Value> Generator::advance(Realm& realm, Value receiver, ResumeMode mode, Value value,
                                 Outcome& outcome) {
  auto* generator = receiver.try_as<Generator>();
  if (!generator) return throw_not_a_generator(realm, receiver, mode);
  if (generator->is_busy_) return throw_type_error(realm, "Generator is already running");
  if (!generator->has_started_ && mode != ResumeMode::kNext) generator->finish();
  generator->has_started_ = true;

  if (!generator->is_suspended()) {
    if (mode == ResumeMode::kThrow) return runtime().throw_value(value);
    outcome = Outcome::kDone;
    return mode == ResumeMode::kReturn ? value : Value();
  }
  generator->is_busy_ = true;
  const Result<Value> result = generator->run(realm, mode, value, outcome);
  generator->is_busy_ = false;
  if (result.threw()) generator->finish();
  return result;
}

// Runs the body and its delegates in turn, until one of them yields or the body ends.
[[gnu::always_inline]] inline Result<Value> Generator::run(Realm& realm, ResumeMode mode, Value value,
                                                           Outcome& outcome) {
  for (;;) {
    if (is_delegating()) {
      const Result<Value> result = advance_delegate(realm, mode, value, outcome);
      if (!result.threw() && outcome != Outcome::kDone) return result;
      set_delegate({});
      if (result.threw()) {
        mode = ResumeMode::kThrow;
        value = TRY(runtime().catch_exception());
      } else {
        if (mode == ResumeMode::kThrow) mode = ResumeMode::kNext;
        value = result.value();
      }
    }
    const Value result = TRY(resume(mode, value));
    if (!is_delegating()) {
      outcome = is_suspended() ? Outcome::kYielded : Outcome::kDone;
      return result;
    }
    mode = ResumeMode::kNext;
    value = Value();
  }
}

// ECMA-262, one round of the loop in `yield*`. Each item passes through every level of a nest, so a level
// takes only one native frame.
[[gnu::always_inline]] inline Result<Value> Generator::advance_delegate(Realm& realm, ResumeMode mode,
                                                                        Value value, Outcome& outcome) {
  const auto* next = delegate_next_.try_as<NativeFunction>();
  if (mode == ResumeMode::kNext && next && next->step && next->realm.get() == &realm) {
    TRY(runtime().check_native_stack());
    if (next->step == step) return advance(realm, delegate_.get(), mode, value, outcome);
    const Value item = TRY(next->step(realm, delegate_.get()));
    outcome = item.is_hole() ? Outcome::kDone : Outcome::kYielded;
    return item.is_hole() ? Value() : item;
  }

  const Value result = TRY(call_delegate(realm, mode, value));
  outcome = Outcome::kDone;
  if (result.is_hole()) {
    if (mode == ResumeMode::kReturn) return value;
    TRY(iterator_close(realm, delegate_.get()));
    return throw_missing_throw_method(realm);
  }
  TRY(require_iterator_result(realm, result));
  if (to_boolean(TRY(get_property(realm, result, names().done)))) {
    return get_property(realm, result, names().value);
  }
  outcome = Outcome::kResultObject;
  return result;
}

}  // namespace tercel
