#pragma once

// From the lowered graph to machine code, node by node. It does what LLVM does, in a hundredth of the time.

#include "tiers/assembler/position_marks.h"
#include "tiers/optimizing/backend.h"
#include "tiers/optimizing/quick/allocator.h"

namespace tercel::quick {

using masm::Condition;
using masm::Label;
using masm::Operand;
using masm::Operation;
using masm::Reach;
using OutOfLine = masm::MacroAssembler::OutOfLine;

inline bool is_wide(const Node* node) { return node->rep == Rep::kValue || node->rep == Rep::kWord; }
// The part of a register that holds a node's value.
inline Reg sized(Reg reg, const Node* node) { return is_wide(node) ? reg.wide() : reg.narrow(); }

class Emitter {
 public:
  Emitter(const ir::Graph& graph, masm::MacroAssembler& masm, MachineCode& code, RegSet usable);
  // Fills in all of `code` but its size and entry. Empty if the system refuses executable memory.
  CodeMemory run();

 private:
  // emit_control.cpp
  void emit_prologue();
  void emit_block(const Block* block, const Block* next);
  void receive_arguments();
  void bind_edges(const Block* target);
  void emit(const Node& node);
  void emit_terminator(const Node& node, const Block* next);
  void emit_switch(const Node& node);
  // Where to jump to leave by the node's checkpoint, with every value where it is now.
  Label exit_for(const Node& node);
  Location location_of(Spot spot);
  void emit_call(const Node& node);
  void emit_entry_call(const Node& node);
  void emit_call_if(const Node& node);
  // Calls `function(frame, kSecondScratch, kScratch)`, and keeps all other registers. The result is in
  // kScratch.
  void call_slow_path(uintptr_t function);
  void emit_tail();

  // emit_tests.cpp. None of these changes where a value is, but for `prepare`.
  void prepare(const Node* condition, int depth = 0);
  // For a load or a mask that only the next test uses: sets the flags for that, and makes no value.
  bool compare_in_place(const Node& node);
  // Nothing, and no code, for a condition that takes several jumps.
  std::optional<Condition> set_flags(const Node* condition, int depth = 0);
  Condition compare_integers(const Node& node);
  void jump_if(const Node* condition, bool sense, Label target, int depth = 0);
  void jump_if_type(const Node* value, ir::Type type, bool sense, Label target);
  void emit_test(const Node& node);
  void emit_select(const Node& node);

  // emit_values.cpp
  // The register that holds a value, or else `scratch` with the value loaded.
  Reg read(const Node* node, Reg scratch);
  FloatReg read(const Node* node, FloatReg scratch);
  // A register, memory or, for a 32-bit constant, an immediate. It may use kSecondScratch.
  Operand operand(const Node* node);
  void emit_integer(const Node& node);
  void emit_shift(const Node& node);
  void emit_remainder(const Node& node);
  void emit_double(const Node& node);
  void emit_checked_to_int32(const Node& node);
  void emit_convert(const Node& node);
  void emit_reinterpret(const Node& node);
  void emit_wrap(const Node& node);
  void emit_box_double(const Node& node);
  void emit_unbox_double(const Node& node);

  // emit_memory.cpp
  Address absolute(uintptr_t address);
  Address in_cell(Reg reference, int32_t offset);
  // These may use kScratch.
  Address start_of(const Node* base, int32_t offset);
  Address address_of(const Node& node, size_t base_input);
  void emit_parameter(const Node& node);
  void emit_load(const Node& node);
  void emit_store(const Node& node);

  const ir::Graph& graph_;
  MachineCode& code_;
  masm::MacroAssembler& masm_;
  const Schedule schedule_;
  Allocator registers_;
  std::vector<Label> starts_;
  std::vector<Label> exits_;
  std::vector<std::pair<uintptr_t, Label>> stubs_;
  std::vector<Location> held_;
  const Node* previous_ = nullptr;  // The last node that was emitted.
  // The comparison that compare_in_place has left in the flags.
  struct {
    const Node* test = nullptr;
    Condition holds{};
  } compared_;
  uint32_t line_ = 0;  // For the listing, and for the marks.
  masm::PositionMarks<uint32_t> marks_;
};

}  // namespace tercel::quick
