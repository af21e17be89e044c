#pragma once

// What the methods of Array share. Most have two paths: one that works on the elements of a plain array
// directly, and the standard's steps for every other object.

#include <algorithm>

#include "engine/builtins/common/builtin.h"
#include "engine/object/sparse_walk.h"

namespace tercel {

// The methods of Array.prototype that change their receiver, but for `sort`.
std::span<const Method> array_mutating_methods();
// The methods of Array.prototype that search or copy their receiver, or make text of it.
std::span<const Method> array_reading_methods();
// `sort` and `toSorted`.
std::span<const Method> array_sorting_methods();

// ToObject on the receiver of a method of Array.prototype.
Result<Object*> array_receiver_slowly(Realm& realm, CallArgs args);
inline Result<Object*> array_receiver(Realm& realm, CallArgs args) {
  if (args.receiver().is_object()) [[likely]]
    return args.receiver().as_object();
  return array_receiver_slowly(realm, args);
}

// ECMA-262, LengthOfArrayLike
inline Result<int64_t> length_of(Realm& realm, Object* object) {
  if (const Array* array = object->try_as<Array>()) [[likely]]
    return array->length;
  return length_of_array_like(realm, object);
}

// The array, if it is plain and still has `length`, the length that a method read before it converted its
// arguments. Otherwise null.
inline Array* if_plain_with_length(Object* object, int64_t length) {
  Array* array = Array::if_plain(object);
  return array && array->length == length ? array : nullptr;
}

// The same, if its elements also reach to that length. In kValue mode some of them may be holes.
inline Array* if_filled(Object* object, int64_t length) {
  Array* array = if_plain_with_length(object, length);
  return array && array->elements->used == length ? array : nullptr;
}

// Whether this is an array of this realm with no named property but `length`, while the builtins' species
// and @@isConcatSpreadable are as they were made.
inline bool has_default_species(Realm& realm, const Object* object) {
  return Array::has_bare_shape(realm, object) && realm.is_pristine(Protocol::kArraySpecies);
}

// ECMA-262, ArraySpeciesCreate
Result<Object*> array_species_create(Realm& realm, Object* original, int64_t length);
// ECMA-262, FlattenIntoArray, for one item. Returns the next free index of `target`.
Result<int64_t> flatten_item(Realm& realm, Object* target, int64_t index, Value item, double depth);

// The standard's operations on one index. Each polls, so the loops that use them need not.
Result<Value> get_index(Realm& realm, Object* object, int64_t index);
// HasProperty and then Get: the hole if there is no such property.
Result<Value> get_index_if_present(Realm& realm, Object* object, int64_t index);
Result<void> set_index(Realm& realm, Object* object, int64_t index, Value value);
// Set, or DeletePropertyOrThrow for the hole.
Result<void> set_or_delete_index(Realm& realm, Object* object, int64_t index, Value value);
// CreateDataPropertyOrThrow
Result<void> define_index(Realm& realm, Object* object, int64_t index, Value value);
Result<void> set_length(Realm& realm, Object* object, int64_t length);
// Deletes the indexes from `first` towards `stop`, which is left out, in steps of 1 or -1.
Result<void> delete_indexes(Realm& realm, Object* object, int64_t first, int64_t stop, int step);
// Defines the items of `source` in [begin, end) on `target`, from `index` on, and keeps the holes.
Result<void> define_range(Realm& realm, Object* target, int64_t index, Object* source, int64_t begin,
                          int64_t end);
// Throws TypeError past 2^53 - 1.
Result<void> check_safe_length(Realm& realm, int64_t length);

// For a loop towards `stop` that has just been at `index`: how many of its next indexes it may skip, because
// they are certainly holes.
inline int64_t holes_after(Object* object, int64_t index, int64_t stop, int step = 1) {
  return count_absent(object, index + step, step, (stop - index) * step - 1);
}

// The narrowest mode that is at least `mode` and holds all of `values`.
inline ElementMode widen_for(ElementMode mode, Values values) {
  for (const Value value : values) mode = std::max(mode, mode_for(value));
  return mode;
}

// An empty array with room for exactly `capacity` elements, which is at most Elements::kMaxCapacity.
Result<Array*> create_dense_array(Realm& realm, ElementMode mode, uint32_t capacity);
// A new array of the elements and holes of a plain array in [begin, end).
Result<Array*> copy_elements(Realm& realm, const Array* source, uint32_t begin, uint32_t end);
// Reverses the used elements in place.
void reverse_elements(const Array* array);

// Which elements `splice` and `toSpliced` take out.
struct SpliceRange {
  int64_t start;
  int64_t count;
};
Result<SpliceRange> to_splice_range(Realm& realm, CallArgs args, int64_t length);

}  // namespace tercel
