// Builds the iterator opcodes, which for a plain array only count.

#include "ir/builder/iteration.h"

#include "engine/vm/operations/iteration.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/walk.h"

namespace tercel::ir {

namespace {

// The end of an array gets its own copy of this many instructions, which reach the test for the hole.
constexpr int kMaxCopiedInstructions = 3;

}  // namespace

Node* visit_iterator_open(Builder& b) {
  const IterableFeedback seen = b.cursor.instruction().payload_as<IterableFeedback>();
  if (exit_if_unreached(b, !seen.saw_array && !seen.saw_iterator)) return nullptr;
  if (!seen.saw_array || seen.saw_iterator || !b.cursor.speculates() || !b.assume(Protocol::kArrayIteration))
    return generic(b);
  guard_shape(b, check(b, b.registers.input(0), kObjectType),
              b.cursor.realm().common_shape(CommonShape::kArray));
  return constant(b, Value::hole());
}

Node* visit_iterator_step(Builder& b, const ElementFeedback& feedback) {
  if (exit_if_unreached(b, feedback.seen == 0)) return nullptr;
  const bool is_array = b.registers.input(1)->type == kHoleType;
  const uint32_t seen = is_array ? feedback.seen & ~ElementFeedback::kOther : feedback.seen;
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  const uint32_t modes = seen & ~ElementFeedback::kOutOfBounds;
  if (modes == 0 || (modes & ~kDenseModes) || !b.cursor.speculates() ||
      (may_miss && !b.assume(Invariant::kNoInheritedElements)))
    return generic(b);

  Node* hole = check_constant(b, b.registers.input(1), Value::hole(), Reason::kType);
  Node* token = is_array ? nullptr : anchor(b);
  Node* array = check(b, b.registers.input(0), kObjectType);
  Node* index = to_int32(b, b.registers.input(2));
  Node* length = array_length(
      b, array, token ? token : guard_shape(b, array, b.cursor.realm().common_shape(CommonShape::kArray)));
  Path ended = b.flow.split(compare(b, Condition::kLess, index, length), Likelihood::kLikely);

  // Merging the item with the hole would box it, so the two go on apart if the block soon ends.
  const Body& body = b.cursor.body();
  Instruction* const step = body.instruction;
  int remaining = 0;
  for (const Instruction* next = step->next(); next != body.block_end; next = next->next()) {
    remaining += next->info().effects & ~kTierOnly ? kMaxCopiedInstructions + 1 : 1;
  }
  if (ended.is_reachable() && remaining <= kMaxCopiedInstructions) {
    const RegisterSet* const live = body.live;
    b.flow.swap(ended);
    b.registers.set_output(hole);
    walk_rest_of_block(b, step->next(), live + 1);
    b.flow.swap(ended);
    b.cursor.move_to(step, live);
  }
  ended.carry(hole);
  std::vector<Path> paths;
  if (b.flow.is_reachable()) {
    Node* item = dispatch_mode(b, array, modes, [&](ElementMode mode, Node* is_mode) {
      return read_dense(b, array, mode, index, may_miss, is_mode);
    });
    // The read has ruled out the hole, and saying so decides the test that follows.
    if (item->rep == Rep::kValue && (item->type & kHoleType))
      item = emit(
          b,
          {.op = Op::kRefine, .rep = Rep::kValue, .type = kScriptType, .inputs = {item}, .token = anchor(b)});
    paths.push_back(b.flow.leave(item));
  }
  paths.push_back(std::move(ended));
  return b.flow.merge(std::move(paths));
}

Node* visit_iterator_advance(Builder& b) {
  Node* cursor = b.registers.input(0);
  if (cursor->rep == Rep::kInt32 && b.cursor.speculates())
    return int32_arithmetic(b, Op::kAdd, cursor, b.graph.int32(1));
  return choose(b, has_type(b, cursor, kNumberType), [&] { return generic(b); }, [&] { return cursor; });
}

void visit_iterator_close(Builder& b) {
  if (b.registers.input(1)->type != kHoleType || !b.assume(Protocol::kArrayIteration)) generic(b);
}

}  // namespace tercel::ir
