// Steps arrays and the builtin iterators in place. An entry is a virtual array, so `[key, value]` costs
// nothing when it is only taken apart. An iterator is written after the last guard, since an exit does the
// step again.

#include "ir/builder/steps.h"

#include "ir/builder/collections.h"
#include "ir/builder/coroutines.h"
#include "ir/builder/creation.h"
#include "ir/builder/elements.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {
namespace {

Node* step_generically(Builder& b, std::vector<Path>& ended) {
  Node* item = generic(b);
  ended.push_back(b.flow.split(invert(b, has_type(b, item, kHoleType)), Likelihood::kLikely));
  return as_present(b, item);
}

Node* item_for(Builder& b, IterationKind iteration, Node* key, Node* value) {
  if (iteration == IterationKind::kEntries) return create_array_of(b, {key, value});
  return iteration == IterationKind::kKeys ? key : value;
}

Node* step_string(Builder& b, Node* iterator, std::vector<Path>& ended) {
  constexpr MemoryAccess kPosition = field::changing(offsetof(StringIterator, position), Width::kInt32);

  Node* string = load(b, iterator, {offsetof(StringIterator, string), Width::kInt32, Place::kImmutable},
                      Rep::kRef, kStringType, anchor(b));
  Node* position = load_int32(b, iterator, kPosition, nullptr, kLengthRange);
  ended.push_back(b.flow.split(compare(b, Condition::kBelow, position, load_int32(b, string, field::kSize)),
                               Likelihood::kLikely));
  Node* code = character_code(b, string, position, anchor(b));
  const auto one_unit = [&] {
    Node* item = string_from_code(b, code);
    store(b, iterator, kPosition, compute(b, Op::kAdd, position, b.graph.int32(1)));
    return item;
  };
  const auto whole_code_point = [&] {
    Node* item = generic(b);
    return unbox(b, item, kStringType, anchor(b));
  };
  return choose(b, is_surrogate(b, code), whole_code_point, one_unit, Likelihood::kUnlikely);
}

// Sources are all arrays or all typed arrays.
Node* step_array(Builder& b, uint32_t modes, IterationKind iteration, Node* iterator,
                 std::vector<Path>& ended) {
  constexpr MemoryAccess kSource = field::changing(offsetof(ArrayIterator, array), Width::kInt32);
  constexpr MemoryAccess kIndex = field::changing(offsetof(ArrayIterator, next_index), Width::kWord);
  b.checkpoints.current();
  Node* source = load(b, iterator, kSource, Rep::kRef, kObjectType | kNullType);
  ended.push_back(b.flow.split(has_type(b, source, kObjectType), Likelihood::kLikely));
  source = unbox(b, source, kObjectType, anchor(b));
  Node* wide_index = load(b, iterator, kIndex, Rep::kWord, 0);
  guard(b, compare(b, Condition::kBelow, wide_index, b.graph.word(INT32_MAX)), Reason::kOverflow);
  Node* index = convert(b, wide_index, Rep::kInt32);
  Node* value = dispatch_mode(b, source, modes, [&](ElementMode mode, Node* token) -> Node* {
    Node* length = is_dense(mode) ? array_length(b, source, check_kind(b, source, CellKind::kArray))
                                  : typed_length(b, source, token);
    Path past_end = b.flow.split(compare(b, Condition::kBelow, index, length), Likelihood::kLikely);
    b.flow.swap(past_end);
    emit(b, {.op = Op::kStore, .inputs = {b.graph.int32(0), iterator}, .access = kSource});
    b.checkpoints.note_effect();
    ended.push_back(b.flow.leave());
    b.flow.resume(std::move(past_end));
    if (iteration == IterationKind::kKeys) return index;
    return is_dense(mode) ? as_present(b, read_dense(b, source, mode, index, false, token))
                          : read_typed_element(b, source, mode, index, anchor(b));
  });
  emit(b, {.op = Op::kStore,
           .inputs = {compute(b, Op::kAdd, wide_index, b.graph.word(1)), iterator},
           .access = kIndex});
  b.checkpoints.note_effect();
  return item_for(b, iteration, index, value);
}

// The `next` that belongs to the iterators that the feedback names, if their step is built here.
Object* own_next(Realm& realm, const StepFeedback& feedback) {
  constexpr int kMaxModes = 3;
  const uint32_t modes = feedback.seen_in_sources;
  switch (feedback.iterator_kind) {
    case CellKind::kArrayIterator: {
      const bool are_alike = modes != 0 && (!(modes & ~kDenseModes) || !(modes & ~kInlineTypedModes));
      return are_alike && std::popcount(modes) <= kMaxModes
                 ? realm.intrinsic_if_made(Intrinsic::kArrayIteratorNext)
                 : nullptr;
    }
    case CellKind::kStringIterator: return realm.intrinsic_if_made(Intrinsic::kStringIteratorNext);
    case CellKind::kMapIterator: return realm.intrinsic_if_made(Intrinsic::kMapIteratorNext);
    case CellKind::kSetIterator: return realm.intrinsic_if_made(Intrinsic::kSetIteratorNext);
    default: return nullptr;
  }
}

Node* iteration_of(Builder& b, Node* iterator, Node* token) {
  return load_int32(b, iterator, {offsetof(BuiltinIterator, iteration), Width::kUint8, Place::kImmutable},
                    token);
}

Node* check_iterator(Builder& b, Node* value, CellKind kind, std::optional<IterationKind> iteration) {
  Node* iterator = check(b, value, kObjectType);
  Node* token = check_kind(b, iterator, kind);
  if (iteration)
    guard(b, equals(b, iteration_of(b, iterator, token), static_cast<int>(*iteration)), Reason::kObjectKind);
  // An iterator that the builder knows to be something else has no such fields.
  return emit(b, {.op = Op::kRefine,
                  .rep = Rep::kRef,
                  .type = kObjectType,
                  .inputs = {iterator},
                  .detail = Proof{static_cast<uint32_t>(kind)},
                  .token = anchor(b)});
}

// The item of a Map's or a Set's iterator, whichever kind it gives.
Node* any_item(Builder& b, Node* iteration, Node* key, Node* value) {
  return choose(
      b, equals(b, iteration, static_cast<int>(IterationKind::kEntries)),
      [&] { return create_array_of(b, {key, value}); },
      [&] {
        return select(b, equals(b, iteration, static_cast<int>(IterationKind::kKeys)), box(b, key),
                      box(b, value));
      });
}

}  // namespace

