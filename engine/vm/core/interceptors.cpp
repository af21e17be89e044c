// The properties that a host's functions give to its objects. They are asked before the object's own
// properties and Object.prototype's, but not about symbols or the members of its class.

#include "engine/vm/core/host_data.h"

namespace tercel {

namespace {

using Interceptor = HostObject::Interceptor;

bool is_member(Object* object, PropertyKey key) {
  for (Object* link = object->prototype(); link && link->prototype(); link = link->prototype()) {
    if (link->find_own(key)) return true;
  }
  return false;
}

// `which` is one of those for names. Undefined if there is none for this key.
Value interceptor_for(Object* object, PropertyKey key, Interceptor which) {
  if (key.is_symbol() || is_member(object, key)) return {};
  const int shift = key.is_index() ? HostObject::kGetIndex - HostObject::kGetName : 0;
  return static_cast<HostObject*>(object)->interceptors->get(which + shift);
}

// Undefined if there is no such interceptor.
Result<Value> ask(Realm& realm, Object* object, PropertyKey key, Interceptor which, Value value = {}) {
  const Value function = interceptor_for(object, key, which);
  if (function.is_undefined()) return function;
  return call(realm, function, object,
              {key.is_index() ? Value::integer(key.as_index()) : key.to_value(), value});
}

// Whether the host has taken the change. One that it refuses is an error in any mode, so that it is not lost.
Result<bool> change(Realm& realm, Object* object, PropertyKey key, Interceptor which, Value value = {}) {
  if (!interceptor_for(object, key, which).is_undefined() &&
      TRY(ask(realm, object, key, which, value)) != Value::boolean(false))
    return true;
  if (TRY(ask(realm, object, key, HostObject::kGetName)).is_undefined()) return false;
  return throw_type_error(realm, "The host does not let scripts change '" + key.describe() + "'");
}

Result<bool> get_own_property(Realm& realm, Object* object, PropertyKey key, PropertyDescriptor& descriptor) {
  const Value value = TRY(ask(realm, object, key, HostObject::kGetName));
  if (value.is_undefined()) return object->ordinary_get_own_property(key, descriptor);
  descriptor = PropertyDescriptor::data(value);
  return true;
}

Result<bool> define_own_property(Realm& realm, Object* object, PropertyKey key,
                                 const PropertyDescriptor& wanted) {
  if (!wanted.value.is_hole() && TRY(change(realm, object, key, HostObject::kSetName, wanted.value)))
    return true;
  if (!TRY(ask(realm, object, key, HostObject::kGetName)).is_undefined()) return false;
  return object->ordinary_define_own_property(realm, key, wanted);
}

Result<bool> set(Realm& realm, Object* object, PropertyKey key, Value value, Value receiver) {
  if (receiver != Value(object) || key.is_symbol() || is_member(object, key))
    return object->ordinary_set(realm, key, value, receiver);
  if (TRY(change(realm, object, key, HostObject::kSetName, value))) return true;
  PropertyDescriptor own;
  if (object->ordinary_get_own_property(key, own)) return object->ordinary_set(realm, key, value, receiver);
  return object->ordinary_define_own_property(realm, key, PropertyDescriptor::data(value));
}

Result<bool> delete_property(Realm& realm, Object* object, PropertyKey key) {
  return TRY(change(realm, object, key, HostObject::kRemoveName)) || object->ordinary_delete_property(key);
}

Result<void> own_keys(Realm& realm, Object* object, ValueVector& keys) {
  const Value function = static_cast<HostObject*>(object)->interceptors->get(HostObject::kKeys);
  const Value listed = function.is_undefined() ? function : TRY(call(realm, function, object));
  for (uint32_t i = 0; listed.is_object() && !listed.as_object()->dense_element(i).is_hole(); ++i) {
    TRY(runtime().poll());
    const PropertyKey key =
        PropertyKey::from_string(TRY(to_string(realm, listed.as_object()->dense_element(i))));
    if (!is_member(object, key) && !object->find_own(key)) keys.push_back(key.pack());
  }
  object->ordinary_own_keys(keys);
  return {};
}

// The host may add properties at any time.
Result<bool> prevent_extensions(Realm&, Object*) { return false; }

}  // namespace

const ExoticMethods kInterceptedMethods = {.get_own_property = get_own_property,
                                           .define_own_property = define_own_property,
                                           .set = set,
                                           .delete_property = delete_property,
                                           .own_keys = own_keys,
                                           .prevent_extensions = prevent_extensions};

}  // namespace tercel
