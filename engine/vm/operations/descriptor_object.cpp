// Converts between property descriptors and the objects that scripts see.

#include "engine/vm/operations/descriptor_object.h"

#include <array>

#include "engine/object/shape.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

// HasProperty and then Get, in one walk where no script could tell. The hole if there is no such property.
Result<Value> get_if_present(Realm& realm, Object* object, PropertyKey key) {
  for (Object* holder = object; holder; holder = holder->prototype()) {
    if (holder->is_exotic())
      return TRY(object->has_property(realm, key)) ? object->get(realm, key) : Value::hole();
    if (const std::optional<Property> property = holder->find_own(key))
      return property->is_accessor() ? object->get(realm, key) : holder->load(*property);
  }
  return Value::hole();
}

Result<void> read_attribute(Realm& realm, Object* object, PropertyKey key, Attributes attribute,
                            PropertyDescriptor& descriptor) {
  const Value value = TRY(get_if_present(realm, object, key));
  if (!value.is_hole()) descriptor.set(attribute, to_boolean(value));
  return {};
}

Result<Value> read_function(Realm& realm, Object* object, PropertyKey key, const char* role) {
  const Value value = TRY(get_if_present(realm, object, key));
  if (value.is_hole() || value.is_undefined() || is_callable(value)) return value;
  return throw_type_error(realm, role + (" must be a function: " + describe(value)));
}

Value attribute_value(const PropertyDescriptor& descriptor, Attributes attribute) {
  return descriptor.has(attribute) ? Value::boolean(descriptor.is(attribute)) : Value::hole();
}

// The fields that a descriptor of one kind may have, in order; an absent one is the hole.
using Fields = std::array<std::pair<PropertyKey, Value>, 4>;

Object* create_from_fields(Realm& realm, CommonShape complete_shape, const Fields& fields) {
  bool is_complete = true;
  for (const auto& [key, value] : fields) is_complete &= !value.is_hole();

  if (Shape* shape = is_complete ? realm.common_shape(complete_shape) : nullptr) {
    Object* object = Object::create(shape);
    for (size_t i = fields.size(); i-- > 0; shape = shape->parent)
      object->initialize(shape->property, fields[i].second);
    return object;
  }
  Object* object = Object::create(realm);
  for (const auto& [key, value] : fields) {
    if (!value.is_hole()) object->put(key, value);
  }
  if (is_complete) realm.set_common_shape(complete_shape, object->shape());
  return object;
}

}  // namespace

Result<PropertyDescriptor> to_property_descriptor(Realm& realm, Value value) {
  if (!value.is_object())
    return throw_type_error(realm, "Property description must be an object: " + describe(value));
  Object* object = value.as_object();
  PropertyDescriptor descriptor;
  TRY(read_attribute(realm, object, names().enumerable, kEnumerable, descriptor));
  TRY(read_attribute(realm, object, names().configurable, kConfigurable, descriptor));
  descriptor.value = TRY(get_if_present(realm, object, names().value));
  TRY(read_attribute(realm, object, names().writable, kWritable, descriptor));
  descriptor.getter = TRY(read_function(realm, object, names().get, "Getter"));
  descriptor.setter = TRY(read_function(realm, object, names().set, "Setter"));
  if (descriptor.is_accessor() && descriptor.is_data()) {
    return throw_type_error(
        realm,
        "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute");
  }
  return descriptor;
}

Object* from_property_descriptor(Realm& realm, const PropertyDescriptor& descriptor) {
  const std::pair enumerable(names().enumerable, attribute_value(descriptor, kEnumerable));
  const std::pair configurable(names().configurable, attribute_value(descriptor, kConfigurable));
  if (descriptor.is_accessor()) {
    return create_from_fields(
        realm, CommonShape::kAccessorDescriptor,
        {{{names().get, descriptor.getter}, {names().set, descriptor.setter}, enumerable, configurable}});
  }
  const std::pair writable(names().writable, attribute_value(descriptor, kWritable));
  return create_from_fields(realm, CommonShape::kDataDescriptor,
                            {{{names().value, descriptor.value}, writable, enumerable, configurable}});
}

void complete_property_descriptor(PropertyDescriptor& descriptor) {
  const auto fill = [](Value& field) {
    if (field.is_hole()) field = Value::undefined();
  };
  if (descriptor.is_accessor()) {
    fill(descriptor.getter);
    fill(descriptor.setter);
  } else {
    fill(descriptor.value);
    descriptor.present |= kWritable;
  }
  descriptor.present |= kEnumerable | kConfigurable;
}

Result<Value> own_descriptor_object(Realm& realm, Object* object, PropertyKey key) {
  PropertyDescriptor descriptor;
  if (!TRY(object->get_own_property(realm, key, descriptor))) return Value::undefined();
  return from_property_descriptor(realm, descriptor);
}

}  // namespace tercel
