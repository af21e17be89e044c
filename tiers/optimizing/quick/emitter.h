#pragma once

// From the graph to x86-64, node by node. It does what the LLVM lowering does, in a hundredth of the time.

#include <absl/container/flat_hash_map.h>

#include <functional>

#include "tiers/optimizing/backend.h"
#include "tiers/optimizing/quick/allocator.h"

namespace tercel::quick {

using asmjit::Label;
using asmjit::Operand;
using asmjit::x86::CondCode;
using InstId = asmjit::x86::Inst::Id;

inline bool is_wide(const Node* node) { return node->rep == Rep::kValue || node->rep == Rep::kWord; }
// The part of a register that holds a node's value.
inline Gp sized(const Gp& reg, const Node* node) { return is_wide(node) ? Gp(reg.r64()) : Gp(reg.r32()); }
constexpr bool fits_int32(int64_t number) { return number == static_cast<int32_t>(number); }

class Emitter {
 public:
  // The return addresses of `code`'s exits are left relative to the entry.
  Emitter(const ir::Graph& graph, asmjit::CodeHolder& holder, MachineCode& code);
  void run();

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
  // A label for code that `emit_rest` makes later, out of line.
  Label rarely(std::function<void()> emit_rest);
  // Calls one of the graph's slow paths on r10 and r11, and keeps all other registers. The result is in r11.
  void call_slow_path(uintptr_t function);
  void emit_slow_path_stub(uintptr_t function);
  void emit_tail();

  // emit_tests.cpp. None of these changes where a value is, but for `prepare`.
  void prepare(const Node* condition, int depth = 0);
  // Nothing, and no code, for a condition that takes several jumps.
  std::optional<CondCode> set_flags(const Node* condition, int depth = 0);
  CondCode compare_integers(const Node& node);
  void jump_if(const Node* condition, bool sense, const Label& target, int depth = 0);
  void jump_if_type(const Node* value, ir::Type type, bool sense, const Label& target);
  void emit_test(const Node& node);
  void emit_select(const Node& node);

  // emit_values.cpp
  // The register that holds a value, or else `scratch` with the value loaded.
  Gp read(const Node* node, const Gp& scratch);
  Xmm read(const Node* node, const Xmm& scratch);
  // A register, memory or, for a 32-bit constant, an immediate. It may use r10.
  Operand operand(const Node* node);
  Mem pooled(uint64_t bits);
  Xmm canonical(const Xmm& number);
  void emit_integer(const Node& node);
  void emit_shift(const Node& node);
  void emit_remainder(const Node& node);
  void emit_double(const Node& node);
  void emit_checked_to_int32(const Node& node);
  void emit_convert(const Node& node);
  void emit_wrap(const Node& node);
  void box_into(const Gp& to, const Node* raw);
  void emit_box(const Node& node);
  void emit_unbox(const Node& node);

  // emit_memory.cpp
  Mem absolute(uintptr_t address);
  Mem in_cell(const Gp& reference, int32_t offset);
  // These may use r11.
  Mem start_of(const Node* base, int32_t offset);
  Mem address_of(const Node& node, size_t base_input);
  void store(Mem address, ir::Access access, const Node* value);
  void emit_parameter(const Node& node);
  void emit_load(const Node& node);
  void emit_store(const Node& node);
  void emit_allocate(const Node& node);
  void emit_string_data(const Node& node);

  const ir::Graph& graph_;
  MachineCode& code_;
  asmjit::x86::Assembler a_;
  const Schedule schedule_;
  Allocator registers_;
  std::vector<Label> starts_;
  std::vector<Label> exits_;
  std::vector<std::function<void()>> out_of_line_;
  std::vector<std::pair<uintptr_t, Label>> stubs_;
  absl::flat_hash_map<uint64_t, Label> pool_;
  std::vector<Location> held_;
  size_t frame_size_offset_ = 0;
  uint32_t line_ = 0;  // For the listing.
  bool writes_arguments_ = false;
};

}  // namespace tercel::quick
