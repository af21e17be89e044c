// The templates of captured and global variables, and of `this`.

#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Leaves the index of the variable's environment in ecx.
Member find_captured(Emitter& a, const Instruction& op) {
  const auto& variable = op.payload_as<CapturedPayload>();
  a.load_payload(ecx, op.input(0));
  for (uint32_t i = 0; i < variable.depth; ++i) a.mov(ecx, a.field(rcx, MEMBER(Environment, parent)));
  return {static_cast<int32_t>(Environment::kSlotsOffset + variable.slot * sizeof(Value)), sizeof(Value)};
}

void store_in_cell(Emitter& a, Member member, Register value) {
  a.load(rax, value);
  a.mov(a.field(rcx, member), rax);
  // Neither kind of cell has cards, so the address goes unused.
  a.write_barrier(rcx, ptr(kBase), value);
}

}  // namespace

void emit_load_captured(Emitter& a, Instruction& op) {
  const Member variable = find_captured(a, op);
  a.mov(rax, a.field(rcx, variable));
}

void emit_store_captured(Emitter& a, Instruction& op) { store_in_cell(a, find_captured(a, op), op.input(1)); }

void emit_load_global(Emitter& a, Instruction& op) {
  a.mov(ecx, a.data(op.payload_as<GlobalPayload>().binding));
  a.mov(rax, a.field(rcx, MEMBER(Binding, value)));
  a.cmp(rax, Value::kHole);
  a.je(a.slow());
}

void emit_store_global(Emitter& a, Instruction& op) {
  a.mov(ecx, a.data(op.payload_as<GlobalPayload>().binding));
  a.cmp(a.field(rcx, MEMBER(Cell, mode)), static_cast<uint8_t>(Binding::State::kMutable));
  a.jne(a.slow());
  store_in_cell(a, MEMBER(Binding, value), op.input(0));
}

void emit_check_initialized(Emitter& a, Instruction& op) {
  a.compare(op.input(0), Value::hole());
  a.je(a.slow());
}

void emit_coerce_this(Emitter& a, Instruction& op) {
  a.guard_tag(op.input(0), kObjectTag);
  a.load(rax, op.input(0));
  a.set_result_tag(kObjectTag);
}

}  // namespace tercel::templates
