// Making objects, and keeping their named properties. object_methods.cpp has the standard's view of them.

#include <algorithm>

#include "engine/object/lasting_names.h"
#include "engine/object/layout.h"
#include "engine/object/object_internal.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

constexpr uint32_t kDefaultInlineSlots = 4;
constexpr uint32_t kMinSpilledSlots = 3;

bool notify_watchers(Object* object, PropertyKey key, Reason what) {
  return object->shape()->is_watched() && !key.is_index() &&
         object_runtime().watches->fire(Fact::property(object, key), what);
}

Slot& boxed_slot(const Object* object, Property property) {
  return *(property.storage == Storage::kInline ? object->at<Slot>(property.offset)
                                                : object->spilled->at<Slot>(property.offset));
}

Binding* binding_of(const Object* object, Property property) {
  return boxed_slot(object, property).as<Binding>();
}

// The dictionary of an object whose existing property is about to move or change its attributes.
Shape* dictionary_for_edit(Object* object) {
  Shape* shape = make_dictionary(object);
  if (shape->flags & Shape::kCached) object->set_shape(shape = shape->to_dictionary());
  shape->enumerable_keys.set(shape, {});
  return shape;
}

bool can_share_edit(const Shape* shape) {
  return !shape->is_dictionary() && shape->edit_count < Shape::kMaxSharedEdits;
}

void add_to_dictionary(Object* object, PropertyKey key, Value value, Attributes attributes) {
  Shape* shape = make_dictionary(object);
  notify_watchers(object, key, Reason::kAdded);
  const bool is_binding = (shape->flags & Shape::kGlobal) && !key.is_index() && !(attributes & kAccessor);
  if (is_binding) value = Value::cell(Binding::create(key, value, !(attributes & kWritable)));

  Property property{shape->free_spilled, Storage::kSpilled, attributes};
  if (property.offset != 0) {
    shape->free_spilled = boxed_slot(object, property).as_int32();
  } else {
    property = shape->take_slot(attributes);
    if (property.storage == Storage::kSpilled) reserve_spilled(object, property.offset);
  }
  object->initialize(property, value);
  if (is_binding) property.storage = Storage::kBinding;
  shape->set_table(shape->table->add(key, property));
  shape->enumerable_keys.set(shape, {});
  ++shape->property_count;
  if (attributes & kAccessor) shape->flags |= Shape::kHasAccessors;
}

// Closes the gaps that deletions have left in a dictionary's out-of-line array. No cache has seen the shape.
void compact_spilled(Object* object) {
  Shape* shape = object->shape();
  ValueArray* compact = ValueArray::create(2 * shape->property_count + kMinSpilledSlots);
  uint32_t count = 0;
  for (PropertyTable::Entry& entry : shape->table->entries()) {
    if (entry.state == PropertyTable::Entry::State::kDeleted || entry.property.storage != Storage::kSpilled)
      continue;
    compact->set(count, object->load(entry.property));
    entry.property.offset = ValueArray::kDataOffset + count++ * sizeof(Value);
  }
  object->spilled.set(object, compact);
  shape->spilled_count = count;
  shape->free_spilled = 0;
}

void redefine_in_dictionary(Object* object, PropertyKey key, Value value, Attributes attributes) {
  Shape* shape = dictionary_for_edit(object);
  notify_watchers(object, key, Reason::kRedefined);
  Property& property = shape->table->find(key)->property;
  if (attributes & kAccessor) shape->flags |= Shape::kHasAccessors;
  if (property.storage == Storage::kBinding) {
    Binding* binding = binding_of(object, property);
    if (attributes & kAccessor) {
      binding->retire();
      property.storage = Storage::kSpilled;
    } else {
      binding->set_read_only(!(attributes & kWritable));
    }
  } else if ((shape->flags & Shape::kGlobal) && !key.is_index() && !(attributes & kAccessor)) {
    object->initialize(property, Value::cell(Binding::create(key, value, !(attributes & kWritable))));
    property.storage = Storage::kBinding;
  }
  property.attributes = attributes;
  object->initialize(property, value);
}

}  // namespace

Accessor* Accessor::create(Value getter, Value setter) {
  auto* accessor = Heap::current().make<Accessor>();
  accessor->getter.set(accessor, getter);
  accessor->setter.set(accessor, setter);
  return accessor;
}

Shape* Object::root_shape(Object* prototype, CellKind kind, uint32_t header_size, uint32_t inline_slots) {
  if (kind == CellKind::kArray) return array_shape(prototype);
  return Shape::root(prototype, kind, header_size, header_size + inline_slots * sizeof(Value));
}

