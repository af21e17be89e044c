#pragma once

// The optimizer's graph: SSA over basic blocks, in machine-level nodes. Nothing after the builder knows
// JavaScript or touches the heap, so the passes and the back end may run on any thread.
//
// A node that is safe only because of a check names that check as its token, and never moves above it.

#include <absl/container/inlined_vector.h>

#include <bit>
#include <map>
#include <string>
#include <tuple>

#include "ir/exit_plan.h"

namespace tercel::ir {

using Traits = uint8_t;
constexpr Traits kPinned = 0;  // Stays in its block, if it is used.
constexpr Traits kFloats = 1;  // Is in no block.
constexpr Traits kPure = 2;    // May be shared and hoisted.
constexpr Traits kStays = 4;   // Is kept even if it is unused.
constexpr Traits kExits = 8;   // Has a checkpoint and a GuardSite.
constexpr Traits kEnds = 16;
constexpr Traits kCollects = 32;  // Has a site, for its slow path.

enum class Op : uint8_t {
#define NODE(Name, traits) k##Name,
#include "ir/nodes.def"
};

inline constexpr Traits kTraits[] = {
#define NODE(Name, traits) traits,
#include "ir/nodes.def"
};

// For doubles, all but kNotEqual are false when an operand is NaN.
enum class Condition : uint8_t { kEqual, kNotEqual, kLess, kLessEqual, kBelow, kBelowEqual };
enum class Likelihood : uint8_t { kEven, kLikely, kUnlikely };

struct Block;
struct Node;
using Inputs = absl::InlinedVector<Node*, 3>;

struct Node {
  bool has(Traits trait) const { return kTraits[static_cast<int>(op)] & trait; }
  bool is(Op other) const { return op == other; }
  bool is_constant() const { return op == Op::kConstant; }
  int32_t int32() const { return static_cast<int32_t>(bits); }
  double number() const { return rep == Rep::kDouble ? std::bit_cast<double>(bits) : int32(); }
  Places written() const {
    if (op == Op::kStore) return only(access.place) & kEverywhere;
    return has(kCollects) ? kWhatCollectionWrites : writes;
  }

  Op op = Op::kConstant;
  Rep rep = Rep::kNone;
  Type type = 0;
  uint32_t id = 0;
  uint32_t line = 0;  // In Graph::lines, counting from 1.
  Inputs inputs;
  uint64_t bits = 0;
  Node* token = nullptr;
  Access access;
  Places writes = 0;
  Range range;
  // For integer arithmetic: it is known not to overflow.
  bool never_wraps = false;
  Node* checkpoint = nullptr;
  const GuardSite* guard = nullptr;
  const InlineSite* site = nullptr;
  const ObjectPlan* plan = nullptr;
  FrameState* state = nullptr;
  Block* block = nullptr;
  // Passes replace a node by setting this; Graph::apply_replacements then rewrites its uses.
  Node* replacement = nullptr;
};

inline Node* resolved(Node* node) {
  while (node && node->replacement) node = node->replacement;
  return node;
}

// A loop has one entry and one back-edge, which are its header's predecessors in that order.
struct Loop {
  Block* header = nullptr;
  // The state on entry, and the GuardSite of checks that are made there. The first is null if none may be.
  Node* entry_checkpoint = nullptr;
  const GuardSite* hoisted_guard = nullptr;
  Node* poll = nullptr;

  // These come from analyze_flow.
  Loop* outer = nullptr;
  std::vector<Block*> blocks;
  Places writes = 0;
  bool is_innermost = true;
};

struct Block {
  bool dominates(const Block* other) const {
    while (other->depth > depth) other = other->dominator;
    return other == this;
  }
  bool is_in(const Loop& wanted) const {
    const Loop* candidate = loop;
    while (candidate && candidate != &wanted) candidate = candidate->outer;
    return candidate != nullptr;
  }

  uint32_t id = 0;
  std::vector<Node*> nodes;  // Phis first, and last one that ends it.
  absl::InlinedVector<Block*, 2> predecessors;
  absl::InlinedVector<Block*, 2> successors;  // For a branch, true and then false.

