// The templates of for-of over arrays, and of for-in.

#include "engine/vm/operations/iteration.h"

#include "engine/object/array.h"
#include "engine/object/shape.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

void guard_array_iteration(Emitter& a) {
  a.jump_if(a.fixed(a.realm().broken_protocols[static_cast<size_t>(Protocol::kArrayIteration)]), kNotEqual, 0,
            a.slow());
}

void guard_no_iterator(Emitter& a, Register iterator) {
  a.compare_slot(iterator, Value::hole());
  a.jump_if(kNotEqual, a.slow());
}

}  // namespace

void emit_iterator_open(Emitter& a, Instruction& op) {
  const Shape* shape = a.realm().common_shape(CommonShape::kArray);
  const auto& seen = op.payload_as<IterableFeedback>();
  if (!shape || (seen.saw_iterator && !seen.saw_array)) return a.run_handler();
  a.guard_tag(op.input(0), kObjectTag);
  a.load_payload(kCell32, op.input(0));
  a.jump_if(a.field(kCell, MEMBER(Cell, word)), kNotEqual, static_cast<int32_t>(shape->index()), a.slow());
  guard_array_iteration(a);
  if (!seen.saw_array) a.move(a.data(seen.saw_array), 1);
  a.load(kResult, Value::hole());
}

void emit_iterator_cursor(Emitter& a, Instruction& op) {
  guard_no_iterator(a, op.input(0));
  a.load(kResult, Value::int32(0));
}

void emit_iterator_step(Emitter& a, Instruction& op) {
  const uint32_t modes = op.payload_as<ElementFeedback>().seen & kDenseModes;
  if (modes == 0) return op.payload_as<ElementFeedback>().seen != 0 ? a.run_handler() : a.miss();
  const Label past_end = a.new_label();
  a.pin(kInt32Tag);
  guard_no_iterator(a, op.input(1));
  a.guard_tag(op.input(2), kInt32Tag);
  a.load_payload(kCell32, op.input(0));
  a.load_payload(kIndex32, op.input(2));
  for_each_mode(a, modes, [&](ElementMode mode) { load_dense_element(a, mode, past_end); });

  const Emitter::OutOfLine cold(a, past_end);
  a.jump_if(kIndex32, kBelow, a.field(kCell, MEMBER(Array, length)), a.slow());
  a.load(kResult, Value::hole());
  a.jump(a.done());
}

void emit_iterator_advance(Emitter& a, Instruction& op) {
  a.pin(kInt32Tag);
  a.load(kResult, op.input(0));
  a.compare_tag(op.input(0), kInt32Tag);
  a.jump_if(kAbove, a.done());
  a.jump_if(kBelow, a.slow());
  a.compute_checked(Operation::kAdd, kResult32, kResult32, 1, a.slow());
  a.box(kResult, kInt32Tag);
}

void emit_iterator_close(Emitter& a, Instruction& op) {
  guard_no_iterator(a, op.input(1));
  guard_array_iteration(a);
}

void emit_scripted_test(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(0), kObjectTag, a.outcome(false));
  a.load_payload(kCell32, op.input(0));
  a.compare(a.field(kCell, MEMBER(Cell, cell_kind)), static_cast<uint8_t>(CellKind::kFunction));
  a.branch(kEqual);
}

void emit_still_there_test(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(0), kObjectTag, a.outcome(true));
  a.load_payload(kCell32, op.input(0));
  a.move(kCell32, a.field(kCell, MEMBER(Cell, word)));
  a.load(kData, op.input(2));
  a.jump_if(a.field(kCell, MEMBER(Shape, enumerable_keys)), kEqual, kData, a.outcome(true));
  a.run_handler();
}

void emit_for_in_key(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(1), kInt32Tag);
  a.load_payload(kIndex32, op.input(1));
  a.load(kData, op.input(0));
  a.move(kCell32, kData32);
  a.shift(Shift::kRightUnsigned, kData, 32);
  a.subtract(kData32, static_cast<int32_t>(kListTag));
  a.jump_if(kData32, kAbove, List::kMaxLength, a.slow());
  a.load(kResult, Value::hole());
  a.jump_if(kIndex32, kAboveEqual, kData32, a.done());
  a.load_cell_address(kData, kCell);
  a.move(kResult, at(kData, kIndex, 3, ValueArray::kDataOffset));
}

}  // namespace tercel::templates