Node* step_by_index(Builder& b, uint32_t seen, std::vector<Path>& ended) {
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  const uint32_t modes = seen & ~ElementFeedback::kOutOfBounds;
  if (modes == 0 || (modes & ~kDenseModes) || (may_miss && !b.assume(Invariant::kNoInheritedElements)))
    return step_generically(b, ended);
  // It was an array when the loop began, and no object changes its kind.
  Node* token = anchor(b);
  Node* array = check(b, b.registers.input(0), kObjectType);
  Node* index = to_int32(b, b.registers.input(2));
  if (const KnownShape* known = b.shapes.find(array)) {
    token = known->token;
  } else if (b.registers.input(1)->type == kHoleType && b.cursor.failures() == 0) {
    token = guard_shape(b, array, b.cursor.realm().common_shape(CommonShape::kArray));
  }
  Node* length = array_length(b, array, token);
  ended.push_back(b.flow.split(compare(b, Condition::kLess, index, length), Likelihood::kLikely));
  if (!b.flow.is_reachable()) return nullptr;
  return as_present(b, dispatch_mode(b, array, modes, [&](ElementMode mode, Node* is_mode) {
                      return read_dense(b, array, mode, index, may_miss, is_mode);
                    }));
}

Node* step_with_iterator(Builder& b, const StepFeedback& feedback, std::vector<Path>& ended) {
  if (feedback.iterator_kind == CellKind::kGenerator && feedback.generator) {
    const auto otherwise = [&] { return step_generically(b, ended); };
    if (Node* item = step_generator(b, *feedback.generator, ended, otherwise)) return item;
  }
  Object* next = own_next(b.cursor.realm(), feedback);
  if (!next) return step_generically(b, ended);
  check_constant(b, b.registers.input(2), next, Reason::kCallee);
  Node* iterator = check_iterator(b, b.registers.input(1), feedback.iterator_kind, feedback.iteration);
  if (feedback.iterator_kind == CellKind::kArrayIterator)
    return step_array(b, feedback.seen_in_sources, feedback.iteration, iterator, ended);
  if (feedback.iterator_kind == CellKind::kStringIterator) return step_string(b, iterator, ended);
  const auto [key, value] =
      step_collection(b, iterator, feedback.iterator_kind == CellKind::kMapIterator, ended);
  return item_for(b, feedback.iteration, key, value);
}

// A call has no feedback on its receiver, so there is one guess: an array is dense, and gives its values.
Node* call_builtin_next(Builder& b, const NativeFunction& next, Node* receiver) {
  Realm& realm = b.cursor.realm();
  Shape* shape = realm.common_shape(CommonShape::kIteratorResult);
  const bool is_array = &next == realm.intrinsic_if_made(Intrinsic::kArrayIteratorNext);
  const bool is_map = &next == realm.intrinsic_if_made(Intrinsic::kMapIteratorNext);
  if ((!is_array && !is_map && &next != realm.intrinsic_if_made(Intrinsic::kSetIteratorNext)) || !shape ||
      b.cursor.failures() > 0)
    return nullptr;
  std::vector<Path> ended;
  Node* item = nullptr;
  if (is_array) {
    item = step_array(b, kWritableDenseModes, IterationKind::kValues,
                      check_iterator(b, receiver, CellKind::kArrayIterator, IterationKind::kValues), ended);
  } else {
    Node* iterator =
        check_iterator(b, receiver, is_map ? CellKind::kMapIterator : CellKind::kSetIterator, std::nullopt);
    const auto [key, value] = step_collection(b, iterator, is_map, ended);
    item = any_item(b, iteration_of(b, iterator, nullptr), key, value);
  }
  Node* hole = constant(b, Value::hole());
  for (Path& path : ended) path.carry(hole);
  ended.push_back(b.flow.leave(item));
  item = b.flow.merge(std::move(ended));
  Node* is_done = has_type(b, item, kHoleType);
  Node* value = as_present(b, select(b, is_done, box(b, undefined(b)), box(b, item)));
  VirtualObject result = blank_object(b, shape, shape->inline_end, 0);
  for (const auto [key, content] : {std::pair(names().value, value), {names().done, is_done}}) {
    const Property property = shape->find(key).value_or(Property{});
    result.set(field::named(key.as_name(), property.storage, property.offset), content);
  }
  return b.virtuals.create(std::move(result));
}

}  // namespace tercel::ir