  // These come from analyze_flow.
  Block* dominator = nullptr;
  uint32_t depth = 0;
  Loop* loop = nullptr;
};

// What the back end calls on slow paths. The first three keep all general registers.
struct SlowPaths {
  uintptr_t allocate;       // (frame, site, size) -> address
  uintptr_t flatten;        // (frame, site, string's address)
  uintptr_t remember;       // (cell, address)
  uintptr_t wrap_to_int32;  // (double) -> int32
  uintptr_t exit;           // The target of each exit's patchpoint.
  uintptr_t enter;          // The Entry for a call with too few arguments, or too little stack.
  uintptr_t enter_direct;   // The DirectEntry for the second of those.
};

struct Graph {
  Node* add(Node node) {
    node.id = nodes.size();
    if (node.rep == Rep::kInt32 && !node.range.fits_int32()) node.range = kInt32Range;
    return &nodes.emplace_back(std::move(node));
  }
  Node* constant(Rep rep, Type type, uint64_t bits);
  Node* int32(int32_t value) { return constant(Rep::kInt32, kInt32Type, static_cast<uint32_t>(value)); }
  Node* boolean(bool value) { return constant(Rep::kBool, kBooleanType, value); }
  Node* word(uint64_t value) { return constant(Rep::kWord, 0, value); }
  Node* number(double value) { return constant(Rep::kDouble, kNumberType, std::bit_cast<uint64_t>(value)); }
  Node* boxed(Value value) { return constant(Rep::kValue, type_of_value(value), value.bits()); }
  // In the narrowest representation.
  Node* unboxed(Value value);
  Block* add_block() {
    Block& block = blocks.emplace_back();
    block.id = blocks.size() - 1;
    return &block;
  }
  // Rewrites all uses of replaced nodes, and takes those nodes out of their blocks.
  void apply_replacements();

  std::deque<Node> nodes;
  std::deque<Block> blocks;  // Each comes after its predecessors, back-edges apart.
  std::deque<Loop> loops;    // Outer ones first.
  std::deque<ObjectPlan> plans;
  std::map<std::tuple<Rep, Type, uint64_t>, Node*> constants;

  CodeData* data = nullptr;
  char* heap_base = nullptr;
  SlowPaths slow_paths{};
  // Code that is entered at a loop has no prologue. Other code checks these two, against the stack's limits.
  bool is_loop_entry = false;
  uint32_t parameter_count = 0;
  uint32_t register_arguments = 0;  // The parameters that it takes as a DirectEntry; all or none.
  uint32_t stack_slots = 0;
  const void* stack_limit = nullptr;
  const void* native_stack_limit = nullptr;
  uint32_t bytecode_ops = 0;
  bool explains_exits = false;
  // For dumps: the source lines that nodes come from.
  std::vector<std::string> lines;
  // Whether doubles come from typed arrays, whose NaNs must be made canonical before they reach the heap.
  bool reads_foreign_doubles = false;
  bool has_vectorizable_loop = false;
};

// Which argument of a DirectEntry a Parameter node is, if it is one.
inline std::optional<uint32_t> register_argument_of(const Graph& graph, const Node& parameter) {
  const uint32_t index = parameter.int32() - kFirstArgumentRegister;
  return index < graph.register_arguments ? std::optional(index) : std::nullopt;
}

// The value that a constant stands for.
Value value_of(Rep rep, Type type, uint64_t bits);
inline Value value_of(const Node* constant) {
  return value_of(constant->rep, constant->type, constant->bits);
}

// The first eight bytes of an Allocate node's cell, as far as they are constant.
inline uint64_t constant_header(const Node& allocation) {
  uint64_t header = 0;
  for (size_t i = 0; i < allocation.inputs.size(); ++i) {
    const int32_t offset = allocation.plan->fields[i].offset;
    if (offset < static_cast<int32_t>(sizeof(Cell)) && allocation.inputs[i]->is_constant())
      header |= allocation.inputs[i]->bits << (8 * offset);
  }
  return header;
}

// Whether a field has to be stored besides, in memory that starts as zeros.
inline bool needs_store(const Node& allocation, size_t field) {
  const Node* value = allocation.inputs[field];
  return !value->is_constant() ||
         (value->bits != 0 && allocation.plan->fields[field].offset >= static_cast<int32_t>(sizeof(Cell)));
}

// A node that already exists and equals this one, or null. It may also simplify the node in place.
Node* fold(Graph& graph, Node& node);

std::string print_graph(const Graph& graph);

}  // namespace tercel::ir
