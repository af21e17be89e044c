// The templates of captured and global variables, and of `this`.

#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Leaves the index of the variable's environment in kCell32.
Member find_captured(Emitter& a, const Instruction& op) {
  const auto& variable = op.payload_as<CapturedPayload>();
  a.load_payload(kCell32, op.input(0));
  for (uint32_t i = 0; i < variable.depth; ++i) a.move(kCell32, a.field(kCell, MEMBER(Environment, parent)));
  return {static_cast<int32_t>(Environment::kSlotsOffset + variable.slot * sizeof(Value)), sizeof(Value)};
}

void store_in_cell(Emitter& a, Member member, Register value) {
  a.load(kResult, value);
  a.move(a.field(kCell, member), kResult);
  // Neither kind of cell has cards, so the address goes unused.
  a.write_barrier(kCell, at(kHeapBase), value);
}

}  // namespace

void emit_load_captured(Emitter& a, Instruction& op) {
  const Member variable = find_captured(a, op);
  a.move(kResult, a.field(kCell, variable));
}

void emit_store_captured(Emitter& a, Instruction& op) { store_in_cell(a, find_captured(a, op), op.input(1)); }

void emit_load_global(Emitter& a, Instruction& op) {
  a.move(kCell32, a.data(op.payload_as<GlobalPayload>().binding));
  a.move(kResult, a.field(kCell, MEMBER(Binding, value)));
  a.jump_if(kResult, kEqual, Value::kHole, a.slow());
}

void emit_store_global(Emitter& a, Instruction& op) {
  a.move(kCell32, a.data(op.payload_as<GlobalPayload>().binding));
  a.jump_if(a.field(kCell, MEMBER(Cell, mode)), kNotEqual, static_cast<uint8_t>(Binding::State::kMutable),
            a.slow());
  store_in_cell(a, MEMBER(Binding, value), op.input(0));
}

void emit_check_initialized(Emitter& a, Instruction& op) {
  a.compare_slot(op.input(0), Value::hole());
  a.jump_if(kEqual, a.slow());
}

void emit_coerce_this(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(0), kObjectTag);
  a.load(kResult, op.input(0));
  a.set_result_tag(kObjectTag);
}

}  // namespace tercel::templates
