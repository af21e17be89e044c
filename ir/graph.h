#pragma once

// The optimizer's graph: SSA over basic blocks, in machine-level nodes. Nothing after the builder knows
// JavaScript or touches the heap, so the passes and the back end may run on any thread.
//
// A node that is safe only because of a check names that check as its token, and never moves above it.

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <bit>
#include <memory_resource>
#include <string>
#include <tuple>
#include <variant>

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
constexpr Traits kUniform = 64;   // Its inputs have its own representation.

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

enum class Sign : uint8_t { kSigned, kUnsigned };
enum class MinusZero : uint8_t { kAllowed, kExits };
enum class Barrier : uint8_t { kNone, kNeeded };
enum class Integers : uint8_t { kStayDoubles };  // Otherwise a double that is an int32 is boxed as one.
enum class ConstantBits : uint64_t {};
enum class ObjectKey : uint64_t {};  // Names a virtual object, alike in each attempt to build the graph.
enum class FrameSlot : int32_t {};
enum class Proof : uint32_t {};  // Tells apart what different guards have shown of one value.
enum class TestedType : Type {};
enum class Callee : uintptr_t {};

template <class Function>
Callee callee_of(Function* function) {
  return Callee{reinterpret_cast<uintptr_t>(function)};
}

// What a node has besides its inputs. nodes.def says which kind has which.
using Detail = std::variant<std::monostate, ConstantBits, ObjectKey, FrameSlot, Proof, TestedType, Callee,
                            Condition, Likelihood, Sign, MinusZero, Barrier, Integers>;

struct Block;
struct Node;
using Inputs = absl::InlinedVector<Node*, 3>;

struct Node {
  bool has(Traits trait) const { return kTraits[static_cast<int>(op)] & trait; }
  bool is(Op other) const { return op == other; }
  bool is_constant() const { return op == Op::kConstant; }
  uint64_t constant_bits() const { return static_cast<uint64_t>(std::get<ConstantBits>(detail)); }
  int32_t int32() const { return static_cast<int32_t>(constant_bits()); }
  double number() const { return rep == Rep::kDouble ? std::bit_cast<double>(constant_bits()) : int32(); }
  uint64_t object_key() const { return static_cast<uint64_t>(std::get<ObjectKey>(detail)); }
  int32_t frame_slot() const { return static_cast<int32_t>(std::get<FrameSlot>(detail)); }
  Type tested_type() const { return static_cast<Type>(std::get<TestedType>(detail)); }
  uintptr_t callee() const { return static_cast<uintptr_t>(std::get<Callee>(detail)); }
  Condition condition() const { return std::get<Condition>(detail); }
  Likelihood likelihood() const { return std::get<Likelihood>(detail); }
  bool is_unsigned() const { return detail == Detail(Sign::kUnsigned); }
  bool exits_on_minus_zero() const { return detail == Detail(MinusZero::kExits); }
  bool needs_barrier() const { return detail == Detail(Barrier::kNeeded); }
  Places written() const {
    if (op == Op::kStore) return access.place == Place::kRaw ? kEverywhere : only(access.place) & kEverywhere;
    return has(kCollects) ? kWhatCollectionWrites : writes;
  }

  Op op = Op::kConstant;
  Rep rep = Rep::kNone;
  Type type = 0;
  uint32_t id = 0;
  uint32_t line = 0;  // In Graph::lines, counting from 1.
  // Passes replace a node by setting this; Graph::apply_replacements then rewrites its uses. Every pass reads
  // it and the inputs, so they share a cache line.
  Node* replacement = nullptr;
  Inputs inputs;
  Detail detail;
  Node* token = nullptr;
  MemoryAccess access;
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
  bool dominates(const Block* other) const { return other->tree_position - tree_position < tree_size; }
  bool is_in(const Loop& wanted) const {
    const Loop* candidate = loop;
    while (candidate && candidate != &wanted) candidate = candidate->outer;
    return candidate != nullptr;
  }

  uint32_t id = 0;
  std::pmr::vector<Node*> nodes;  // Phis first, and last one that ends it.
  absl::InlinedVector<Block*, 2> predecessors;
  absl::InlinedVector<Block*, 2> successors;  // For a branch, true and then false.

  // These come from analyze_flow.
  Block* dominator = nullptr;
  // The blocks that it dominates, itself first, have consecutive positions.
  uint32_t tree_position = 0;
  uint32_t tree_size = 1;
  Loop* loop = nullptr;
};

// What the back end calls on slow paths.
struct SlowPaths {
  uintptr_t wrap_to_int32;  // As for a CallIf: (frame, unused, the double's bits) -> int32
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
    constexpr size_t kUsualSize = 4;
    Block& block = blocks.emplace_back(
        Block{.id = static_cast<uint32_t>(blocks.size()), .nodes = std::pmr::vector<Node*>(&arena)});
    block.nodes.reserve(kUsualSize);
    return &block;
  }
  // Rewrites all uses of replaced nodes, and takes those nodes out of their blocks.
  void apply_replacements();

  std::pmr::monotonic_buffer_resource arena{size_t{32} << 10};
  std::pmr::deque<Node> nodes{&arena};
  std::pmr::deque<Block> blocks{&arena};  // Each comes after its predecessors, back-edges apart.
  std::deque<Loop> loops;                 // Outer ones first.
  std::deque<ObjectPlan> plans;
  absl::flat_hash_map<std::tuple<Rep, Type, uint64_t>, Node*> constants;

  CodeData* data = nullptr;
  char* heap_base = nullptr;
  SlowPaths slow_paths{};
  // Code that is entered at a loop, or by resuming, has no prologue. Other code checks these two, against the
  // stack's limits.
  bool is_entered_midway = false;
  uint32_t parameter_count = 0;
  uint32_t register_arguments = 0;  // The parameters that it takes in registers, as a DirectEntry.
  uint32_t int32_parameters = 0;    // A bit for each of those that has no tag.
  // With those, the code starts with these bytes: the Entry, and from the offset on the DirectEntry.
  std::vector<uint8_t> argument_loader;
  uint32_t direct_entry_offset = 0;
  uint32_t stack_slots = 0;
  const void* stack_limit = nullptr;
  const void* native_stack_limit = nullptr;
  const void* top_frame = nullptr;
  // It calls no function of a script, so it needs only the little native stack that any code may use.
  bool is_leaf = true;
  uint32_t bytecode_ops = 0;
  bool explains_exits = false;
  // For dumps: the source lines that nodes come from. For samples there is one for each instruction.
  std::vector<std::string> lines;
  // Whether doubles come from typed arrays, whose NaNs must be made canonical before they reach the heap.
  bool reads_foreign_doubles = false;
  bool has_vectorizable_loop = false;
  // The back end takes the Box and Unbox of a double as they are. Lowering would give them no branch, which
  // suits only one that can vectorize, or make its own.
  bool boxes_doubles_itself = false;
};

// Which argument of a DirectEntry a Parameter node is, if it is one.
inline std::optional<uint32_t> register_argument_of(const Graph& graph, const Node& parameter) {
  const uint32_t index = parameter.frame_slot() - kFirstArgumentRegister;
  return index < graph.register_arguments ? std::optional(index) : std::nullopt;
}

// The value that a constant stands for.
Value value_of(Rep rep, Type type, uint64_t bits);
inline Value value_of(const Node* constant) {
  return value_of(constant->rep, constant->type, constant->constant_bits());
}

// A node that already exists and equals this one, or null. It may also simplify the node in place.
Node* fold(Graph& graph, Node& node);

std::string print_graph(const Graph& graph);

}  // namespace tercel::ir
