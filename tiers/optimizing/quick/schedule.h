#pragma once

// What the quick back end works out before it emits anything: which nodes need a place of their own, where
// each of them is live, and the order of the blocks.

#include <algorithm>
#include <optional>
#include <span>

#include "ir/graph.h"

namespace tercel::quick {

using ir::Block;
using ir::Node;
using ir::Op;
using ir::Rep;

// Numbers the nodes whose results need a register or a slot.
using ValueId = uint32_t;
constexpr ValueId kNoValue = UINT32_MAX;

class ValueSet {
 public:
  ValueSet() = default;
  explicit ValueSet(size_t size) : words_((size + 63) / 64) {}

  bool contains(ValueId value) const { return words_[value / 64] >> (value % 64) & 1; }
  void add(ValueId value) { words_[value / 64] |= uint64_t{1} << (value % 64); }
  void remove(ValueId value) { words_[value / 64] &= ~(uint64_t{1} << (value % 64)); }
  void add_all(const ValueSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t bits = words_[i]; bits != 0; bits &= bits - 1) visit(i * 64 + __builtin_ctzll(bits));
    }
  }

 private:
  absl::InlinedVector<uint64_t, 8> words_;
};

// The node that computes these bits: some nodes only say more about their input.
const Node* source_of(const Node* node);
// For the frame pointer plus a constant, which each user computes again, that constant.
std::optional<int32_t> frame_offset_of(const Node* node);
// Whether the node that tests it computes this condition itself, `depth` levels into its expression.
bool is_inline_test(const Node* condition, int depth);

class Schedule {
 public:
  struct ValueInfo {
    const Node* node;
    // Positions count nodes in the order of the graph's blocks. The value is live nowhere outside these two.
    uint32_t begin = UINT32_MAX;
    uint32_t end = 0;
    // Where usual paths want it in a register. Exits find it anywhere.
    absl::InlinedVector<uint32_t, 4> uses;
    ValueId phi = kNoValue;  // One that it flows into.
  };
  struct LastUse {
    ValueId value;
    bool is_for_exit;  // It must outlast the node's result, since the node may still exit.
  };
  // The comparison of a value, or of some of its bits, as its input `side`.
  struct SoleTest {
    const Node* comparison;
    int side;
    const Node* mask;  // With one, the other side is zero or the mask's only bit.
  };
  // From the least harm to registers to the most.
  enum class Calls : uint8_t { kNone, kHelpers, kEntries };
  struct BlockInfo {
    ValueSet live;  // On entry, without its phis.
    uint32_t begin = 0;
    uint32_t end = 0;
    bool is_rare = true;
    // It only jumps, so its moves can wait until its target has chosen registers, and there may be none.
    bool is_edge = false;
    Calls calls = Calls::kNone;
    uint32_t pressure = 0;  // The most values that are live at once.
  };

  explicit Schedule(const ir::Graph& graph);

  // The usual paths first, each block after its usual predecessors. It leaves out the edges.
  const std::vector<const Block*>& order() const { return order_; }
  const BlockInfo& info(const Block* block) const { return blocks_[block->id]; }
  const ValueInfo& info(ValueId value) const { return values_[value]; }
  size_t block_count() const { return blocks_.size(); }
  size_t value_count() const { return values_.size(); }
  // kNoValue for constants, and for whatever else its users compute.
  ValueId value_of(const Node* node) const { return numbers_[node->id]; }
  bool is_emitted(const Node& node) const { return is_emitted_[node.id]; }
  // The values that are not needed after a node, which may include its own.
  std::span<const LastUse> last_uses(const Node& node) const {
    return {last_uses_.data() + last_use_ranges_[node.id].first, last_use_ranges_[node.id].second};
  }
  // For a load or a mask: the first test of the jump that follows it, if nothing else needs its value.
  std::optional<SoleTest> sole_test_of(const Node& node) const;
  // How far a value is from its next use, by the way that the block's loop makes likely.
  uint32_t distance_to_use(ValueId value, const Block* block, uint32_t position) const;
  // The position of the first use within a loop, if there is one.
  std::optional<uint32_t> use_in(const ir::Loop& loop, ValueId value) const;
  // What each iteration is sure to call.
  Calls usual_calls(const ir::Loop& loop) const;
  // Whether the loop calls nothing at all, and never has more than this many values live.
  bool fits_in(const ir::Loop& loop, uint32_t register_count) const;
  // Whether the next call on the usual paths is of a helper, and the value is wanted in a register after it.
  bool outlives_helper(ValueId value, uint32_t position) const;
  bool has_entry_call() const { return has_entry_call_; }
  bool writes_arguments() const { return writes_arguments_; }

 private:
  void find_rare_blocks();
  void number_values();
  void find_uses();
  ValueSet live_after(const Block& block) const;
  void find_liveness();
  void find_last_uses(const Block& block);
  bool is_used_only_by(const Node& node, const Node& user) const;
  void order_blocks();
  const Block* fall_through(const Block& block) const;

  const ir::Graph& graph_;
  std::vector<BlockInfo> blocks_;
  std::vector<ValueInfo> values_;
  std::vector<ValueId> numbers_;
  std::vector<uint8_t> is_emitted_;
  std::vector<const Node*> followers_;  // For each node, the next in its block that is emitted.
  std::vector<LastUse> last_uses_;
  std::vector<std::pair<uint32_t, uint32_t>> last_use_ranges_;
  std::vector<const Block*> order_;
  std::vector<std::pair<uint32_t, Calls>> usual_calls_;  // By position.
  bool has_entry_call_ = false;
  bool writes_arguments_ = false;
};

inline size_t predecessor_index(const Block* from, const Block* to) {
  return std::ranges::find(to->predecessors, from) - to->predecessors.begin();
}

inline std::span<Node* const> phis_of(const Block* block) {
  return {block->nodes.begin(),
          std::ranges::find_if(block->nodes, [](const Node* node) { return !node->is(Op::kPhi); })};
}

inline const ir::Loop* loop_headed_by(const Block* block) {
  return block->loop && block->loop->header == block ? block->loop : nullptr;
}

}  // namespace tercel::quick
