#pragma once

// The one way to watch a script's calls. The memoizer and the profiler are observers, and the tiers know
// neither.
//
// An observer that wants nothing costs nothing but the test of a flag. Each tier tests the two flags below
// where it is about to call, and only then reports here. There are two things to want:
//
// - To follow pure code, as the memoizer does while a table is open. The observer then hears of each call
// that a pure
//   function is about to make, and of anything else that a pure function must not have done.
// - One look at the stack, soon, as the profiler does for each sample.

#include <absl/container/inlined_vector.h>

#include <atomic>

#include "engine/base/reasons.h"
#include "engine/value/value.h"

namespace tercel {

struct Frame;

enum class Tier : uint8_t { kInterpreter, kTemplate, kOptimizing };

class CallObserver {
 public:
  // `frame` is where the callee's will lie.
  virtual void on_pure_call(Value callee, const Frame* frame) {}
  // Something is about to happen that is not proven pure.
  virtual void on_impurity(Reason reason, Value culprit) {}
  // The top frame is published, and runs in this tier. Nothing is collected meanwhile.
  virtual void on_sample(Tier tier) {}

 protected:
  ~CallObserver() = default;
};

class CallObservers {
 public:
  // It must last as long as scripts run.
  void add(CallObserver* observer) { observers_.push_back(observer); }

  bool follow_pure_code() const { return stack_mark != 0; }
  bool want_anything() const { return (stack_mark | wants_sample.load(std::memory_order_relaxed)) != 0; }

  // Each of these does nothing unless it is wanted.
  void note_pure_call(Value callee, const Frame* frame);
  void note_impurity(Reason reason, Value culprit = Value::hole()) {
    if (follow_pure_code()) [[unlikely]]
      report_impurity(reason, culprit);
  }
  void offer_sample(Tier tier) {
    if (wants_sample) [[unlikely]]
      take_sample(tier);
  }

  // Generated code reads these two, and lowers the first.
  // Zero unless pure code is followed; then the lowest address of the stack that the present call may have
  // needed.
  uintptr_t stack_mark = 0;
  // Any thread may set it.
  std::atomic<bool> wants_sample = false;

 private:
  void report_impurity(Reason reason, Value culprit);
  void take_sample(Tier tier);

  absl::InlinedVector<CallObserver*, 2> observers_;
};

}  // namespace tercel
