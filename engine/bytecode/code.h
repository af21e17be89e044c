#pragma once

// The compiled body of a function. It never changes, and names nothing in a heap, so any runtime and any
// thread may use it. To run it, a realm links it: see engine/vm/core/linker.h.

#include <atomic>
#include <vector>

#include "engine/bytecode/instruction.h"

namespace tercel {

class Liveness;

// Instructions, one after another. Offsets are in bytes.
template <class Element>
struct InstructionList {
  Element* begin() const { return at(0); }
  Element* end() const { return at(size()); }
  uint32_t size() const { return words.size() * sizeof(uint32_t); }
  Element* at(uint32_t offset) const {
    return reinterpret_cast<Element*>(reinterpret_cast<uintptr_t>(words.data()) + offset);
  }
  uint32_t offset_of(const Instruction* instruction) const {
    return reinterpret_cast<uintptr_t>(instruction) - reinterpret_cast<uintptr_t>(words.data());
  }

  std::vector<uint32_t> words;
};

class Code : public InstructionList<const Instruction> {
 public:
  // Inner handlers come before outer ones.
  struct Handler {
    uint32_t begin;
    uint32_t end;
    uint32_t target;
  };
  // Sorted by offset; an entry holds until the next.
  struct Position {
    uint32_t offset;
    uint32_t source;
    // The expression that an error here names, such as the callee of a call; empty if there is none.
    uint32_t culprit_begin;
    uint32_t culprit_end;
  };
  // A function literal, which is compiled at its own first call.
  struct InnerFunction {
    const syntax::FunctionSummary* summary;
    Pooled name;
    // For stack traces, when it has no name of its own but is assigned to one, as `a.b` is.
    Pooled display_name;
  };

  Code() = default;
  ~Code();

  // These two give null if there is none.
  const Handler* handler_for(uint32_t offset) const;
  const Position* position_of(uint32_t offset) const;
  // Computed on first need.
  const Liveness& liveness() const;
  // Without the liveness.
  size_t bytes() const;

  // Calls `visit(instruction)` for each place that an instruction can jump to, handlers apart. The
  // instruction may lie in a linked copy.
  template <class Visit>
  void for_each_target(const Instruction& instruction, Visit visit) const {
    if (instruction.info().jumps) visit(instruction.jump_target());
    if (instruction.opcode != Opcode::kSwitch) return;
    const auto& table = instruction.payload_as<SwitchPayload>();
    for (uint32_t i = 0; i < table.count; ++i)
      visit(instruction.shifted(switch_offsets[table.first_target + i]));
  }

  ConstantPool constants;
  std::vector<InnerFunction> functions;
  std::vector<Handler> handlers;
  std::vector<Position> positions;
  std::vector<int32_t> switch_offsets;  // From the start of their Switch.
  // The registers are -1 to -register_count. None is read before it is written.
  uint32_t register_count = 0;
  uint32_t instruction_count = 0;
  // The argument registers that it uses.
  uint16_t parameter_count = 0;
  bool has_call = false;
  bool reads_frame = false;  // Some instruction has kReadsFrame.
  // Left by the first realm that finds out, for the others: it does more than compute. See ir/purity.
  mutable std::atomic<bool> is_known_impure = false;

 private:
  mutable std::atomic<const Liveness*> liveness_ = nullptr;  // Owned.
};

}  // namespace tercel
