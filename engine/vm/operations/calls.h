#pragma once

// The steps of a call that the tiers and the runtime share.

#include <concepts>
#include <cstring>

#include "engine/vm/core/entries.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// The entries of the functions that have no bytecode.
TERCEL_ENTRY_ABI Value enter_native(Frame* frame, char* base, uintptr_t available);
TERCEL_ENTRY_ABI Value enter_bound(Frame* frame, char* base, uintptr_t available);
TERCEL_ENTRY_ABI Value enter_proxy(Frame* frame, char* base, uintptr_t available);

// What a construction passes as the receiver: a new object for a base constructor, and otherwise the hole.
// It throws TypeError if `callee` is not a constructor.
Result<Value> create_receiver(Realm& realm, Value callee, Value new_target);
// The result of a construction whose callee returned something other than an object.
Result<Value> finish_construction(Realm& realm, Value result, Value receiver);

// Makes room below the running function for a frame with this many argument slots, and links it.
[[gnu::always_inline]] inline Result<Frame*> push_frame(size_t argument_count) {
  Runtime& self = runtime();
  Frame* const outer = self.top_frame;
  const Value* top = self.stack_top();
  const size_t size = (kFirstArgumentRegister + argument_count) * sizeof(Value);
  auto* frame = reinterpret_cast<Frame*>(reinterpret_cast<uintptr_t>(top) - size);
  if (!self.has_stack_for(frame)) [[unlikely]]
    return self.throw_stack_overflow();
  frame->caller_distance = outer ? outer->slots() - frame->slots() : 0;
  frame->argument_count = argument_count;
  return frame;
}

// Runs a frame from push_frame whose callee, receiver and arguments are set.
[[gnu::always_inline]] inline Result<Value> run_frame(Frame* frame, Value new_target) {
  runtime().observers.note_impurity(Reason::kReachedCode, frame->callee);
  frame->new_target = new_target;
  Frame* const outer = frame->caller();
  const Value result =
      frame->callee.as<Callable>()->executable->entry(frame, heap_base, frame->argument_count);
  runtime().top_frame = outer;
  return result;
}

// For a builtin that calls one function many times. It finds the place for the frame once, which is most of
// what `call` does. The builtin keeps the callee and the receiver alive.
template <size_t kArgumentCount>
class RepeatedCall {
 public:
  RepeatedCall() = default;
  // The callee is callable.
  static Result<RepeatedCall> prepare(Value callee, Value receiver = {}) {
    return RepeatedCall(TRY(push_frame(kArgumentCount)), callee, receiver);
  }

  [[gnu::always_inline]] Result<Value> operator()(std::same_as<Value> auto... arguments) const {
    static_assert(sizeof...(arguments) == kArgumentCount);
    runtime().observers.note_impurity(Reason::kReachedCode, callee_);
    // Any other call in between has used the same slots.
    frame_->caller_distance = outer_ ? outer_->slots() - frame_->slots() : 0;
    frame_->argument_count = kArgumentCount;
    frame_->new_target = {};
    frame_->callee = callee_;
    frame_->receiver = receiver_;
    Value* next = frame_->arguments();
    ((*next++ = arguments), ...);
    const Value result = callee_.as<Callable>()->executable->entry(frame_, heap_base, kArgumentCount);
    runtime().top_frame = outer_;
    return result;
  }

 private:
  RepeatedCall(Frame* frame, Value callee, Value receiver)
      : frame_(frame), outer_(runtime().top_frame), callee_(callee), receiver_(receiver) {}

  Frame* frame_ = nullptr;
  Frame* outer_ = nullptr;
  Value callee_;
  Value receiver_;
};

}  // namespace tercel
