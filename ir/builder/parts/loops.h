#pragma once

// The builder sees a loop's header before its body, so it guesses: that each variable keeps the type that it
// enters with, and that virtual objects stay as they are. When a back-edge shows otherwise it notes a hint,
// and the graph is built again. In `for (let x = 0; ...) x += 0.5`, the first attempt makes x an int32, and
// the second a double.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "engine/vm/core/linked_instruction.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

// What earlier attempts have learned of loops.
struct LoopHints {
  absl::flat_hash_map<uint64_t, Type> types;
  absl::flat_hash_set<uint64_t> escaping;
  bool changed = false;
  bool guess_nothing = false;
};

// Calls `visit` for each register that the loop from `begin` to `end` writes.
template <class Visit>
void for_each_output(const Instruction* begin, const Instruction* end, Visit visit) {
  for (const Instruction* instruction = begin; instruction < end; instruction = instruction->next()) {
    if (instruction->info().outputs > 0) visit(instruction->output());
  }
}

class Loops {
 public:
  Loops(Builder& builder, LoopHints& hints) : b_(builder), hints_(hints) {}

  bool is_inside() const { return !open_.empty(); }
  // Whether this Loop instruction of the present function ends the innermost open loop.
  bool is_innermost(const Instruction* end) const;
  // At the first instruction of the loop that this Loop instruction ends.
  void open(const Instruction* end);
  // At the innermost loop's back-edge.
  void close();
  // The builder has come this far in the present function, perhaps without reaching a back-edge.
  void leave_those_before(const Instruction* next);

 private:
  struct OpenLoop {
    uint32_t level;          // Of its Body.
    const Instruction* end;  // Its Loop instruction.
    uint64_t key;
    Block* header;
    bool speculates;
    std::vector<std::pair<Register, Node*>> phis;
    std::vector<VirtualEntry> virtuals;
    Node* heat = nullptr;  // From count_heat.
    uint32_t ops_before = 0;
  };

  Type guess_type(const OpenLoop& loop, Register index, Node* entry);

  Builder& b_;
  LoopHints& hints_;
  std::vector<OpenLoop> open_;
};

}  // namespace tercel::ir