Object* Object::create(Shape* shape) {
  auto* object = Heap::current().make<Object>(shape->inline_end);
  object->set_shape(shape);
  if (shape->is_packed()) object->flags = kPacked;
  if (shape->spilled_count > 0) object->spilled.set(object, ValueArray::create(shape->spilled_count));
  return object;
}

Object* Object::create(Object* prototype) {
  return create(root_shape(prototype, kKind, sizeof(Object), kDefaultInlineSlots));
}

Object* Object::create(Realm& realm) {
  if (Shape* shape = realm.common_shape(CommonShape::kObject)) return create(shape);
  Object* object = create(realm.intrinsic(Intrinsic::kObjectPrototype));
  realm.set_common_shape(CommonShape::kObject, object->shape());
  return object;
}

Object* Object::prototype() const { return shape()->prototype; }

void Object::trace(Marker& marker) const {
  // An object has no shape for the moment in which it is made.
  if (word == 0) return;
  if (!marker.is_marked(word)) marker.mark_index(word);
  const Shape* own = shape();
  if (flags & kPacked) {
    for (uint64_t bits = own->reference_fields; bits != 0; bits &= bits - 1) {
      marker.mark_index(*at<uint32_t>(sizeof(Cell) + 4 * __builtin_ctzll(bits)));
    }
    for (uint64_t bits = own->value_fields; bits != 0; bits &= bits - 1) {
      marker.mark(*at<Value>(sizeof(Cell) + 4 * __builtin_ctzll(bits)));
    }
    return;
  }
  marker.mark(spilled);
  flags& kMayHaveWindow ? marker.mark(elements->owner()) : marker.mark(elements);
  for (uint32_t offset = own->inline_begin; offset < own->inline_next; offset += sizeof(Value))
    marker.mark(*at<Value>(offset));
}

std::optional<Property> Object::find_own(PropertyKey key) {
  if (shape()->flags & Shape::kLazyFunction) [[unlikely]] {
    if (key != names().length && key != names().name && key != names().prototype) return std::nullopt;
    materialize_function(this);
  }
  return shape()->find(key);
}

Value Object::load(Property property) const {
  switch (property.storage) {
    case Storage::kInline:
    case Storage::kSpilled: return boxed_slot(this, property).get();
    case Storage::kInt32: return Value::int32(*at<int32_t>(property.offset));
    case Storage::kDouble: return Value::raw_double(*at<double>(property.offset));
    case Storage::kObjectRef:
    case Storage::kStringRef: {
      const uint32_t index = *at<uint32_t>(property.offset);
      return index ? Value::tagged(property.storage == Storage::kObjectRef ? kObjectTag : kStringTag, index)
                   : Value::null();
    }
    case Storage::kArrayLength: return Value::integer(*at<uint32_t>(property.offset));
    case Storage::kBinding: return binding_of(this, property)->read();
  }
  TERCEL_UNREACHABLE();
}

void Object::initialize(Property property, Value value) {
  switch (property.storage) {
    case Storage::kInline: return at<Slot>(property.offset)->set(this, value);
    case Storage::kSpilled:
      // An object that was made with a shape of several properties has no array yet.
      if (!spilled)
        reserve_spilled(this, ValueArray::kDataOffset + (shape()->spilled_count - 1) * sizeof(Value));
      return spilled->at<Slot>(property.offset)->set(&*spilled, value);
    case Storage::kInt32:
      *at<int32_t>(property.offset) = value.is_int32() ? value.as_int32() : value.as_double();
      return;
    case Storage::kDouble: *at<double>(property.offset) = value.as_number(); return;
    case Storage::kObjectRef:
    case Storage::kStringRef: *at<uint32_t>(property.offset) = value.cell_index_or_zero(); return barrier();
    case Storage::kArrayLength: *at<uint32_t>(property.offset) = value.as_number(); return;
    case Storage::kBinding: return binding_of(this, property)->write(value);
  }
}

void Object::store(PropertyKey key, Property property, Value value) {
  if (!shape()->is_watched()) lasting::note_change(this, key, Reason::kOverwritten);
  if (flags & kPacked) {
    if (!fits_storage(property.storage, value)) {
      Layout::make_room(this, key, value);
      property = shape()->properties()->find(key)->property;
    }
  } else if (shape()->is_watched() && !property.is_volatile && is_boxed(property.storage) &&
             load(property) != value) {
    if (notify_watchers(this, key, Reason::kOverwritten)) make_volatile(this, key);
  }
  initialize(property, value);
}

void make_volatile(Object* object, PropertyKey key) {
  notify_watchers(object, key, Reason::kOverwritten);
  object->shape()->table->find(key)->property.is_volatile = true;
}

