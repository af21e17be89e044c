// ECMA-262, String exotic objects.

#include "engine/object/object.h"
#include "engine/object/realm.h"

namespace tercel {

namespace {

String* text_of(Object* object) { return static_cast<StringObject*>(object)->primitive.as_string(); }

bool is_character(Object* object, PropertyKey key) {
  return key.is_index() && key.as_index() < text_of(object)->length();
}

PropertyDescriptor character(Object* object, PropertyKey key) {
  return PropertyDescriptor::data(String::from_code_unit(text_of(object)->view()[key.as_index()]),
                                  kEnumerable);
}

Result<bool> get_own_property(Realm&, Object* object, PropertyKey key, PropertyDescriptor& descriptor) {
  if (!is_character(object, key)) return object->ordinary_get_own_property(key, descriptor);
  descriptor = character(object, key);
  return true;
}

Result<bool> define_own_property(Realm& realm, Object* object, PropertyKey key,
                                 const PropertyDescriptor& descriptor) {
  if (!is_character(object, key)) return object->ordinary_define_own_property(realm, key, descriptor);
  const PropertyDescriptor current = character(object, key);
  return is_compatible_descriptor(false, descriptor, &current);
}

Result<bool> delete_property(Realm&, Object* object, PropertyKey key) {
  return !is_character(object, key) && object->ordinary_delete_property(key);
}

Result<void> own_keys(Realm&, Object* object, ValueVector& keys) {
  for (uint32_t i = 0; i < text_of(object)->length(); ++i) {
    TRY(object_runtime().poll());
    keys.push_back(PropertyKey::from_index(i).pack());
  }
  object->ordinary_own_keys(keys);
  return {};
}

}  // namespace

const ExoticMethods kStringObjectMethods = {
    .get_own_property = get_own_property,
    .define_own_property = define_own_property,
    .delete_property = delete_property,
    .own_keys = own_keys,
};

StringObject* StringObject::create(Object* prototype, String* string) {
  auto* object = create_as<StringObject>(prototype);
  object->primitive.set(object, string);
  object->put(names().length, Value::int32(string->length()), kNoAttributes);
  return object;
}

}  // namespace tercel
