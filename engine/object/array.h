#pragma once

// The Array exotic object.

#include "engine/object/object.h"
#include "engine/object/object_runtime.h"
#include "engine/object/realm.h"
#include "engine/object/shape.h"

namespace tercel {

// An Array. In a dense mode, `elements->used <= length`, and indexes between the two are holes.
class Array : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kArray;

  // An empty array with the realm's Array.prototype.
  static Array* create(Realm& realm);
  // ECMA-262, CreateArrayFromList
  static Array* create(Realm& realm, Values values);
  // ECMA-262, ArrayCreate. A null prototype means the realm's. Room for the elements is made if that is
  // modest.
  static Result<Array*> create_with_length(Realm& realm, uint64_t length, Object* prototype = nullptr,
                                           ElementMode mode = ElementMode::kInt32);

  // The array, if its elements are dense and writable, it may grow, and a hole reads as undefined because
  // no prototype has elements. Builtins may then work on `elements` and `length` directly. Otherwise null.
  static Array* if_plain(Value value);
  // The same for what only reads: the array may also be sealed or frozen.
  static Array* if_readable(Realm& realm, Value value);
  // Whether it is an array of this realm with no named property but `length`.
  static bool has_bare_shape(Realm& realm, const Object* object);

  // Appends to an array that no script has seen, or that if_plain accepts.
  [[gnu::always_inline]] Result<void> push(Value value) {
    if (is_writable_dense(element_mode()) && mode_for(value) <= element_mode()) {
      Elements* dense = &*elements;
      if (length == dense->used && length < dense->capacity()) [[likely]] {
        dense->set(length, value);
        dense->used = ++length;
        return {};
      }
    }
    return put_element(length, value);
  }

  // Makes room in such an array for so many more items. False if it ends in holes, or would be too long.
  Result<bool> reserve_more(ElementMode wanted, size_t count);
  // For such an array whose elements have no capacity.
  void add_first_element(Value value);
  // Appends the dense elements of `source` in [begin, end), to an array whose elements reach its length and
  // have the room and the mode for them.
  void append_elements(const Array* source, uint32_t begin, uint32_t end);

  // For an array that if_plain accepts: removes this many of its used elements from its start or, if
  // negative, adds zeros there, in constant time on average. False, with nothing changed, if the array is too
  // short to gain by it.
  Result<bool> move_start(int32_t count);

  // Sets a writable length, deleting elements. False if one that cannot be deleted stopped it.
  bool set_length(uint32_t new_length);

  // After an array with writable dense elements has got shorter: gives back storage that is mostly unused.
  // Its length must then halve before it moves again, so each removal costs a constant on average.
  void release_unused(uint32_t slack = Elements::kStackSlack) {
    if (elements->owner()->capacity() / 4 > uint64_t{length} + slack) [[unlikely]]
      shrink();
  }

  uint32_t length = 0;
  // The ArraySite that made this array and learns its mode, or null.
  Field<Cell> site;

  void trace(Marker& marker) const {
    // Only for a short array does the length tell the size of its elements well enough.
    constexpr uint32_t kMaxLeafLength = 64;
    if (element_mode() == ElementMode::kInt32 && length <= kMaxLeafLength && !(flags & kMayHaveWindow) &&
        marker.is_full())
      marker.mark_leaf(elements.index(), Elements::kDataOffset + length * sizeof(int32_t));
    Object::trace(marker);
    marker.mark(site);
  }

 private:
  void shrink();
};

inline Array* Array::if_plain(Value value) {
  if (!value.is_object()) return nullptr;
  Object* object = value.as_object();
  const bool is_plain = (object->flags & kPlainArray) && is_writable_dense(object->element_mode()) &&
                        object_runtime().holds(Invariant::kNoInheritedElements);
  return is_plain ? static_cast<Array*>(object) : nullptr;
}

inline bool Array::has_bare_shape(Realm& realm, const Object* object) {
  const Shape* own = object->shape();
  const Shape* bare = realm.common_shape(CommonShape::kArray);
  return own == bare || (bare && own->root_shape.get() == bare->root_shape.get() && own->property_count == 1);
}

inline Array* Array::if_readable(Realm& realm, Value value) {
  if (Array* plain = if_plain(value)) [[likely]]
    return plain;
  Array* array = value.try_as<Array>();
  const bool is_readable = array && is_dense(array->element_mode()) && has_bare_shape(realm, array) &&
                           object_runtime().holds(Invariant::kNoInheritedElements);
  return is_readable ? array : nullptr;
}

}  // namespace tercel