void reserve_spilled(Object* object, uint32_t offset) {
  const uint32_t needed = (offset - ValueArray::kDataOffset) / sizeof(Value) + 1;
  const Values old = object->spilled ? object->spilled->values() : Values();
  if (needed <= old.size()) return;
  object->spilled.set(
      object, ValueArray::create(old, std::max<size_t>({needed, kMinSpilledSlots, old.size() * 2 + 1})));
}

Shape* make_dictionary(Object* object) {
  if (complete_shape(object)->is_dictionary()) return object->shape();
  if (object->flags & Object::kPacked) Layout::unpack(object);
  object->set_shape(object->shape()->to_dictionary());
  return object->shape();
}

void Object::make_watched() {
  if (shape()->is_watched()) return;
  dictionary_for_edit(this)->flags |= Shape::kWatched;
  // Array.prototype must not grow without note_new_element hearing of it.
  flags &= ~kPlainArray;
}

void add_property(Object* object, PropertyKey key, Value value, Attributes attributes) {
  if (complete_shape(object)->is_dictionary() || key.is_index() ||
      object->shape()->property_count >= Shape::kMaxSharedProperties) {
    return add_to_dictionary(object, key, value, attributes);
  }
  Property planned{};
  if (object->flags & Object::kPacked) {
    if (attributes & kAccessor) {
      Layout::unpack(object);
    } else {
      planned = Layout::place(object, key, value).value_or(planned);
    }
  }
  planned.attributes = attributes;
  const Shape* shape = object->shape()->add(key, planned);
  if (shape->property.storage == Storage::kSpilled) reserve_spilled(object, shape->property.offset);
  object->set_shape(shape);
  object->initialize(shape->property, value);
}

void remove_property(Object* object, PropertyKey key) {
  if (!object->shape()->is_watched()) lasting::note_change(object, key, Reason::kDeleted);
  if (can_share_edit(object->shape())) {
    const Property property = object->shape()->find(key).value_or(Property{});
    object->set_shape(object->shape()->remove(key));
    const bool is_reference =
        property.storage == Storage::kObjectRef || property.storage == Storage::kStringRef;
    return object->initialize(property, is_reference ? Value::null() : Value::int32(0));
  }
  Shape* shape = dictionary_for_edit(object);
  notify_watchers(object, key, Reason::kDeleted);
  PropertyTable::Entry* entry = shape->table->find(key);
  const Property property = entry->property;
  shape->table->remove(entry);
  --shape->property_count;
  if (property.storage == Storage::kBinding) binding_of(object, property)->retire();
  static_cast<Value&>(boxed_slot(object, property)) = Value::int32(shape->free_spilled);
  if (property.storage != Storage::kInline) shape->free_spilled = property.offset;
  // Listing the keys would otherwise cost as much as when the table was full.
  if (shape->table->entries().size() > 4 * shape->property_count + 32) {
    shape->set_table(shape->table->copy(2 * shape->property_count));
  }
  // Caches and layouts hold offsets into watched objects and functions without regard to their shapes.
  if (shape->spilled_count > 4 * shape->property_count + 32 && !shape->is_watched() && !object->is_callable())
    compact_spilled(object);
}

void Object::put(PropertyKey key, Value value, Attributes attributes) {
  const std::optional<Property> existing = find_own(key);
  if (!existing) return add_property(this, key, value, attributes);
  if (existing->attributes == attributes) return store(key, *existing, value);
  if (!shape()->is_watched()) lasting::note_change(this, key, Reason::kRedefined);
  if (existing->storage == Storage::kArrayLength) flags &= ~kPlainArray;
  if ((flags & kPacked) && (attributes & kAccessor)) Layout::unpack(this);
  if (!can_share_edit(shape())) return redefine_in_dictionary(this, key, value, attributes);
  set_shape(shape()->change(key, attributes));
  store(key, shape()->property, value);
}

void Object::put_accessor(PropertyKey key, Value getter, Value setter, Attributes attributes) {
  put(key, Value::cell(Accessor::create(getter, setter)), (attributes & ~kWritable) | kAccessor);
}

Value Object::peek(PropertyKey key) {
  for (Object* holder = this; holder && !holder->is_exotic_for(key); holder = holder->prototype()) {
    if (key.is_index() && !holder->dense_element(key.as_index()).is_hole())
      return holder->dense_element(key.as_index());
    if (const std::optional<Property> property = holder->find_own(key)) {
      return property->is_accessor() ? Value::hole() : holder->load(*property);
    }
  }
  return Value::hole();
}

}  // namespace tercel
