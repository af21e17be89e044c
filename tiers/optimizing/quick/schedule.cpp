// Numbers values, finds their uses and lifetimes, and orders the blocks.

#include "tiers/optimizing/quick/schedule.h"

namespace tercel::quick {

namespace {

// A shared condition is computed again by each user, so a deep one could grow without bound.
constexpr int kMaxTestDepth = 4;
// What leaving a loop adds to the distance to a use.
constexpr uint32_t kLoopExitDistance = 1 << 20;

bool is_narrow(Rep rep) { return rep == Rep::kInt32 || rep == Rep::kRef || rep == Rep::kBool; }

bool is_alias(const Node* node) {
  if (node->is(Op::kRefine)) return true;
  if (node->is(Op::kReinterpret)) return node->rep != Rep::kDouble && node->inputs[0]->rep != Rep::kDouble;
  return node->is(Op::kConvert) && is_narrow(node->rep) && is_narrow(node->inputs[0]->rep);
}

Schedule::Calls calls_of(const Node& node) {
  if (node.is(Op::kCallEntry)) return Schedule::Calls::kEntries;
  return node.is(Op::kCallPure) || node.is(Op::kCallHelper) ? Schedule::Calls::kHelpers
                                                            : Schedule::Calls::kNone;
}

bool is_store_to_arguments(const Node& node) {
  return node.is(Op::kStore) && node.inputs[1]->is(Op::kFramePointer) &&
         node.access.offset >= static_cast<int32_t>(offsetof(Frame, environment));
}

template <class Visit>
void for_each_tested(const Node* condition, int depth, Visit visit) {
  if (!is_inline_test(condition, depth)) return visit(condition);
  const bool is_logical = !condition->is(Op::kCompare) && !condition->is(Op::kHasType);
  for (const Node* input : condition->inputs)
    is_logical ? for_each_tested(input, depth + 1, visit) : visit(input);
}

// Calls `visit` for each node that the code of this one reads, its checkpoint apart.
template <class Visit>
void for_each_operand(const Node& node, Visit visit) {
  if (is_inline_test(&node, 0)) return for_each_tested(&node, 0, visit);
  const bool has_condition =
      node.is(Op::kBranch) || node.is(Op::kGuard) || node.is(Op::kSelect) || node.is(Op::kCallIf);
  if (has_condition) for_each_tested(node.inputs[0], 0, visit);
  std::for_each(node.inputs.begin() + has_condition, node.inputs.end(), visit);
}

// Whether its bytes in memory compare as its value does.
bool is_unsigned_integer(const Node& load) {
  const ir::Width width = load.access.width;
  return load.rep != Rep::kDouble && width != ir::Width::kInt8 && width != ir::Width::kInt16 &&
         is_narrow(load.rep) == (width != ir::Width::kWord);
}

bool is_mask(const Node& node) {
  return node.is(Op::kAnd) && node.rep == Rep::kInt32 && node.inputs[1]->is_constant();
}

// What the code of a conditional jump begins with, if that is a comparison.
const Node* first_comparison_of(const Node& jump) {
  if (!jump.is(Op::kBranch) && !jump.is(Op::kGuard) && !jump.is(Op::kCallIf)) return nullptr;
  const Node* condition = jump.inputs[0];
  for (int depth = 0; is_inline_test(condition, depth); ++depth, condition = condition->inputs[0]) {
    if (condition->is(Op::kCompare)) return condition;
    if (condition->is(Op::kHasType)) break;
  }
  return nullptr;
}

bool is_unlikely(const Block* from, const Block* to) {
  const Node* last = from->nodes.back();
  if (!last->is(Op::kBranch)) return false;
  // A loop ends once in many iterations, but what follows it is as usual as what came before.
  if (from->loop && !to->is_in(*from->loop) && !to->successors.empty()) return false;
  const auto against = to == from->successors[0] ? ir::Likelihood::kUnlikely : ir::Likelihood::kLikely;
  return last->likelihood() == against;
}

bool only_jumps(const Block* block) {
  return block->successors.size() == 1 && block->successors[0]->predecessors.size() > 1 &&
         !loop_headed_by(block->successors[0]) && std::ranges::all_of(block->nodes, [](const Node* node) {
           return node->is(Op::kJump) || node->is(Op::kAnchor) || is_alias(node);
         });
}

}  // namespace

const Node* source_of(const Node* node) {
  while (is_alias(node)) node = node->inputs[0];
  return node;
}

std::optional<int32_t> frame_offset_of(const Node* node) {
  if (node->is(Op::kFramePointer)) return 0;
  if ((!node->is(Op::kAdd) && !node->is(Op::kSubtract)) || !node->inputs[0]->is(Op::kFramePointer) ||
      !node->inputs[1]->is_constant())
    return std::nullopt;
  return node->is(Op::kAdd) ? node->inputs[1]->int32() : -node->inputs[1]->int32();
}

bool is_inline_test(const Node* condition, int depth) {
  if (condition->rep != Rep::kBool) return false;
  if (condition->is(Op::kCompare) || condition->is(Op::kHasType)) return true;
  return depth < kMaxTestDepth && (condition->is(Op::kAnd) || condition->is(Op::kOr) ||
                                   (condition->is(Op::kXor) && condition->inputs[1]->is_constant()));
}

Schedule::Schedule(const ir::Graph& graph)
    : graph_(graph),
      blocks_(graph.blocks.size()),
      numbers_(graph.nodes.size(), kNoValue),
      is_emitted_(graph.nodes.size()),
      followers_(graph.nodes.size()),
      last_use_ranges_(graph.nodes.size()) {
  find_rare_blocks();
  number_values();
  find_uses();
  find_liveness();
  for (const Block& block : graph.blocks) find_last_uses(block);
  order_blocks();
}

void Schedule::find_rare_blocks() {
  blocks_[0].is_rare = false;
  for (const Block& block : graph_.blocks) {
    if (block.nodes.back()->is(Op::kExit)) continue;
    for (const Block* from : block.predecessors) {
      if (from->id < block.id && !info(from).is_rare && !is_unlikely(from, &block))
        blocks_[block.id].is_rare = false;
    }
  }
}

void Schedule::number_values() {
  const auto need = [&](const Node* node) { is_emitted_[source_of(node)->id] = true; };
  for (const Block& block : graph_.blocks) {
    for (const Node* phi : phis_of(&block)) std::ranges::for_each(phi->inputs, need);
  }
  for (auto block = graph_.blocks.rbegin(); block != graph_.blocks.rend(); ++block) {
    for (auto each = block->nodes.rbegin(); each != block->nodes.rend(); ++each) {
      const Node* node = *each;
      if (is_alias(node) || frame_offset_of(node) || node->is(Op::kAnchor)) {
        is_emitted_[node->id] = false;
      } else if (!is_inline_test(node, 0)) {
        is_emitted_[node->id] = true;
      }
      if (!is_emitted(*node)) continue;
      for_each_operand(*node, need);
      if (node->checkpoint) std::ranges::for_each(node->checkpoint->inputs, need);
    }
  }
  for (const Block& block : graph_.blocks) {
    for (const Node* node : block.nodes) {
      if (is_alias(node)) {
        numbers_[node->id] = value_of(node->inputs[0]);
      } else if (is_emitted(*node) && node->rep != Rep::kNone) {
        numbers_[node->id] = values_.size();
        values_.push_back({node});
      }
    }
  }
}

void Schedule::find_uses() {
  uint32_t position = 0;
  for (const Block& block : graph_.blocks) {
    BlockInfo& facts = blocks_[block.id];
    // A loop that is seldom entered may still run for long.
    const bool counts = !facts.is_rare || (block.loop && info(block.loop->header).is_rare);
    const auto use = [&](const Node* node) {
      if (counts && value_of(node) != kNoValue) values_[value_of(node)].uses.push_back(position);
    };
    facts.begin = position;
    for (const Node* node : block.nodes) {
      ++position;
      facts.calls = std::max(facts.calls, calls_of(*node));
      if (counts && calls_of(*node) != Calls::kNone) usual_calls_.emplace_back(position, calls_of(*node));
      writes_arguments_ |= is_store_to_arguments(*node);
      if (is_emitted(*node) && !node->is(Op::kPhi)) for_each_operand(*node, use);
    }
    facts.end = position++;
    has_entry_call_ |= facts.calls == Calls::kEntries;
    if (block.successors.size() != 1) continue;
    const size_t index = predecessor_index(&block, block.successors[0]);
    for (const Node* phi : phis_of(block.successors[0])) {
      use(phi->inputs[index]);
      if (value_of(phi->inputs[index]) != kNoValue) values_[value_of(phi->inputs[index])].phi = value_of(phi);
    }
  }
}

ValueSet Schedule::live_after(const Block& block) const {
  ValueSet live(values_.size());
  for (const Block* successor : block.successors) {
    live.add_all(info(successor).live);
    for (const Node* phi : phis_of(successor)) {
      const ValueId input = value_of(phi->inputs[predecessor_index(&block, successor)]);
      if (input != kNoValue) live.add(input);
    }
  }
  return live;
}

// In SSA one pass suffices: what is live at a loop's header is live in all of the loop.
void Schedule::find_liveness() {
  for (BlockInfo& block : blocks_) block.live = ValueSet(values_.size());
  for (auto block = graph_.blocks.rbegin(); block != graph_.blocks.rend(); ++block) {
    ValueSet live = live_after(*block);
    const auto use = [&](const Node* node) {
      if (value_of(node) != kNoValue) live.add(value_of(node));
    };
    const Node* last_checkpoint = nullptr;
    for (auto each = block->nodes.rbegin(); each != block->nodes.rend(); ++each) {
      const Node& node = **each;
      if (!is_emitted(node)) continue;
      if (value_of(&node) != kNoValue) live.remove(value_of(&node));
      if (!node.is(Op::kPhi)) for_each_operand(node, use);
      if (node.checkpoint && std::exchange(last_checkpoint, node.checkpoint) != node.checkpoint)
        std::ranges::for_each(node.checkpoint->inputs, use);
    }
    blocks_[block->id].live = std::move(live);
  }
  for (const ir::Loop& loop : graph_.loops) {
    for (const Block* block : loop.blocks) blocks_[block->id].live.add_all(info(loop.header).live);
  }
}

void Schedule::find_last_uses(const Block& block) {
  const auto cover = [&](ValueId value, uint32_t position) {
    values_[value].begin = std::min(values_[value].begin, position);
    values_[value].end = std::max(values_[value].end, position);
  };
  ValueSet live = live_after(block);
  uint32_t position = info(&block).end;
  uint32_t live_count = 0;
  live.for_each([&](ValueId value) {
    cover(value, position);
    ++live_count;
  });
  uint32_t& pressure = blocks_[block.id].pressure = live_count;
  const Node* last_checkpoint = nullptr;
  const Node* follower = nullptr;
  for (auto each = block.nodes.rbegin(); each != block.nodes.rend(); ++each, --position) {
    const Node& node = **each;
    if (!is_emitted(node)) continue;
    followers_[node.id] = std::exchange(follower, &node);
    const size_t first = last_uses_.size();
    const auto use = [&](const Node* operand, bool is_for_exit) {
      const ValueId value = value_of(operand);
      if (value == kNoValue || live.contains(value)) return;
      live.add(value);
      pressure = std::max(pressure, ++live_count);
      cover(value, position);
      last_uses_.push_back({value, is_for_exit});
    };
    if (const ValueId own = value_of(&node); own != kNoValue) {
      use(&node, true);
      live.remove(own);
      --live_count;
      cover(own, node.is(Op::kPhi) ? info(&block).begin : position);
    }
    if (node.checkpoint && std::exchange(last_checkpoint, node.checkpoint) != node.checkpoint) {
      for (const Node* held : node.checkpoint->inputs) use(held, true);
    }
    if (!node.is(Op::kPhi)) for_each_operand(node, [&](const Node* operand) { use(operand, false); });
    last_use_ranges_[node.id] = {first, last_uses_.size() - first};
  }
  live.for_each([&](ValueId value) { cover(value, info(&block).begin); });
}

bool Schedule::is_used_only_by(const Node& node, const Node& user) const {
  int count = 0;
  for_each_operand(user, [&](const Node* operand) { count += value_of(operand) == value_of(&node); });
  const auto is_held = [&](const Node* held) { return value_of(held) == value_of(&node); };
  return count == 1 && std::ranges::count(last_uses(user), value_of(&node), &LastUse::value) == 1 &&
         !(user.checkpoint && std::ranges::any_of(user.checkpoint->inputs, is_held));
}

std::optional<Schedule::SoleTest> Schedule::sole_test_of(const Node& node) const {
  const Node* tested = &node;
  if (node.is(Op::kLoad)) {
    if (!is_unsigned_integer(node)) return std::nullopt;
    if (const Node* next = followers_[node.id];
        is_mask(*next) && next->inputs[0] == &node && is_used_only_by(node, *next))
      tested = next;
  } else if (!is_mask(node)) {
    return std::nullopt;
  }
  const Node& jump = *followers_[tested->id];
  const Node* comparison = first_comparison_of(jump);
  if (!comparison || !is_used_only_by(*tested, jump)) return std::nullopt;
  const int side = comparison->inputs[1] == tested;
  if (comparison->inputs[side] != tested) return std::nullopt;

  const Node* other = comparison->inputs[!side];
  const Node* mask = tested->is(Op::kAnd) ? tested->inputs[1] : nullptr;
  const bool is_equality =
      comparison->condition() == ir::Condition::kEqual || comparison->condition() == ir::Condition::kNotEqual;
  const uint32_t size = node.is(Op::kLoad) ? size_of(node.access.width) : sizeof(uint32_t);
  if (size < sizeof(uint32_t) || mask) {
    const Node* constant = mask ? mask : other;
    if (!is_equality || !other->is_constant() || constant->constant_bits() >> (8 * size) != 0)
      return std::nullopt;
  }
  if (mask && other->constant_bits() != 0 &&
      (other->constant_bits() != mask->constant_bits() || !std::has_single_bit(mask->constant_bits())))
    return std::nullopt;
  return SoleTest{comparison, side, mask};
}

// The successor of a branch that is best placed right after it.
const Block* Schedule::fall_through(const Block& block) const {
  const auto merit = [&](const Block* successor) {
    return std::tuple(!info(successor).is_rare, !block.loop || successor->is_in(*block.loop),
                      !only_jumps(successor));
  };
  return block.successors[merit(block.successors[1]) > merit(block.successors[0])];
}

void Schedule::order_blocks() {
  std::vector<uint32_t> awaited(blocks_.size());
  for (const Block& block : graph_.blocks) {
    for (const Block* from : block.predecessors)
      awaited[block.id] += from->id < block.id && !info(from).is_rare;
  }
  std::vector<const Block*> ready = {&graph_.blocks[0]};
  const auto arrive = [&](const Block* block) {
    if (info(block).is_rare || awaited[block->id] == 0) return;
    if (--awaited[block->id] == 0) ready.push_back(block);
  };
  while (!ready.empty()) {
    const Block* block = order_.emplace_back(ready.back());
    ready.pop_back();
    if (!block->nodes.back()->is(Op::kBranch)) {
      std::for_each(block->successors.rbegin(), block->successors.rend(), arrive);
      continue;
    }
    const Block* next = fall_through(*block);
    const Block* other = block->successors[next == block->successors[0]];
    blocks_[other->id].is_edge = !info(other).is_rare && only_jumps(other);
    arrive(info(other).is_edge ? other->successors[0] : other);
    arrive(next);
  }
  for (const Block& block : graph_.blocks) {
    if (info(&block).is_rare) order_.push_back(&block);
  }
}

std::optional<uint32_t> Schedule::use_in(const ir::Loop& loop, ValueId value) const {
  const auto use = std::ranges::lower_bound(info(value).uses, info(loop.header).begin);
  const bool is_inside = use != info(value).uses.end() && *use <= info(loop.blocks.back()).end + 1;
  return is_inside ? std::optional(*use) : std::nullopt;
}

Schedule::Calls Schedule::usual_calls(const ir::Loop& loop) const {
  Calls calls = Calls::kNone;
  for (const Block* block : loop.blocks) {
    if (block->dominates(loop.header->predecessors[1])) calls = std::max(calls, info(block).calls);
  }
  return calls;
}

bool Schedule::fits_in(const ir::Loop& loop, uint32_t register_count) const {
  return std::ranges::all_of(loop.blocks, [&](const Block* block) {
    return info(block).calls == Calls::kNone && info(block).pressure <= register_count;
  });
}

bool Schedule::outlives_helper(ValueId value, uint32_t position) const {
  const auto next = std::ranges::upper_bound(usual_calls_, position, {}, &std::pair<uint32_t, Calls>::first);
  return next != usual_calls_.end() && next->second == Calls::kHelpers && !info(value).uses.empty() &&
         info(value).uses.back() > next->first;
}

uint32_t Schedule::distance_to_use(ValueId value, const Block* block, uint32_t position) const {
  const auto next = std::ranges::lower_bound(info(value).uses, position);
  const uint32_t ahead = next == info(value).uses.end() ? 2 * kLoopExitDistance : *next - position;
  if (!block->loop) return ahead;
  const uint32_t rest = info(block->loop->blocks.back()).end + 1 - position;
  if (ahead <= rest) return ahead;
  const uint32_t top = info(block->loop->header).begin;
  const std::optional<uint32_t> again = info(value).begin < top ? use_in(*block->loop, value) : std::nullopt;
  return again ? rest + *again - top : ahead + kLoopExitDistance;
}

}  // namespace tercel::quick
