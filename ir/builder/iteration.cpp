#include "engine/vm/iteration.h"

#include "ir/builder/builder.h"

namespace tercel::ir {

namespace {

// The end of an array gets its own copy of this many instructions, which reach the test for the hole.
constexpr int kMaxCopiedInstructions = 3;

}  // namespace

Node* Builder::visit_iterator_open() {
  const uint8_t seen = scope_->instruction->seen;
  if (exit_if_unreached(seen == 0)) return nullptr;
  if (seen != kSawArray || !speculates() || !assume(Protocol::kArrayIteration)) return generic();
  guard_shape(check(input(0), kObjectType), realm().common_shape(CommonShape::kArray));
  return constant(Value::hole());
}

Node* Builder::visit_iterator_step(const ElementFeedback& feedback) {
  if (exit_if_unreached(feedback.seen == 0)) return nullptr;
  constexpr uint32_t kDense =
      (2U << static_cast<int>(ElementMode::kFrozen)) - (1U << static_cast<int>(ElementMode::kInt32));
  const bool is_array = input(1)->type == kHoleType;
  const uint32_t seen = is_array ? feedback.seen & ~ElementFeedback::kOther : feedback.seen;
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  const uint32_t modes = seen & ~ElementFeedback::kOutOfBounds;
  if (modes == 0 || (modes & ~kDense) || !speculates() ||
      (may_miss && !assume(Invariant::kNoInheritedElements)))
    return generic();

  Node* hole = check_constant(input(1), Value::hole(), Reason::kType);
  Node* token = is_array ? nullptr : anchor();
  Node* array = check(input(0), kObjectType);
  Node* index = to_int32(input(2));
  Node* length =
      array_length(array, token ? token : guard_shape(array, realm().common_shape(CommonShape::kArray)));
  Path ended = split(compare(Condition::kLess, index, length), Likelihood::kLikely);

  // Merging the item with the hole would box it, so the two go on apart if the block soon ends.
  Scope& scope = *scope_;
  Instruction* const step = scope.instruction;
  int remaining = 0;
  for (const Instruction* next = step->next(); next != scope.block_end; next = next->next()) {
    remaining += next->info().effects & ~kTierOnly ? kMaxCopiedInstructions + 1 : 1;
  }
  if (ended.block && remaining <= kMaxCopiedInstructions) {
    const RegisterSet* const live = scope.live;
    std::swap(path_, ended);
    set_output(hole);
    walk_rest_of_block(step->next(), live + 1);
    path_ = std::exchange(ended, {});
    scope.instruction = step;
    scope.site = nullptr;
    scope.live = live;
  }
  ended.result = hole;
  std::vector<Path> paths;
  if (path_.block) {
    Node* item = dispatch_mode(array, modes, [&](ElementMode mode, Node* is_mode) {
      return read_dense(array, mode, index, may_miss, is_mode);
    });
    // The read has ruled out the hole, and saying so decides the test that follows.
    if (item->rep == Rep::kValue && (item->type & kHoleType))
      item = emit(
          {.op = Op::kRefine, .rep = Rep::kValue, .type = kScriptType, .inputs = {item}, .token = anchor()});
    paths.push_back(leave(item));
  }
  paths.push_back(std::move(ended));
  return merge(std::move(paths));
}

Node* Builder::visit_iterator_advance() {
  Node* cursor = input(0);
  if (cursor->rep == Rep::kInt32 && speculates()) return int32_arithmetic(Op::kAdd, cursor, graph_.int32(1));
  return choose(has_type(cursor, kNumberType), [&] { return generic(); }, [&] { return cursor; });
}

void Builder::visit_iterator_close() {
  if (input(1)->type != kHoleType || !assume(Protocol::kArrayIteration)) generic();
}

}  // namespace tercel::ir
