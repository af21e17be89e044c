// Builds the iterator opcodes, which for a plain array only count.

#include "ir/builder/iteration.h"

#include "engine/builtins/collections/collection_iterator.h"
#include "engine/vm/operations/iteration.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/collections.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/steps.h"
#include "ir/builder/walk.h"

namespace tercel::ir {

namespace {

// The end of an array gets its own copy of this many instructions, which reach the test for the hole.
constexpr int kMaxCopiedInstructions = 3;

template <class T>
Object* make_if_installed(Realm& realm, Intrinsic id) {
  Object* prototype = realm.intrinsic_if_made(id);
  return prototype ? Object::create_as<T>(prototype) : nullptr;
}

// An object of this kind as a builtin would make it, if for-of can open it without a call.
Object* model_of(Realm& realm, CellKind kind) {
  switch (kind) {
    case CellKind::kMap: return make_if_installed<MapObject>(realm, Intrinsic::kMapPrototype);
    case CellKind::kSet: return make_if_installed<SetObject>(realm, Intrinsic::kSetPrototype);
    case CellKind::kMapIterator:
      return make_if_installed<MapIterator>(realm, Intrinsic::kMapIteratorPrototype);
    case CellKind::kSetIterator:
      return make_if_installed<SetIterator>(realm, Intrinsic::kSetIteratorPrototype);
    case CellKind::kArrayIterator:
      return make_if_installed<ArrayIterator>(realm, Intrinsic::kArrayIteratorPrototype);
    default: return nullptr;
  }
}

// Null, with nothing emitted, unless Symbol.iterator is still the builtin for this kind.
Node* open_builtin(Builder& b, CellKind kind) {
  // The call would tell a pure function's observers that it makes an object.
  Object* model = b.cursor.body().is_pure ? nullptr : model_of(b.cursor.realm(), kind);
  Node* method =
      model ? read_inherited_constant(b, model->shape(), names().symbol_iterator.as_name()) : nullptr;
  const auto* native = method ? constant_as<NativeFunction>(method) : nullptr;
  const KnownBuiltin wanted = kind == CellKind::kMap   ? KnownBuiltin::kMapEntries
                              : kind == CellKind::kSet ? KnownBuiltin::kSetValues
                                                       : KnownBuiltin::kIteratorSelf;
  if (!native || native->known != wanted || &*native->realm != &b.cursor.realm()) return nullptr;
  Node* object = check(b, b.registers.input(0), kObjectType);
  guard_shape(b, object, model->shape());
  return wanted == KnownBuiltin::kIteratorSelf ? object : open_collection(b, object, model);
}

}  // namespace

Node* visit_iterator_open(Builder& b) {
  const IterableFeedback seen = b.cursor.instruction().payload_as<IterableFeedback>();
  if (exit_if_unreached(b, !seen.saw_array && !seen.saw_iterator)) return nullptr;
  if (Node* iterator = !seen.saw_array && b.cursor.speculates() ? open_builtin(b, seen.kind) : nullptr)
    return iterator;
  if (!seen.saw_array || seen.saw_iterator || !b.cursor.speculates() || !b.assume(Protocol::kArrayIteration))
    return generic(b);
  const Realm& realm = b.cursor.realm();
  const Shape* match = b.cursor.instruction().types_seen & kSawMatch
                           ? realm.common_shape(CommonShape::kRegExpResult)
                           : nullptr;
  if (match && b.cursor.failures() > 0) return generic(b);
  guard_shape(b, check(b, b.registers.input(0), kObjectType),
              match ? match : realm.common_shape(CommonShape::kArray));
  return constant(b, Value::hole());
}

Node* visit_iterator_cursor(Builder& b) {
  Node* iterator = b.registers.input(0);
  if (iterator->type == kHoleType) return b.graph.int32(0);
  Node* next = read_by_shape(b, iterator, names().next.as_name());
  return next ? next : generic(b);
}

Node* visit_iterator_step(Builder& b, const StepFeedback& feedback) {
  if (exit_if_unreached(b, feedback.seen == 0)) return nullptr;
  if (!b.cursor.speculates()) return generic(b);
  Node* hole = constant(b, Value::hole());
  const uint32_t seen_in_arrays = feedback.seen & ~ElementFeedback::kOther;
  Node* has_no_iterator = has_type(b, b.registers.input(1), kHoleType);
  if (!has_no_iterator->is_constant() && seen_in_arrays == feedback.seen) {
    check_constant(b, b.registers.input(1), Value::hole(), Reason::kType);
    has_no_iterator = b.graph.boolean(true);
  } else if (seen_in_arrays == 0 && (b.registers.input(1)->type & kObjectType)) {
    check(b, b.registers.input(1), kObjectType);
    has_no_iterator = b.graph.boolean(false);
  }
  std::vector<Path> ends;
  std::vector<Path> items;
  Path has_iterator = b.flow.split(has_no_iterator);
  if (b.flow.is_reachable()) items.push_back(b.flow.leave(step_by_index(b, seen_in_arrays, ends)));
  b.flow.resume(std::move(has_iterator));
  if (b.flow.is_reachable()) items.push_back(b.flow.leave(step_with_iterator(b, feedback, ends)));

  // Merging the item with the hole would box it, so the two go on apart if the block soon ends.
  b.flow.merge(std::move(ends));
  const Body& body = b.cursor.body();
  Instruction* const step = body.instruction;
  int remaining = 0;
  for (const Instruction* next = step->next(); next != body.block_end; next = next->next()) {
    remaining += next->info().effects & ~kTierOnly ? kMaxCopiedInstructions + 1 : 1;
  }
  if (b.flow.is_reachable() && remaining <= kMaxCopiedInstructions) {
    const RegisterSet* const live = body.live;
    b.registers.set_output(hole);
    walk_rest_of_block(b, step->next(), live + 1);
    b.cursor.move_to(step, live);
  }
  items.push_back(b.flow.leave(hole));
  return b.flow.merge(std::move(items));
}

Node* visit_iterator_advance(Builder& b) {
  Node* cursor = b.registers.input(0);
  if (!(cursor->type & kNumberType)) return cursor;
  if (!b.cursor.speculates()) return generic(b);
  if (cursor->rep != Rep::kInt32) guard(b, invert(b, has_type(b, cursor, kDoubleType)), Reason::kOverflow);
  return choose(
      b, has_type(b, cursor, kInt32Type),
      [&] {
        return int32_arithmetic(b, Op::kAdd, unbox(b, cursor, kInt32Type, anchor(b)), b.graph.int32(1));
      },
      [&] { return cursor; });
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
  Node* bits = reinterpret(b, box(b, b.registers.input(0)), Rep::kWord);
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
