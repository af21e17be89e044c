// A counted loop has a counter that moves by a constant, and goes on until that reaches an invariant limit.
// So the number of iterations is known on entry, and with it the last value of every *induction variable*: a
// phi that each iteration changes by a constant. An index that is linear in one of those is in bounds
// throughout if its first and last values are.
//
//     while (--n >= 0) b[j++] = a[i] + a[++i];      one check for `j`, and one for both `i` and `i + 1`

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

// A loop of at most this many steps, with no call, ends soon enough to need no poll. It can then vectorize.
constexpr int64_t kMaxUnpolledSteps = 1 << 24;
// With these two limits, and only one product, the first and last values of an index fit a word.
constexpr int64_t kMaxConstant = 1 << 16;
constexpr int kMaxDepth = 4;

// These stand for a script's arithmetic, where others wrap.
bool is_exact(const Node* node, Op checked, Op plain) {
  return node->is(checked) || (node->is(plain) && node->never_wraps);
}
bool adds(const Node* node) { return is_exact(node, Op::kCheckedAdd, Op::kAdd); }
bool subtracts(const Node* node) { return is_exact(node, Op::kCheckedSubtract, Op::kSubtract); }
bool multiplies(const Node* node) { return is_exact(node, Op::kCheckedMultiply, Op::kMultiply); }

bool is_small_constant(const Node* node) {
  return node->is_constant() && std::abs(int64_t{node->int32()}) <= kMaxConstant;
}

// A node as another one plus a constant.
struct Sum {
  Node* base;
  int64_t offset;
};

Sum as_sum(Node* node) {
  Sum sum{node, 0};
  for (int depth = 0; depth < kMaxDepth && (adds(sum.base) || subtracts(sum.base)); ++depth) {
    const int side = adds(sum.base) && is_small_constant(sum.base->inputs[0]) ? 0 : 1;
    const Node* constant = sum.base->inputs[side];
    if (!is_small_constant(constant)) break;
    sum = {sum.base->inputs[1 - side],
           sum.offset + (adds(sum.base) ? constant->int32() : -constant->int32())};
  }
  return sum;
}

void make_unchecked(Node* node) {
  node->op = node->is(Op::kCheckedAdd) ? Op::kAdd : Op::kSubtract;
  node->never_wraps = true;
  node->detail = {};
  node->checkpoint = nullptr;
}

class Predication {
 public:
  Predication(Graph& graph, Loop& loop) : graph_(graph), loop_(loop), entry_(loop.header->predecessors[0]) {}

  void run() {
    if (!find_counter()) return;
    uncheck_step();
    if (!loop_.entry_checkpoint || !has_one_exit()) return;
    const Block* back_edge = loop_.header->predecessors[1];
    for (Block* block : loop_.blocks) {
      if (!body_->dominates(block) || !block->dominates(back_edge)) continue;
      for (Node* node : block->nodes) take_bounds_check(*node);
    }
    if (indexes_.empty()) return;
    find_last_iteration();
    for (const Indexes& each : indexes_) check_on_entry(each);
    if (loop_.is_innermost && only_polls()) {
      guard(compare(Condition::kLess, last_iteration_, graph_.word(kMaxUnpolledSteps)));
      std::erase(loop_.header->nodes, loop_.poll);
      graph_.has_vectorizable_loop = true;
    }
  }

 private:
  // Those of one length that differ only by constants.
  struct Indexes {
    Node* base;
    Node* length;
    int64_t lowest;
    int64_t highest;
  };
  // How the counter ends the loop.
  enum class Ending : uint8_t { kAtLimit, kPastLimit, kOnlyAtLimit };

  // What each iteration adds to a node, if it is an induction variable; otherwise zero.
  int64_t step_of(Node* node) const {
    if (!node->is(Op::kPhi) || node->block != loop_.header || node->rep != Rep::kInt32) return 0;
    const Sum next = as_sum(node->inputs[1]);
    return next.base == node ? next.offset : 0;
  }

