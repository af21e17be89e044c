// Lookups call a helper. An iterator steps in place, and calls one only at a gap or when its table has been
// replaced.

#include "ir/builder/collections.h"

#include "engine/builtins/collections/collection_iterator.h"
#include "engine/builtins/collections/keyed_collection.h"
#include "ir/builder/creation.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {
namespace {

using Offsets = CollectionOffsets;

// Helpers write all of these, and say nothing of it.
constexpr MemoryAccess kTable = field::changing(Offsets::kTable);
constexpr MemoryAccess kIteratorCollection = field::changing(Offsets::kIteratorCollection);
constexpr MemoryAccess kIteratorTable = field::changing(Offsets::kIteratorTable);
constexpr MemoryAccess kIteratorPosition = field::changing(Offsets::kIteratorPosition);
constexpr MemoryAccess kKey = field::changing(offsetof(HashTable::Entry, key), Width::kWord);
constexpr MemoryAccess kValue = field::changing(offsetof(HashTable::Entry, value), Width::kWord);

Node* is_present(Builder& b, Node* reference) {
  return compare(b, Condition::kNotEqual, reference, cell(b, nullptr));
}

Node* collection_size(Builder& b, Node* collection) {
  Node* table = load_cell(b, collection, kTable);
  return choose(
      b, is_present(b, table),
      [&] { return load_int32(b, table, field::changing(Offsets::kLive), nullptr, kLengthRange); },
      [&] { return b.graph.int32(0); });
}

Node* entry_at(Builder& b, Node* table, Node* position, Node* entry_size) {
  Node* start =
      compute(b, Op::kAdd, b.graph.word(reinterpret_cast<uintptr_t>(heap_base) + sizeof(HashTable)),
              compute(b, Op::kShiftLeft, reinterpret(b, table, Rep::kWord), b.graph.word(kCellShift)));
  return compute(b, Op::kAdd, start, compute(b, Op::kMultiply, convert(b, position, Rep::kWord), entry_size));
}

// As CollectionIterator::next, for entries of this size. Without one, the table says.
Node* next_entry(Builder& b, Node* iterator, std::optional<size_t> entry_size, std::vector<Path>& ended) {
  std::vector<Path> unusual;
  std::vector<Path> found;
  const auto require = [&](Node* condition) {
    unusual.push_back(b.flow.split(condition, Likelihood::kLikely));
  };
  Node* table = load_cell(b, iterator, kIteratorTable);
  require(is_present(b, table));
  require(equals(b, load_int32(b, table, field::changing(Offsets::kIsRetired, Width::kUint8)), 0));
  Node* position = load_int32(b, iterator, kIteratorPosition, nullptr, kLengthRange);
  Path at_end = b.flow.split(
      compare(b, Condition::kBelow, position, load_int32(b, table, field::changing(Offsets::kUsed))),
      Likelihood::kLikely);
  Node* entry = entry_at(
      b, table, position,
      entry_size ? b.graph.word(*entry_size)
                 : convert(b, load_int32(b, table, field::changing(offsetof(Cell, mode), Width::kUint8)),
                           Rep::kWord));
  require(invert(b, has_type(b, load(b, entry, kKey, Rep::kValue, kAnyType), kHoleType)));
  store(b, iterator, kIteratorPosition, compute(b, Op::kAdd, position, b.graph.int32(1)));
  found.push_back(b.flow.leave(entry));

  b.flow.resume(std::move(at_end));
  for (const MemoryAccess reference : {kIteratorCollection, kIteratorTable})
    store(b, iterator, reference, b.graph.int32(0));
  ended.push_back(b.flow.leave());

  b.flow.merge(std::move(unusual));
  entry = emit(b, {.op = Op::kCallHelper,
                   .rep = Rep::kWord,
                   .inputs = {box(b, iterator)},
                   .detail = callee_of(step_collection_iterator)});
  b.checkpoints.note_effect();
  ended.push_back(b.flow.split(compare(b, Condition::kNotEqual, entry, b.graph.word(0))));
  found.push_back(b.flow.leave(entry));
  return b.flow.merge(std::move(found));
}

}  // namespace

