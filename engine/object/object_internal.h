#pragma once

// What the files that implement Object share.

#include "engine/object/array.h"
#include "engine/object/shape.h"

namespace tercel {

// Gives a function its `length`, `name` and `prototype`.
void materialize_function(Object* function);

// The object's shape, once it lists all the properties that there are.
inline Shape* complete_shape(Object* object) {
  if (object->shape()->flags & Shape::kLazyFunction) [[unlikely]]
    materialize_function(object);
  return object->shape();
}

// Makes the object boxed, with a dictionary shape.
Shape* make_dictionary(Object* object);
// Moves dense elements into the dictionary.
Result<void> make_sparse(Object* object);
// Moves writable dense elements to a smaller cell with room for `length` and a little more, if memory allows.
void shrink_elements(Object* object, uint32_t length);
// Deletes a writable dense element that is present. Those that are left may become sparse.
Result<void> delete_dense_element(Object* object, uint32_t index);
// Adds a property that is absent. A key that is an index needs kSparse mode.
void add_property(Object* object, PropertyKey key, Value value, Attributes attributes);
// Removes one that is present. The others may move.
void remove_property(Object* object, PropertyKey key);
// Makes sure that the out-of-line array reaches this offset.
void reserve_spilled(Object* object, uint32_t offset);
// Stops treating a property of a watched object as a constant, so that writes to it can be cached.
void make_volatile(Object* object, PropertyKey key);
// Called before an object gains an element.
void note_new_element(Object* object);

// The shape of a new array with this prototype.
Shape* array_shape(Object* prototype);
// ECMA-262, ArraySetLength
Result<bool> define_array_length(Realm& realm, Array* array, const PropertyDescriptor& descriptor);

constexpr Attributes dense_attributes(ElementMode mode) {
  if (mode == ElementMode::kFrozen) return kEnumerable;
  return mode == ElementMode::kSealed ? kEnumerable | kWritable : kDefaultAttributes;
}

}  // namespace tercel
