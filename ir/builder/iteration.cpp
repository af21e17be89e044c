// Builds the iterator opcodes, which for a plain array only count.

#include "ir/builder/iteration.h"

#include "engine/vm/operations/iteration.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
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

Node* visit_scripted_test(Builder& b) {
  Node* cursor = b.registers.input(0);
  const auto is_function = [&] {
    return equals(b, load_int32(b, unbox(b, cursor, kObjectType, anchor(b)), field::kKind),
                  static_cast<int>(CellKind::kFunction));
  };
  return choose(b, has_type(b, cursor, kObjectType), is_function, [&] { return b.graph.boolean(false); });
}

void visit_check_iterator_result(Builder& b) {
  b.cursor.speculates() ? check(b, b.registers.input(0), kObjectType) : generic(b);
}

Node* visit_for_in_key(Builder& b) {
  if (!b.cursor.speculates()) return generic(b);
  // A List has its length in its tag, unless it is very long.
  Node* bits = emit(b, {.op = Op::kReinterpret, .rep = Rep::kWord, .inputs = {box(b, b.registers.input(0))}});
  Node* tag = convert(b, compute(b, Op::kShiftRightUnsigned, bits, b.graph.word(32)), Rep::kInt32);
  Node* count = compute(b, Op::kSubtract, tag, b.graph.int32(static_cast<int32_t>(kListTag)));
  Node* is_short =
      guard(b, compare(b, Condition::kBelowEqual, count, b.graph.int32(List::kMaxLength)), Reason::kOverflow);
  Node* items =
      emit(b, {.op = Op::kConvert, .rep = Rep::kRef, .type = kCellType, .inputs = {bits}, .token = is_short});
  Node* index = to_int32(b, b.registers.input(1));
  const auto read = [&](Node* in_bounds) {
    return load(b, items, {ValueArray::kDataOffset, Width::kInt32, Place::kImmutable}, Rep::kRef, kStringType,
                in_bounds, compute(b, Op::kAdd, index, index));
  };
  return within(b, index, count, true, read, [&] { return constant(b, Value::hole()); });
}

Node* visit_still_there_test(Builder& b) {
  Node* base = b.registers.input(0);
  const auto has_same_keys = [&] {
    Node* shape = load_cell(b, unbox(b, base, kObjectType, anchor(b)), field::kShape);
    Node* listed = load(b, shape, {offsetof(Shape, enumerable_keys), Width::kWord, Place::kVolatile},
                        Rep::kValue, kAnyType);
    return compare(b, Condition::kEqual, listed, box(b, b.registers.input(2)));
  };
  const auto yes = [&] { return b.graph.boolean(true); };
  return choose(
      b, has_type(b, base, kObjectType),
      [&] { return choose(b, has_same_keys(), yes, [&] { return truthiness(b, generic(b)); }); }, yes);
}

}  // namespace tercel::ir
