#pragma once

// The builder sees a loop's header before its body, so it guesses: that each variable keeps the type that it
// enters with, and that virtual objects stay as they are. When a back-edge shows otherwise it notes a hint,
// and the graph is built again. In `for (let x = 0; ...) x += 0.5`, the first attempt makes x an int32, and
// the second a double. A field that the loop writes gets a phi as a variable does, so its object stays
// virtual.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "engine/vm/core/linked_instruction.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

// What earlier attempts have learned of loops.
struct LoopHints {
  absl::flat_hash_map<uint64_t, Type> types;    // Of variables, and of the fields that change.
  absl::flat_hash_map<uint64_t, bool> is_word;  // For variables that have been seen to hold such a BigInt.
  absl::flat_hash_map<uint64_t, bool> is_unsigned;  // The same for results of `>>> 0`.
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
  // The present instruction calls a function that is not inlined.
  void note_call();

 private:
  struct FieldPhi {
    Node* object;
    MemoryAccess field;
    Node* phi;
  };
  struct OpenLoop {
    uint64_t key_of(const Node* object, MemoryAccess field) const {
      return mix_key(mix_key(key, object->object_key()), field.offset);
    }

    bool is_unsigned(const Node* phi) const { return std::ranges::count(unsigned_phis, phi) > 0; }

    uint32_t level;          // Of its Body.
    const Instruction* end;  // Its Loop instruction.
    uint64_t key;
    Block* header;
    bool speculates;
    std::vector<std::pair<Register, Node*>> phis;
    std::vector<const Node*> unsigned_phis;  // Those of them that hold the bits of an unsigned number.
    std::vector<FieldPhi> field_phis;
    std::vector<VirtualEntry> virtuals;  // As they are at the header.
    Node* poll = nullptr;
    Node* heat = nullptr;  // From count_heat.
    uint32_t ops_before = 0;
    float frequency = 0;
    bool is_kernel = true;  // See BuildRequest::counts_kernels.
  };

  Node* start_phi(OpenLoop& loop, Register index, absl::FunctionRef<Node*(Node*)> require);
  Type guess_type(const OpenLoop& loop, Register index, Node* entry);
  void start_field_phis(OpenLoop& loop);
  void end_phi(const OpenLoop& loop, uint64_t key, Node* phi, Node* value);
  // `bits` is null if the guess was wrong.
  void end_guessed_phi(bool& guess, Node* phi, Node* bits);
  bool survives(const OpenLoop& loop, const VirtualEntry& before);

  Builder& b_;
  LoopHints& hints_;
  std::vector<OpenLoop> open_;
};

}  // namespace tercel::ir
