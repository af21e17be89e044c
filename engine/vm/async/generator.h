#pragma once

// Generators.

#include "engine/vm/async/coroutine.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

// What generators and async generators share.
class GeneratorBase : public Coroutine {
 public:
  // Whether the body is suspended in a `yield*`.
  bool is_delegating() const { return delegate_.is_object(); }
  // Starts a `yield*`, which goes on when the body has suspended.
  void set_delegate(const IteratorRecord& record) {
    delegate_.set(this, record.iterator);
    delegate_next_.set(this, record.next);
  }

  void trace(Marker& marker) const {
    Coroutine::trace(marker);
    marker.mark_all(delegate_, delegate_next_);
  }

  // For optimized code that runs the body itself.
  static size_t busy_offset() { return offsetof(GeneratorBase, is_busy_); }

 protected:
  // Calls the delegate's method for `mode`. The hole if it has no such `throw` or `return`.
  Result<Value> call_delegate(Realm& realm, ResumeMode mode, Value value);
  static Thrown throw_missing_throw_method(Realm& realm);

  // Whether the body is running, or requests are being served.
  bool is_busy_ = false;
  bool has_started_ = false;
  Slot delegate_;
  Slot delegate_next_;
};

// The object that a call of a `function*` gives.
class Generator : public GeneratorBase {
 public:
  static constexpr CellKind kKind = CellKind::kGenerator;

  // ECMA-262, GeneratorResume and GeneratorResumeAbrupt: gives an iterator result.
  static Result<Value> resume_for_result(Realm& realm, Value receiver, ResumeMode mode, Value value);
  // `next()` as NativeFunction::step.
  static Result<Value> step(Realm& realm, Value receiver);
  // Ends a step that optimized code began, of a body with no `yield*`, once that has given `result`.
  Value end_step(Value result);

 private:
  // What the value that a resumption gives is.
  enum class Outcome : uint8_t {
    kYielded,
    kDone,
    kResultObject,  // A delegate's own, which is passed on as it is.
  };

  static Result<Value> advance(Realm& realm, Value receiver, ResumeMode mode, Value value, Outcome& outcome);
  Result<Value> run(Realm& realm, ResumeMode mode, Value value, Outcome& outcome);
  Result<Value> advance_delegate(Realm& realm, ResumeMode mode, Value value, Outcome& outcome);
};

}  // namespace tercel