  bool find_counter() {
    // The test may follow blocks that only guard.
    const Block* block = loop_.header;
    while (block->successors.size() == 1 && block->successors[0]->loop == &loop_ &&
           block->successors[0] != loop_.header)
      block = block->successors[0];
    const Node* branch = block->nodes.back();
    if (!branch->is(Op::kBranch) || block->successors[0]->is_in(loop_) == block->successors[1]->is_in(loop_))
      return false;
    const bool stays_if_true = block->successors[0]->is_in(loop_);
    body_ = block->successors[!stays_if_true];
    const Node* test = branch->inputs[0];
    if (!test->is(Op::kCompare) || test->inputs[0]->rep != Rep::kInt32) return false;

    const int side = is_invariant(test->inputs[0], loop_);
    limit_ = test->inputs[1 - side];
    tested_ = as_sum(test->inputs[side]);
    step_ = step_of(tested_.base);
    if (!is_invariant(limit_, loop_) || !std::has_single_bit(static_cast<uint64_t>(std::abs(step_))))
      return false;
    const Condition condition = test->condition();
    if (condition == (stays_if_true ? Condition::kNotEqual : Condition::kEqual)) {
      ending_ = Ending::kOnlyAtLimit;
      return std::abs(step_) == 1;
    }
    ending_ = (condition == Condition::kLess) == stays_if_true ? Ending::kAtLimit : Ending::kPastLimit;
    const bool stays_below = (side == 0) == stays_if_true;
    return (condition == Condition::kLess || condition == Condition::kLessEqual) &&
           stays_below == (step_ > 0);
  }

  // One step from short of the limit, or from a constant limit, stays an int32.
  void uncheck_step() {
    Node* next = tested_.base->inputs[1];
    const bool has_room = ending_ == Ending::kAtLimit && std::abs(step_) == 1;
    if ((has_room || (ending_ != Ending::kOnlyAtLimit && is_small_constant(limit_))) && tested_.offset == 0 &&
        next->has(kExits) && next->inputs[0] == tested_.base && body_->dominates(next->block))
      make_unchecked(next);
  }

  // A loop that can also be left early may never reach its limit.
  bool has_one_exit() const {
    size_t exits = 0;
    for (const Block* block : loop_.blocks) {
      for (const Block* successor : block->successors) exits += !successor->is_in(loop_);
    }
    return exits == 1;
  }

  bool only_polls() const {
    return std::all_of(loop_.blocks.begin(), loop_.blocks.end(), [&](const Block* block) {
      return std::none_of(block->nodes.begin(), block->nodes.end(), [&](const Node* node) {
        const bool is_slow = node->has(kExits | kCollects) || node->is(Op::kCallHelper) ||
                             node->is(Op::kCallEntry) || node->is(Op::kCallPure);
        return is_slow && node != loop_.poll && !node->replacement;
      });
    });
  }

  bool is_linear(Node* node, int depth, bool may_multiply) const {
    if (step_of(node) != 0) return may_multiply || node == tested_.base;
    if (depth == 0 || !(adds(node) || subtracts(node) || (may_multiply && multiplies(node)))) return false;
    const int side = is_invariant(node->inputs[0], loop_);
    Node* varying = node->inputs[side];
    const Node* other = node->inputs[1 - side];
    if (!is_invariant(other, loop_)) return false;
    if (!multiplies(node)) return is_linear(varying, depth - 1, may_multiply);
    return is_small_constant(other) ? is_linear(varying, depth - 1, false) : varying == tested_.base;
  }

  void take_bounds_check(Node& guard) {
    if (!guard.is(Op::kGuard)) return;
    const Node* test = guard.inputs[0];
    if (!test->is(Op::kCompare) || test->condition() != Condition::kBelow ||
        test->inputs[0]->rep != Rep::kInt32)
      return;
    const Sum index = as_sum(test->inputs[0]);
    Node* length = test->inputs[1];
    if (!is_invariant(length, loop_) || !is_linear(index.base, kMaxDepth, true)) return;
    auto known = std::ranges::find_if(
        indexes_, [&](const Indexes& each) { return each.base == index.base && each.length == length; });
    if (known == indexes_.end())
      known = indexes_.insert(known, {index.base, length, index.offset, index.offset});
    known->lowest = std::min(known->lowest, index.offset);
    known->highest = std::max(known->highest, index.offset);
    make_anchor(guard);
  }

  // ---- What runs on entry, in words

  Node* emit(Node node) {
    Node* folded = fold(graph_, node);
    return folded ? folded : append(entry_, graph_.add(std::move(node)));
  }
  Node* widen(Node* node) { return emit({.op = Op::kConvert, .rep = Rep::kWord, .inputs = {node}}); }
  Node* word_op(Op op, Node* left, Node* right) {
    if (op != Op::kMultiply && right == graph_.word(0)) return left;
    return emit({.op = op, .rep = Rep::kWord, .inputs = {left, right}});
  }
  Node* plus(Node* word, int64_t constant) {
    return word->is_constant() ? graph_.word(word->constant_bits() + constant)
                               : word_op(Op::kAdd, word, graph_.word(constant));
  }
  Node* bool_op(Op op, Node* left, Node* right) {
    return emit({.op = op, .rep = Rep::kBool, .type = kBooleanType, .inputs = {left, right}});
  }
  Node* compare(Condition condition, Node* left, Node* right) {
    return emit({.op = Op::kCompare,
                 .rep = Rep::kBool,
                 .type = kBooleanType,
                 .inputs = {left, right},
                 .detail = condition});
  }
  void guard(Node* condition) {
    if (condition == graph_.boolean(true)) return;
    emit({.op = Op::kGuard,
          .inputs = {condition},
          .checkpoint = loop_.entry_checkpoint,
          .guard = loop_.hoisted_guard});
  }

