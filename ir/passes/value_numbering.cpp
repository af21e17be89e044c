// Each place in memory has a version, which changes with every write to it. A load is then a pure function of
// its address and that version, and one table serves computations, loads and guards.

#include <array>
#include <bit>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

struct Key {
  Op op;
  Rep rep = Rep::kNone;
  Type type = 0;
  bool never_wraps = false;
  MemoryAccess access;
  uint32_t version = 0;
  Detail detail;
  std::array<const Node*, 3> inputs;

  bool operator==(const Key&) const = default;
  uint32_t hash() const {
    uint64_t bits = static_cast<uint64_t>(op) << 56 ^ uint64_t { version } << 32 ^ access.offset;
    for (const Node* input : {inputs[0], inputs[1]})
      bits = (bits ^ reinterpret_cast<uintptr_t>(input)) * 0x9E3779B97F4A7C15;
    return bits >> 32;
  }
};

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph), buckets_(std::bit_ceil(graph.nodes.size())), versions_after_(graph.blocks.size()) {
    known_.reserve(graph.nodes.size());
  }

  void run() {
    for (Block& block : graph_.blocks) {
      enter(block);
      for (Node* node : block.nodes) visit(*node);
      versions_after_[block.id] = versions_;
    }
    graph_.apply_replacements();
  }

 private:
  using Versions = std::array<uint32_t, static_cast<size_t>(Place::kCount)>;
  // A value, and the block from which on it is known.
  struct Known {
    Key key;
    Node* value;
    const Block* block;
    uint32_t older;  // The next in its bucket. Like the buckets, it holds a position in known_ plus one.
  };

  uint32_t& bucket_for(const Key& key) { return buckets_[key.hash() & (buckets_.size() - 1)]; }

  void add(const Key& key, Node* value) {
    known_.push_back({key, value, block_, std::exchange(bucket_for(key), known_.size() + 1)});
  }

  void write(Places places) {
    for (++last_version_; places != 0; places &= places - 1)
      versions_[__builtin_ctzll(places)] = last_version_;
  }

  void enter(Block& block) {
    block_ = &block;
    if (block.predecessors.empty()) return;
    const Block* first = block.predecessors[0];
    versions_ = versions_after_[first->id];
    if (block.loop && block.loop->header == &block) return write(block.loop->writes);
    Places differing = 0;
    for (const Block* predecessor : std::span(block.predecessors).subspan(1)) {
      for (size_t i = 0; i < versions_.size(); ++i)
        differing |= Places{versions_after_[predecessor->id][i] != versions_[i]} << i;
    }
    write(differing);
    if (const Node* branch = first->nodes.back(); branch->is(Op::kBranch))
      add(outcome_key(branch->inputs[0], first->successors[0] == &block), branch->inputs[0]);
  }

  // Stands for the knowledge that a condition has this outcome, however that is put.
  static Key outcome_key(const Node* condition, bool outcome) {
    for (; condition->is(Op::kXor) && condition->inputs[1]->is_constant(); condition = condition->inputs[0])
      outcome ^= condition->inputs[1]->constant_bits();
    if (condition->is(Op::kHasType) && condition->inputs[0]->rep == Rep::kRef) {
      outcome ^= (condition->tested_type() & kNullType) != 0;
      condition = condition->inputs[0];
    }
    return {.op = Op::kGuard, .version = outcome, .inputs = {condition}};
  }

  Key load_key(Rep rep, MemoryAccess access, const Node* base, const Node* index) const {
    return {.op = Op::kLoad,
            .rep = rep,
            .access = access,
            .version = versions_[static_cast<size_t>(access.place)],
            .inputs = {base, index}};
  }

  // The known value, or else null after `node` has become it.
  Node* find_or_add(const Key& key, Node& node) {
    for (uint32_t next = bucket_for(key); next != 0; next = known_[next - 1].older) {
      const Known& known = known_[next - 1];
      if (known.key == key && known.block->dominates(block_)) return known.value;
    }
    add(key, &node);
    return nullptr;
  }

  void note_stored(MemoryAccess access, Node* value, const Node* base, const Node* index) {
    // A typed array changes what it is given: it narrows, or reads the bits as unsigned.
    if (access.place == Place::kTypedData && access.width != Width::kFloat64 && access.width != Width::kInt32)
      return;
    add(load_key(value->rep, access, base, index), value);
  }

  void visit_guard(Node& guard) {
    Node* condition = guard.inputs[0];
    Node* known = condition->is_constant() && condition->constant_bits()
                      ? condition
                      : find_or_add(outcome_key(condition, true), guard);
    if (!known) return;
    if (known->is(Op::kGuard)) {
      guard.replacement = known;
      return;
    }
    make_anchor(guard);
  }

  void visit(Node& node) {
    for (Node*& input : node.inputs) input = resolved(input);
    const auto input = [&](size_t index) {
      return index < node.inputs.size() ? node.inputs[index] : nullptr;
    };
    if (node.is(Op::kGuard)) return visit_guard(node);
    if (node.is(Op::kLoad)) {
      if (!is_tracked(node.access.place)) return;
      node.replacement = find_or_add(load_key(node.rep, node.access, input(0), input(1)), node);
    } else if (node.has(kPure) && node.inputs.size() <= 3) {
      node.replacement = fold(graph_, node);
      if (!node.replacement)
        node.replacement = find_or_add({.op = node.op,
                                        .rep = node.rep,
                                        .type = node.type,
                                        .never_wraps = node.never_wraps,
                                        .detail = node.detail,
                                        .inputs = {input(0), input(1), input(2)}},
                                       node);
    }
    if (!node.replacement) write(node.written());
    if (node.is(Op::kStore)) note_stored(node.access, input(0), input(1), input(2));
    if (node.is(Op::kAllocate)) {
      for (size_t i = 0; i < node.inputs.size(); ++i)
        note_stored(node.plan->fields[i], node.inputs[i], &node, nullptr);
    }
  }

  Graph& graph_;
  std::vector<Known> known_;
  std::vector<uint32_t> buckets_;
  std::vector<Versions> versions_after_;
  Versions versions_{};
  uint32_t last_version_ = 0;
  const Block* block_ = nullptr;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering(graph).run(); }

}  // namespace tercel::ir
