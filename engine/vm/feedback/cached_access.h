#pragma once

// The accesses that caches and tables answer without throwing, collecting or running code, so that they need
// no published frame. Each gives the hole, or false, for all that takes more.

#include "engine/object/typed_array.h"
#include "engine/vm/feedback/caches.h"
#include "engine/vm/feedback/element_feedback.h"

namespace tercel {

// An object that is used as a table. Its keys would fill the megamorphic cache, and be read once.
inline bool is_table(const Object* object) {
  return (object->shape()->flags & (Shape::kDictionary | Shape::kWatched)) == Shape::kDictionary;
}

// In the `types_seen` of a keyed access: it has met a table, so a probe of that cache would only cost.
constexpr uint8_t kSawTable = kSawString;

// The interned form of a string or a symbol if it is known, or 0. No cache holds one that is an array index.
inline uint32_t known_name(Value key) {
  return key.is_string() || key.is_symbol() ? key.as<Name>()->atom.index() : 0;
}

// The shape that caches know an object or a string by, or 0.
[[gnu::always_inline]] inline uint32_t cache_shape(const Realm& realm, Value base) {
  if (base.is_object()) return base.as_object()->word;
  return base.is_string() ? Ref<Shape>(realm.common_shape(CommonShape::kString)).index() : 0;
}

// `shape` and `name` are not 0.
[[gnu::always_inline]] inline const CacheEntry* find_read(const PropertyCache& cache, uint32_t shape,
                                                          uint32_t name) {
  if (cache.state == CacheState::kMegamorphic) return runtime().megamorphic->find_read(shape, name);
  return cache.name.index() == name ? find_entry(cache, shape) : nullptr;
}

[[gnu::always_inline]] inline Value read_by_name(const Realm& realm, const PropertyCache& cache, Value base,
                                                 uint32_t name) {
  const uint32_t shape = cache_shape(realm, base);
  const CacheEntry* entry = shape != 0 ? find_read(cache, shape, name) : nullptr;
  return entry ? read_cached(*entry, base) : Value::hole();
}

// What the megamorphic cache knows of an object's property.
[[gnu::always_inline]] inline Value read_megamorphically(Object* object, uint32_t name) {
  const CacheEntry* entry = runtime().megamorphic->find_read(object->word, name);
  return entry ? read_cached(*entry, object) : Value::hole();
}

// Whether the key names a property of the object itself, as a boolean. A loop over the object's keys has
// usually taught the megamorphic cache this one.
Value has_own_if_known(Value base, Value key);

// That cache describes writes. One that adds a property does as a definition would, and so does one that
// overwrites it if it has the default attributes.
[[gnu::always_inline]] inline bool define_megamorphically(Object* object, uint32_t name, Value value) {
  const CacheEntry* entry = runtime().megamorphic->find_write(object->word, name);
  return entry &&
         (entry->action == CacheAction::kAdd ||
          (object->shape()->has_only_plain_data && !object->shape()->is_dictionary())) &&
         write_cached(*entry, object, value);
}
// ECMA-262, CreateDataPropertyOrThrow, for a public name. Unlike the rest here it may do anything, and it
// teaches that cache.
Result<void> define_data_property(Realm& realm, Object* object, PropertyKey key, Value value);

[[gnu::always_inline]] inline bool write_by_name(const PropertyCache& cache, AccessKind access, Value base,
                                                 uint32_t name, Value value) {
  if (!base.is_object()) return false;
  Object* object = base.as_object();
  const CacheEntry* entry = nullptr;
  if (cache.state != CacheState::kMegamorphic) {
    if (cache.name.index() == name) entry = find_entry(cache, object->word);
  } else if (access == AccessKind::kWrite) {
    entry = runtime().megamorphic->find_write(object->word, name);
  } else {
    return define_megamorphically(object, name, value);
  }
  return entry && write_cached(*entry, object, value);
}

// The object, if it is a typed array of numbers that has this element.
inline TypedArray* with_typed_element(Object* object, uint32_t index) {
  if (!is_typed(object->element_mode()) || is_in(object->element_mode(), kBigIntModes)) return nullptr;
  auto* array = static_cast<TypedArray*>(object);
  return index < array->fixed_length && !array->buffer->is_detached ? array : nullptr;
}

// Whether an element that its dense elements lack is nowhere on its chain either, as for `{}`.
inline bool inherits_no_elements(const Object* object) {
  const Object* prototype = object->shape()->prototype;
  return object->kind() == CellKind::kObject && is_writable_or_none(object->element_mode()) &&
         (!prototype || (prototype->kind() == CellKind::kImmutablePrototype &&
                         runtime().holds(Invariant::kNoInheritedElements)));
}

// Whether reading this index of a string gives undefined: it is past the end, and no prototype has it.
bool is_past_string(Realm& realm, Value base, PropertyKey index);

// The slot of a table's own data property that has all of these attributes, or null. `name` is not 0.
Slot* find_in_table(Value base, uint32_t name, Attributes wanted);

// A table's own or inherited data. Most of its keys are new, so no cache learns them.
Value read_table(Object* table, PropertyKey key);
// Reads a property that is absent or holds data, and teaches the megamorphic cache. No object changes its
// shape.
Value read_plain_data(Realm& realm, Value base, uint32_t name);
// The same for any key. This one may collect, to intern a string.
Value read_plain_data_by_key(Realm& realm, Value base, Value key);

// Fills in Shape::non_ancestors, for an object with no exotic one on its chain.
void learn_ancestors(Shape* shape);

// Whether `prototype` is on the object's chain, as a boolean.
inline Value inherits_from(const Object* object, uint32_t prototype) {
  Shape* shape = object->shape();
  const bool is_stable = runtime().holds(Invariant::kStableAncestors);
  if (is_stable && (shape->non_ancestors & Shape::ancestor_bit(prototype))) return Value::boolean(false);
  while (!(object->flags & Object::kExoticNames)) {
    const uint32_t link = object->shape()->prototype.index();
    if (link == 0 && is_stable && shape->non_ancestors == 0) learn_ancestors(shape);
    if (link == 0 || link == prototype) return Value::boolean(link != 0);
    object = cell_at<Object>(link);
  }
  return Value::hole();
}

}  // namespace tercel
