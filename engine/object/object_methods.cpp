// ECMA-262, the internal methods of ordinary objects and arrays, and the choice between those and exotic
// ones.

#include <algorithm>

#include "engine/object/layout.h"
#include "engine/object/object_internal.h"
#include "engine/object/realm.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

Result<Value> read(Realm& realm, const Object* holder, PropertyKey key, Property property, Value receiver) {
  const Value value = holder->load(property);
  if (!property.is_accessor()) return value;
  const Value getter = value.as<Accessor>()->getter.get();
  if (const auto* function = receiver.try_as<Function>()) {
    if (const Value answer = read_running_call(*function, key, getter); !answer.is_hole()) return answer;
  }
  return getter.is_undefined() ? getter : call(realm, getter, receiver);
}

bool is_past_fixed_length(Object* object, uint32_t index) {
  const auto* array = object->try_as<Array>();
  if (!array || index < array->length || (array->flags & Object::kPlainArray)) return false;
  return !object->find_own(names().length).value_or(Property{}).is_writable();
}

// What a property becomes when `wanted` is applied to `current`, which is complete.
PropertyDescriptor merge(PropertyDescriptor current, const PropertyDescriptor& wanted) {
  if (wanted.is_accessor() && !current.is_accessor())
    current = PropertyDescriptor::accessor({}, {}, current.attributes & ~kWritable);
  if (wanted.is_data() && !current.is_data()) current = PropertyDescriptor::data({}, current.attributes);
  if (!wanted.value.is_hole()) current.value = wanted.value;
  if (!wanted.getter.is_hole()) current.getter = wanted.getter;
  if (!wanted.setter.is_hole()) current.setter = wanted.setter;
  current.attributes = (current.attributes & ~wanted.present) | (wanted.attributes & wanted.present);
  return current;
}

// The end of OrdinarySet, once no setter or read-only property has been met.
Result<bool> set_on_receiver(Realm& realm, PropertyKey key, Value value, Value receiver) {
  if (!receiver.is_object()) return false;
  Object* object = receiver.as_object();
  PropertyDescriptor existing;
  if (!TRY(object->get_own_property(realm, key, existing)))
    return object->create_data_property(realm, key, value);
  if (existing.is_accessor() || !existing.is(kWritable)) return false;
  return object->define_own_property(realm, key, {.value = value});
}

Result<bool> call_setter(Realm& realm, Value setter, Value receiver, Value value) {
  if (setter.is_undefined()) return false;
  TRY(call(realm, setter, receiver, {value}));
  return true;
}

}  // namespace

bool is_compatible_descriptor(bool extensible, const PropertyDescriptor& wanted,
                              const PropertyDescriptor* current) {
  if (!current) return extensible;
  if (current->is(kConfigurable)) return true;
  if (wanted.has(kConfigurable) && wanted.is(kConfigurable)) return false;
  if (wanted.has(kEnumerable) && wanted.is(kEnumerable) != current->is(kEnumerable)) return false;
  const auto keeps = [](Value new_value, Value old_value) {
    return new_value.is_hole() || same_value(new_value, old_value);
  };
  if (current->is_accessor()) {
    return !wanted.is_data() && keeps(wanted.getter, current->getter) &&
           keeps(wanted.setter, current->setter);
  }
  if (wanted.is_accessor()) return false;
  return current->is(kWritable) ||
         (!(wanted.has(kWritable) && wanted.is(kWritable)) && keeps(wanted.value, current->value));
}

const ExoticMethods& Object::exotic_methods() const {
  return *static_cast<const ExoticMethods*>(Heap::current().kind_info(this).client_data);
}

bool Object::exotic_methods_cover(PropertyKey key) const {
  if (flags & kExoticNames) return !key.is_private();
  if (!key.is_string()) return key.is_index();
  const StringView text = key.as_string()->view();
  return !text.empty() &&
         ((text[0] >= '0' && text[0] <= '9') || text[0] == '-' || text == "Infinity" || text == "NaN");
}

Result<Object*> Object::get_prototype_of(Realm& realm) {
  if (is_exotic() && exotic_methods().get_prototype_of) return exotic_methods().get_prototype_of(realm, this);
  return prototype();
}

Result<bool> Object::set_prototype_of(Realm& realm, Object* prototype) {
  if (is_exotic() && exotic_methods().set_prototype_of)
    return exotic_methods().set_prototype_of(realm, this, prototype);
  return ordinary_set_prototype_of(prototype);
}

Result<bool> Object::is_extensible(Realm& realm) {
  if (is_exotic() && exotic_methods().is_extensible) return exotic_methods().is_extensible(realm, this);
  return ordinary_is_extensible();
}

Result<bool> Object::prevent_extensions(Realm& realm) {
  if (is_exotic() && exotic_methods().prevent_extensions)
    return exotic_methods().prevent_extensions(realm, this);
  ordinary_prevent_extensions();
  return true;
}

