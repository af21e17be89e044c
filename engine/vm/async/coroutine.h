#pragma once

// A call that can be suspended: what generators and async functions share.

#include "engine/object/frame.h"
#include "engine/object/object.h"

namespace tercel {

enum class ResumeMode : uint8_t { kNext, kThrow, kReturn };

// A function call that can leave the stack and come back, in any tier: the base of generators, async
// calls and module bodies. The SaveFrame instruction fills it.
class Coroutine : public Object {
 public:
  // Runs from the saved point to the function's next Return, and gives what that returns.
  Result<Value> resume(ResumeMode mode, Value value);
  // After a call or resume(): whether the function saved its frame, rather than finished.
  bool is_suspended() const { return suspended_at != nullptr; }
  // These two are for a suspended call.
  Value callee() const { return saved_frame->get(0); }
  Value receiver() const { return saved_frame->get(1); }
  // Abandons the saved frame.
  void finish();
  void suspend(Frame* frame, Instruction* save_frame);

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(saved_frame, sent_value);
  }

  Instruction* suspended_at = nullptr;  // The SaveFrame instruction.
  Slot sent_value;
  // The callee and the receiver, and then the registers that are live where it resumes. The others may hold
  // references to cells that are gone.
  Field<ValueArray> saved_frame;
  static constexpr uint32_t kFirstSavedRegister = 2;

  ResumeMode sent_mode = ResumeMode::kNext;
};

}  // namespace tercel
