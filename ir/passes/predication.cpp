// A counted loop has a counter that rises by a constant, and goes on while it is below an invariant limit. An
// index that is the counter plus an invariant is in bounds throughout if its first and last values are.

#include <algorithm>
#include <optional>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

// A loop of at most this many steps, with no call, ends soon enough to need no poll. It can then vectorize.
constexpr int64_t kMaxUnpolledSteps = 1 << 24;

class Predication {
 public:
  Predication(Graph& graph, Loop& loop) : graph_(graph), loop_(loop), entry_(loop.header->predecessors[0]) {}

  void run() {
    if (!find_counter()) return;
    const Block* back_edge = loop_.header->predecessors[1];
    if (step_->inputs[1]->int32() == 1 && is_strict_ && body_->dominates(step_->block)) make_unchecked(step_);
    if (!loop_.entry_checkpoint || step_->inputs[1]->int32() != 1 || !has_one_exit()) return;

    bool has_predicate = false;
    for (Block* block : loop_.blocks) {
      if (!body_->dominates(block) || !block->dominates(back_edge)) continue;
      for (Node* node : block->nodes) has_predicate |= predicate(*node);
    }
    if (has_predicate && loop_.is_innermost && only_polls()) {
      require(
          compare(Condition::kLess, word_op(Op::kSubtract, last(), first()), graph_.word(kMaxUnpolledSteps)));
      std::erase(loop_.header->nodes, loop_.poll);
      graph_.has_vectorizable_loop = true;
    }
  }

 private:
  bool find_counter() {
    // The test may follow blocks that only guard.
    const Block* block = loop_.header;
    while (block->successors.size() == 1 && block->successors[0]->loop == &loop_ &&
           block->successors[0] != loop_.header)
      block = block->successors[0];
    const Node* branch = block->nodes.back();
    if (!branch->is(Op::kBranch) || !block->successors[0]->is_in(loop_) || block->successors[1]->is_in(loop_))
      return false;
    const Node* test = branch->inputs[0];
    if (!test->is(Op::kCompare) || test->inputs[0]->rep != Rep::kInt32) return false;
    is_strict_ = test->condition() == Condition::kLess;
    if (!is_strict_ && test->condition() != Condition::kLessEqual) return false;
    body_ = block->successors[0];
    counter_ = test->inputs[0];
    limit_ = test->inputs[1];
    if (!counter_->is(Op::kPhi) || counter_->block != loop_.header || !is_invariant(limit_, loop_))
      return false;
    step_ = counter_->inputs[1];
    return step_->is(Op::kCheckedAdd) && step_->inputs[0] == counter_ && step_->inputs[1]->is_constant();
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

  static void make_unchecked(Node* node) {
    node->op = node->is(Op::kCheckedAdd) ? Op::kAdd : Op::kSubtract;
    node->never_wraps = true;
    node->detail = {};
    node->checkpoint = nullptr;
  }

  Node* emit(Node node) {
    Node* folded = fold(graph_, node);
    return folded ? folded : append(entry_, graph_.add(std::move(node)));
  }
  Node* widen(Node* node) {
    return node->rep == Rep::kWord ? node : emit({.op = Op::kConvert, .rep = Rep::kWord, .inputs = {node}});
  }
  Node* word_op(Op op, Node* left, Node* right) {
    return emit({.op = op, .rep = Rep::kWord, .inputs = {left, right}});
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
  Node* first() { return widen(counter_->inputs[0]); }
  Node* last() { return word_op(Op::kSubtract, widen(limit_), graph_.word(is_strict_)); }

  void require(Node* condition) {
    Node* is_empty = compare(Condition::kLess, last(), first());
    emit({.op = Op::kGuard,
          .inputs = {bool_op(Op::kOr, is_empty, condition)},
          .checkpoint = loop_.entry_checkpoint,
          .guard = loop_.hoisted_guard});
  }

  // What an index adds to the counter, if it is of that form.
  std::optional<Node*> offset_of(Node* index) {
    if (index == counter_) return graph_.word(0);
    const bool adds = index->is(Op::kCheckedAdd) || (index->is(Op::kAdd) && index->never_wraps);
    const bool subtracts =
        index->is(Op::kCheckedSubtract) || (index->is(Op::kSubtract) && index->never_wraps);
    if (!adds && !subtracts) return std::nullopt;
    const int side = adds && index->inputs[1] == counter_ ? 1 : 0;
    Node* other = index->inputs[1 - side];
    if (index->inputs[side] != counter_ || !is_invariant(other, loop_)) return std::nullopt;
    return adds ? widen(other) : word_op(Op::kSubtract, graph_.word(0), widen(other));
  }

  bool predicate(Node& guard) {
    if (!guard.is(Op::kGuard)) return false;
    const Node* test = guard.inputs[0];
    if (!test->is(Op::kCompare) || test->condition() != Condition::kBelow ||
        test->inputs[0]->rep != Rep::kInt32)
      return false;
    Node* index = test->inputs[0];
    Node* length = test->inputs[1];
    const std::optional<Node*> offset = is_invariant(length, loop_) ? offset_of(index) : std::nullopt;
    if (!offset) return false;
    require(bool_op(Op::kAnd,
                    compare(Condition::kLessEqual, graph_.word(0), word_op(Op::kAdd, first(), *offset)),
                    compare(Condition::kLess, word_op(Op::kAdd, last(), *offset), widen(length))));
    if (index->has(kExits) && body_->dominates(index->block)) make_unchecked(index);
    make_anchor(guard);
    return true;
  }

  Graph& graph_;
  Loop& loop_;
  Block* entry_;
  const Block* body_ = nullptr;
  Node* counter_ = nullptr;
  Node* step_ = nullptr;
  Node* limit_ = nullptr;
  bool is_strict_ = false;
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