  // Iterations count from zero, so the last is negative if the body never runs.
  void find_last_iteration() {
    const int64_t direction = step_ > 0 ? 1 : -1;
    farthest_ = plus(widen(limit_), (ending_ == Ending::kPastLimit ? 0 : -direction) - tested_.offset);
    Node* first = widen(tested_.base->inputs[0]);
    Node* distance =
        step_ > 0 ? word_op(Op::kSubtract, farthest_, first) : word_op(Op::kSubtract, first, farthest_);
    last_iteration_ = word_op(Op::kShiftRight, distance,
                              graph_.word(std::countr_zero(static_cast<uint64_t>(std::abs(step_)))));
    // A counter that starts past such a limit never meets it.
    if (ending_ == Ending::kOnlyAtLimit)
      guard(compare(Condition::kLessEqual, graph_.word(-1), last_iteration_));
  }

  Node* value_of(Node* linear, bool in_last) {
    if (is_invariant(linear, loop_)) return widen(linear);
    if (!linear->is(Op::kPhi)) {
      Node* left = value_of(linear->inputs[0], in_last);
      return word_op(adds(linear)        ? Op::kAdd
                     : subtracts(linear) ? Op::kSubtract
                                         : Op::kMultiply,
                     left, value_of(linear->inputs[1], in_last));
    }
    const int64_t step = step_of(linear);
    if (in_last && linear == tested_.base && std::abs(step) == 1) return farthest_;
    Node* first = widen(linear->inputs[0]);
    if (!in_last) return first;
    return word_op(Op::kAdd, first,
                   step == 1 ? last_iteration_ : word_op(Op::kMultiply, last_iteration_, graph_.word(step)));
  }

  void check_on_entry(const Indexes& indexes) {
    Node* length = widen(indexes.length);
    Node* are_inside = graph_.boolean(true);
    for (const bool in_last : {false, true}) {
      Node* base = value_of(indexes.base, in_last);
      // Where the direction is known, each end can be out of bounds only on its own side.
      const int64_t step = step_of(indexes.base);
      if (step == 0 || (step > 0) != in_last)
        are_inside = bool_op(Op::kAnd, are_inside,
                             compare(Condition::kLessEqual, graph_.word(0), plus(base, indexes.lowest)));
      if (step == 0 || (step > 0) == in_last)
        are_inside =
            bool_op(Op::kAnd, are_inside, compare(Condition::kLess, plus(base, indexes.highest), length));
    }
    guard(bool_op(Op::kOr, compare(Condition::kLess, last_iteration_, graph_.word(0)), are_inside));

    // What lies between these indexes, below them, or one past the highest cannot overflow.
    for (Block* block : loop_.blocks) {
      if (!body_->dominates(block)) continue;
      for (Node* node : block->nodes) {
        if (!node->is(Op::kCheckedAdd) && !node->is(Op::kCheckedSubtract)) continue;
        if (const Sum sum = as_sum(node); sum.base == indexes.base && sum.offset <= indexes.highest + 1)
          make_unchecked(node);
      }
    }
  }

  Graph& graph_;
  Loop& loop_;
  Block* entry_;
  const Block* body_ = nullptr;
  // The loop's test compares this, whose base is the counter, with the limit.
  Sum tested_{};
  Node* limit_ = nullptr;
  int64_t step_ = 0;
  Ending ending_ = Ending::kAtLimit;
  // The counter's last value, if its step is one.
  Node* farthest_ = nullptr;
  Node* last_iteration_ = nullptr;
  std::vector<Indexes> indexes_;
};

}  // namespace

void predicate_loops(Graph& graph) {
  for (Loop& loop : graph.loops) {
    if (!loop.blocks.empty()) Predication(graph, loop).run();
    // This is the last pass that moves a guard out of a loop.
    loop.entry_checkpoint = nullptr;
  }
}

}  // namespace tercel::ir
