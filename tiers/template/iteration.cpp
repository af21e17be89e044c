// The templates of for-of over arrays, and of for-in.

#include "engine/vm/iteration.h"

#include "engine/object/array.h"
#include "engine/object/shape.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

void guard_array_iteration(Emitter& a) {
  a.cmp(a.fixed(a.realm().broken_protocols[static_cast<size_t>(Protocol::kArrayIteration)]), 0);
  a.jne(a.slow());
}

void guard_no_iterator(Emitter& a, Register iterator) {
  a.compare(iterator, Value::hole());
  a.jne(a.slow());
}

}  // namespace

void emit_iterator_open(Emitter& a, Instruction& op) {
  const Shape* shape = a.realm().common_shape(CommonShape::kArray);
  if (!shape || op.seen == kSawIterator) return a.run_handler();
  a.guard_tag(op.input(0), kObjectTag);
  a.load_payload(ecx, op.input(0));
  a.cmp(a.field(rcx, MEMBER(Cell, word)), static_cast<int32_t>(shape->index()));
  a.jne(a.slow());
  guard_array_iteration(a);
  a.record(kSawArray);
  a.load(rax, Value::hole());
}

void emit_iterator_cursor(Emitter& a, Instruction& op) {
  guard_no_iterator(a, op.input(0));
  a.load(rax, Value::int32(0));
}

void emit_iterator_step(Emitter& a, Instruction& op) {
  const uint32_t modes = op.payload_as<ElementFeedback>().seen & kDenseModes;
  if (modes == 0) return op.payload_as<ElementFeedback>().seen != 0 ? a.run_handler() : a.miss();
  const Label past_end = a.newLabel();
  a.pin(kInt32Tag);
  guard_no_iterator(a, op.input(1));
  a.guard_tag(op.input(2), kInt32Tag);
  a.load_payload(ecx, op.input(0));
  a.load_payload(edx, op.input(2));
  for_each_mode(a, modes, [&](ElementMode mode) { load_dense_element(a, mode, past_end); });

  const Emitter::OutOfLine cold(a, past_end);
  a.cmp(edx, a.field(rcx, MEMBER(Array, length)));
  a.jb(a.slow());
  a.load(rax, Value::hole());
  a.jmp(a.done());
}

void emit_iterator_advance(Emitter& a, Instruction& op) {
  a.pin(kInt32Tag);
  a.load(rax, op.input(0));
  a.compare_tag(op.input(0), kInt32Tag);
  a.ja(a.done());
  a.jb(a.slow());
  a.add(eax, 1);
  a.jo(a.slow());
  a.box(rax, kInt32Tag);
}

void emit_iterator_close(Emitter& a, Instruction& op) {
  guard_no_iterator(a, op.input(1));
  guard_array_iteration(a);
}

void emit_for_in_key(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(1), kInt32Tag);
  a.load_payload(edx, op.input(1));
  a.load(rsi, op.input(0));
  a.mov(ecx, esi);
  a.shr(rsi, 32);
  a.sub(esi, static_cast<int32_t>(kListTag));
  a.cmp(esi, List::kMaxLength);
  a.ja(a.slow());
  a.load(rax, Value::hole());
  a.cmp(edx, esi);
  a.jae(a.done());
  a.load_address(rsi, rcx);
  a.mov(rax, ptr(rsi, rdx, 3, ValueArray::kDataOffset));
}

}  // namespace tercel::templates
