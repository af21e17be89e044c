// Saves a frame's live slots to the heap, and puts them back on the stack.

#include "engine/vm/async/coroutine.h"

#include <utility>

#include "engine/bytecode/liveness.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/operations/calls.h"

namespace tercel {

// The saved frame is the callee and the receiver, then the registers that are live at the resume point. The
// others may hold references to cells that are gone.
void Coroutine::save(Frame* frame, const Instruction* point, uint32_t list) {
  const std::span<const Register> live = frame->callee.as<Function>()->code()->saved_slots(list);
  const size_t size = live.size() + 2;
  if (!saved_frame || saved_frame->size() < size) saved_frame.set(this, ValueArray::create(size));
  ValueArray* saved = &*saved_frame;
  Value* next = saved->data();
  *next++ = frame->callee;
  *next++ = frame->receiver;
  // Resuming has emptied the rest.
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Register slot : live) *next++ = (*frame)[slot];
  saved->barrier();
  resume_point = point;
  saved_list = list;
}

Result<Value> Coroutine::resume(ResumeMode mode, Value value) {
  Value* next = saved_frame->data();
  FunctionCode* code = next->as<Function>()->code();
  const Instruction* point = std::exchange(resume_point, nullptr);
  Frame* frame = TRY(push_frame(code->parameter_count));
  Runtime& self = runtime();
  if (!self.has_stack_for(frame->slots() - code->frame_size)) return self.throw_stack_overflow();
  frame->new_target = {};
  frame->callee = *next++;
  frame->receiver = *next++;
  // The copies would keep what the registers held for as long as the function runs.
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Register slot : code->saved_slots(saved_list)) (*frame)[slot] = std::exchange(*next++, Value());
  sent_mode = mode;
  sent_value.set(this, value);
  Frame* const outer = self.top_frame;
  const Value result = self.tiers->resume(frame, point);
  self.top_frame = outer;
  if (!resume_point) finish();
  return result;
}

void Coroutine::finish() {
  resume_point = nullptr;
  saved_frame.set(this, nullptr);
}

Result<Value> op_SaveFrame(Realm&, op::SaveFrame& op, Value coroutine) {
  if (op.payload.list == 0) [[unlikely]] {
    FunctionCode& code = *runtime().top_frame->callee.as<Function>()->code();
    if (!code.can_afford_liveness()) TRY(runtime().make_room_for(Liveness::bytes_for(code.shared())));
    op.payload.list = code.list_saved_slots(op.jump_target());
  }
  coroutine.as<Coroutine>()->save(runtime().top_frame, op.jump_target(), op.payload.list);
  return Value::boolean(false);
}

Result<Value> op_ResumedValue(Realm&, op::ResumedValue&, Value coroutine) {
  return coroutine.as<Coroutine>()->sent_value.get();
}

Result<Value> op_ResumedMode(Realm&, op::ResumedMode&, Value coroutine) {
  return Value::int32(static_cast<int32_t>(coroutine.as<Coroutine>()->sent_mode));
}

}  // namespace tercel
