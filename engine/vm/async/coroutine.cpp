// Saves a frame's live slots to the heap, and puts them back on the stack.

#include "engine/vm/async/coroutine.h"

#include <utility>

#include "engine/bytecode/liveness.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/operations/calls.h"

namespace tercel {

void Coroutine::suspend(Frame* frame, Instruction* save_frame) {
  const std::span<const Register> live = save_frame->payload_as<SavePayload>().point->saved;
  const size_t size = kFirstSavedRegister + live.size();
  if (!saved_frame || saved_frame->size() < size) saved_frame.set(this, ValueArray::create(size));
  ValueArray* saved = &*saved_frame;
  Value* next = saved->data();
  *next++ = frame->callee;
  *next++ = frame->receiver;
  // Resuming has emptied the rest.
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Register slot : live) *next++ = (*frame)[slot];
  saved->barrier();
  suspended_at = save_frame;
}

Result<Value> Coroutine::resume(ResumeMode mode, Value value) {
  Value* next = saved_frame->data();
  Instruction* const save_frame = std::exchange(suspended_at, nullptr);
  const ResumePoint& point = *save_frame->payload_as<SavePayload>().point;
  Frame* frame = TRY(push_frame(point.parameter_count));
  Runtime& self = runtime();
  if (!self.has_stack_for(frame->slots() - point.frame_size)) return self.throw_stack_overflow();
  frame->new_target = {};
  frame->callee = *next++;
  frame->receiver = *next++;
  // The copies would keep what the registers held for as long as the function runs.
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Register slot : point.saved) (*frame)[slot] = std::exchange(*next++, Value());
  sent_mode = mode;
  sent_value.set(this, value);
  Frame* const outer = self.top_frame;
  const Value result = point.entry && self.has_stack_for(frame->slots() - point.stack_slots)
                           ? point.entry(frame, heap_base, 0)
                           : self.tiers->resume(frame, save_frame);
  self.top_frame = outer;
  if (!suspended_at) finish();
  return result;
}

void Coroutine::finish() {
  suspended_at = nullptr;
  saved_frame.set(this, nullptr);
}

Result<Value> op_SaveFrame(Realm&, op::SaveFrame& op, Value coroutine) {
  if (!op.payload.point) [[unlikely]] {
    FunctionCode& code = *runtime().top_frame->callee.as<Function>()->code();
    if (!code.can_afford_liveness()) TRY(runtime().make_room_for(Liveness::bytes_for(code.shared())));
    op.payload.point = code.add_resume_point(op.jump_target());
  }
  coroutine.as<Coroutine>()->suspend(runtime().top_frame, &op);
  return Value::boolean(false);
}

Result<Value> op_ResumedValue(Realm&, op::ResumedValue&, Value coroutine) {
  return coroutine.as<Coroutine>()->sent_value.get();
}

Result<Value> op_ResumedMode(Realm&, op::ResumedMode&, Value coroutine) {
  return Value::int32(static_cast<int32_t>(coroutine.as<Coroutine>()->sent_mode));
}

}  // namespace tercel