Result<bool> Object::get_own_property(Realm& realm, PropertyKey key, PropertyDescriptor& descriptor) {
  if (is_exotic_for(key) && exotic_methods().get_own_property)
    return exotic_methods().get_own_property(realm, this, key, descriptor);
  return ordinary_get_own_property(key, descriptor);
}

Result<bool> Object::define_own_property(Realm& realm, PropertyKey key,
                                         const PropertyDescriptor& descriptor) {
  if (is_exotic_for(key) && exotic_methods().define_own_property) {
    return exotic_methods().define_own_property(realm, this, key, descriptor);
  }
  return ordinary_define_own_property(realm, key, descriptor);
}

Result<bool> Object::has_property(Realm& realm, PropertyKey key) {
  if (is_exotic_for(key) && exotic_methods().has_property)
    return exotic_methods().has_property(realm, this, key);
  return ordinary_has_property(realm, key);
}

Result<Value> Object::get(Realm& realm, PropertyKey key, Value receiver) {
  if (is_exotic_for(key) && exotic_methods().get) return exotic_methods().get(realm, this, key, receiver);
  return ordinary_get(realm, key, receiver);
}

Result<bool> Object::set(Realm& realm, PropertyKey key, Value value, Value receiver) {
  if (is_exotic_for(key) && exotic_methods().set)
    return exotic_methods().set(realm, this, key, value, receiver);
  return ordinary_set(realm, key, value, receiver);
}

Result<bool> Object::delete_property(Realm& realm, PropertyKey key) {
  if (is_exotic_for(key) && exotic_methods().delete_property)
    return exotic_methods().delete_property(realm, this, key);
  return ordinary_delete_property(key);
}

Result<void> Object::own_keys(Realm& realm, ValueVector& keys) {
  // A list that doubles holds up to three times its items.
  if (is_dense(element_mode())) TRY(object_runtime().make_room_for(elements->used * sizeof(Value) * 3));
  if (is_exotic() && exotic_methods().own_keys) return exotic_methods().own_keys(realm, this, keys);
  ordinary_own_keys(keys);
  return object_runtime().poll();
}

bool Object::ordinary_set_prototype_of(Object* new_prototype) {
  if (new_prototype == prototype()) return true;
  if (!ordinary_is_extensible() || kind() == CellKind::kImmutablePrototype) return false;
  // Only a watched object can be on a chain already.
  if (new_prototype == this) return false;
  for (Object* link = shape()->is_watched() ? new_prototype : nullptr; link; link = link->prototype()) {
    if (link == this) return false;
  }
  if (flags & kPacked) Layout::unpack(this);
  if (shape()->is_watched()) {
    note_new_element(this);
    if (shape()->is_in_known_chain) object_runtime().break_invariant(Invariant::kStableAncestors);
    object_runtime().watches->fire_all(this, Reason::kChainChanged);
  }
  flags &= ~kPlainArray;
  set_shape(shape()->with_prototype(new_prototype));
  return true;
}

bool Object::ordinary_is_extensible() const { return shape()->is_extensible(); }

void Object::ordinary_prevent_extensions() {
  if (!ordinary_is_extensible()) return;
  flags &= ~kPlainArray;
  set_shape(complete_shape(this)->restrict(Shape::Step::kPreventExtensions));
}

bool Object::ordinary_get_own_property(PropertyKey key, PropertyDescriptor& descriptor) {
  if (key.is_index() && is_dense_or_none(element_mode())) {
    const Value value = dense_element(key.as_index());
    if (!value.is_hole()) descriptor = PropertyDescriptor::data(value, dense_attributes(element_mode()));
    return !value.is_hole();
  }
  const std::optional<Property> property = find_own(key);
  if (!property) return false;
  const Value value = load(*property);
  const Attributes attributes = property->attributes & kDefaultAttributes;
  descriptor = property->is_accessor()
                   ? PropertyDescriptor::accessor(value.as<Accessor>()->getter.get(),
                                                  value.as<Accessor>()->setter.get(), attributes)
                   : PropertyDescriptor::data(value, attributes);
  return true;
}

Result<bool> Object::ordinary_define_own_property(Realm& realm, PropertyKey key,
                                                  const PropertyDescriptor& descriptor) {
  auto* array = try_as<Array>();
  if (array && key == names().length) return define_array_length(realm, array, descriptor);
  if (key.is_index() && is_past_fixed_length(this, key.as_index())) return false;

  PropertyDescriptor current = PropertyDescriptor::data({}, kNoAttributes);
  const bool exists = ordinary_get_own_property(key, current);
  if (!is_compatible_descriptor(ordinary_is_extensible(), descriptor, exists ? &current : nullptr))
    return false;
  const PropertyDescriptor result = merge(current, descriptor);

  if (key.is_index()) {
    if (!result.is_accessor() && result.attributes == kDefaultAttributes) {
      TRY(put_element(key.as_index(), result.value));
      return true;
    }
    if (is_dense(element_mode()) && exists && !result.is_accessor() &&
        result.attributes == current.attributes) {
      elements->set(key.as_index(), result.value);
      return true;
    }
    note_new_element(this);
    TRY(make_sparse(this));
    if (array) array->length = std::max(array->length, key.as_index() + 1);
  }
  if (result.is_accessor()) {
    put_accessor(key, result.getter, result.setter, result.attributes);
  } else {
    put(key, result.value, result.attributes);
  }
  return true;
}