Node* collection_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  using enum KnownBuiltin;
  Node* collection = check(b, info.receiver, kObjectType);
  check_kind(b, collection,
             which == kSetHas || which == kSetAdd || which == kSetSize ? CellKind::kSet : CellKind::kMap);
  if (which == kMapSize || which == kSetSize) return collection_size(b, collection);
  Inputs arguments = {box(b, collection)};
  for (size_t i = 0; i < info_of(which).arity; ++i) arguments.push_back(box(b, info.arguments[i]));
  switch (which) {
    case kMapGet: return call_helper(b, map_lookup, Rep::kValue, kScriptType, arguments);
    case kMapHas: return equals(b, call_helper(b, map_contains, Rep::kInt32, kInt32Type, arguments), 1);
    case kSetHas: return equals(b, call_helper(b, set_contains, Rep::kInt32, kInt32Type, arguments), 1);
    default:
      if (which == kSetAdd) arguments.push_back(box(b, undefined(b)));
      b.checkpoints.current();
      guard(b, equals(b, call_helper(b, put_in_collection, Rep::kInt32, kInt32Type, arguments), 1),
            Reason::kHelperFailed);
      b.checkpoints.note_effect();
      return collection;
  }
}

Node* open_collection(Builder& b, Node* collection, Object* model) {
  const IterationKind iteration =
      model->kind() == CellKind::kMap ? IterationKind::kEntries : IterationKind::kValues;
  const Shape* shape =
      create_collection_iterator(b.cursor.realm(), static_cast<Collection*>(model), iteration)->shape();
  Node* table = load_cell(b, collection, kTable);
  const auto attach = [&] {
    // It only makes the table keep more when it is replaced.
    b.checkpoints.without_effects(
        [&] { store(b, table, field::changing(Offsets::kHasCursors, Width::kUint8), b.graph.int32(1)); });
    return load_int32(b, table, field::changing(Offsets::kFirstLive));
  };
  Node* position = choose(b, is_present(b, table), attach, [&] { return b.graph.int32(0); });
  VirtualObject contents = blank_object(b, shape, shape->inline_end, 0);
  contents.set({offsetof(BuiltinIterator, iteration), Width::kUint8, Place::kImmutable},
               b.graph.int32(static_cast<int>(iteration)));
  contents.set(kIteratorCollection, collection);
  contents.set(kIteratorTable, table);
  contents.set(kIteratorPosition, position);
  // A step mixes its own stores with those of a helper, so the iterator has to be real.
  return b.virtuals.allocate(b.virtuals.create(std::move(contents)));
}

std::pair<Node*, Node*> step_collection(Builder& b, Node* iterator, bool has_values,
                                        std::vector<Path>& ended) {
  Node* entry = next_entry(b, iterator,
                           has_values ? sizeof(HashTable::Entry) : offsetof(HashTable::Entry, value), ended);
  Node* key = load(b, entry, kKey, Rep::kValue, kScriptType);
  return {key, has_values ? load(b, entry, kValue, Rep::kValue, kScriptType) : key};
}

Node* next_key(Builder& b, Node* iterator) {
  std::vector<Path> paths;
  Node* key = load(b, next_entry(b, iterator, std::nullopt, paths), kKey, Rep::kValue, kScriptType);
  for (Path& ended : paths) ended.carry(iterator);
  paths.push_back(b.flow.leave(key));
  return b.flow.merge(std::move(paths));
}

Node* current_value(Builder& b, Node* iterator) {
  Node* position = compute(b, Op::kSubtract, load_int32(b, iterator, kIteratorPosition), b.graph.int32(1));
  return load(
      b,
      entry_at(b, load_cell(b, iterator, kIteratorTable), position, b.graph.word(sizeof(HashTable::Entry))),
      kValue, Rep::kValue, kScriptType);
}

}  // namespace tercel::ir