Result<bool> Object::ordinary_has_property(Realm& realm, PropertyKey key) {
  for (Object* holder = this; holder; holder = holder->prototype()) {
    if (holder != this && holder->is_exotic_for(key) && holder->exotic_methods().has_property) {
      TRY(object_runtime().check_native_stack());
      return holder->has_property(realm, key);
    }
    if (TRY(holder->has_own_property(realm, key))) return true;
  }
  return false;
}

Result<Value> Object::ordinary_get(Realm& realm, PropertyKey key, Value receiver) {
  for (Object* holder = this; holder; holder = holder->prototype()) {
    if (holder->is_exotic_for(key)) [[unlikely]] {
      if (holder != this && holder->exotic_methods().get) {
        TRY(object_runtime().check_native_stack());
        return holder->get(realm, key, receiver);
      }
      PropertyDescriptor descriptor;
      if (!TRY(holder->get_own_property(realm, key, descriptor))) continue;
      if (!descriptor.is_accessor()) return descriptor.value;
      return descriptor.getter.is_undefined() ? descriptor.getter : call(realm, descriptor.getter, receiver);
    }
    if (key.is_index() && holder->element_mode() != ElementMode::kSparse) {
      if (const Value value = holder->dense_element(key.as_index()); !value.is_hole()) return value;
    } else if (const std::optional<Property> property = holder->find_own(key)) {
      return read(realm, holder, key, *property, receiver);
    }
  }
  return Value::undefined();
}

Result<bool> Object::ordinary_set(Realm& realm, PropertyKey key, Value value, Value receiver) {
  const bool is_own = receiver == Value(this) && !is_exotic_for(key);
  for (Object* holder = this; holder; holder = holder->prototype()) {
    if (holder->is_exotic_for(key) || key.is_index()) {
      if (holder != this && holder->is_exotic_for(key) && holder->exotic_methods().set) {
        TRY(object_runtime().check_native_stack());
        return holder->set(realm, key, value, receiver);
      }
      if (holder->element_mode() == ElementMode::kNone) continue;
      PropertyDescriptor descriptor;
      if (!TRY(holder->get_own_property(realm, key, descriptor))) continue;
      if (descriptor.is_accessor()) return call_setter(realm, descriptor.setter, receiver, value);
      if (!descriptor.is(kWritable)) return false;
      return set_on_receiver(realm, key, value, receiver);
    }
    const std::optional<Property> property = holder->find_own(key);
    if (!property) continue;
    if (property->is_accessor())
      return call_setter(realm, holder->load(*property).as<Accessor>()->setter.get(), receiver, value);
    if (!property->is_writable()) return false;
    if (holder != this) break;
    if (!is_own || property->storage == Storage::kArrayLength)
      return set_on_receiver(realm, key, value, receiver);
    store(key, *property, value);
    return true;
  }
  if (!is_own) return set_on_receiver(realm, key, value, receiver);
  if (!ordinary_is_extensible()) return false;
  if (!key.is_index()) {
    add_property(this, key, value, kDefaultAttributes);
    return true;
  }
  if (is_past_fixed_length(this, key.as_index())) return false;
  TRY(put_element(key.as_index(), value));
  return true;
}

bool Object::ordinary_delete_property(PropertyKey key) {
  if (key.is_index() && is_dense_or_none(element_mode())) {
    const uint32_t index = key.as_index();
    if (dense_element(index).is_hole()) return true;
    if (!is_writable_dense(element_mode())) return false;
    // If memory has run out, this cannot throw, so the next poll reports it.
    return !delete_dense_element(this, index).threw();
  }
  const std::optional<Property> property = find_own(key);
  if (!property) return true;
  if (!(property->attributes & kConfigurable)) return false;
  remove_property(this, key);
  return true;
}

void Object::ordinary_own_keys(ValueVector& keys) {
  using State = PropertyTable::Entry::State;
  const std::span<const PropertyTable::Entry> entries = complete_shape(this)->properties()->entries();
  if (is_dense(element_mode())) {
    for (uint32_t i = 0; i < elements->used; ++i) {
      if (!elements->get(i).is_hole()) keys.push_back(PropertyKey::from_index(i).pack());
    }
  } else if (element_mode() != ElementMode::kNone) {
    std::vector<uint32_t> indexes;
    for (const auto& entry : entries) {
      if (entry.state == State::kIndex) indexes.push_back(entry.id);
    }
    std::sort(indexes.begin(), indexes.end());
    for (const uint32_t index : indexes) keys.push_back(PropertyKey::from_index(index).pack());
  }
  for (const bool symbols : {false, true}) {
    for (const auto& entry : entries) {
      if (entry.state != State::kName) continue;
      const PropertyKey key = entry.key();
      if (key.is_symbol() == symbols && !key.is_private()) keys.push_back(key.pack());
    }
  }
}

}  // namespace tercel
