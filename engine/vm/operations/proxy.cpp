// ECMA-262, Proxy Object Internal Methods and Internal Slots

#include <algorithm>
#include <vector>

#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/descriptor_object.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

// One internal method in progress. It holds the target and the handler, since the trap may revoke the proxy.
struct Trap {
  bool is_missing() const { return function.is_undefined(); }

  Result<Value> invoke(Realm& realm, std::initializer_list<Value> arguments) const {
    return call(realm, function, handler, arguments);
  }

  [[gnu::cold]] Thrown reject(Realm& realm, const std::string& fault) const {
    return throw_type_error(realm, "'" + name.describe() + "' on proxy: " + fault);
  }
  [[gnu::cold]] Thrown reject(Realm& realm, const char* before, PropertyKey key, const char* after) const {
    return reject(realm, before + (" '" + key.describe()) + "' " + after);
  }

  PropertyKey name;
  Object* target;
  Object* handler;
  Value function;
};

Result<Trap> find_trap(Realm& realm, Object* object, PropertyKey name) {
  TRY(runtime().check_native_stack());
  TRY(runtime().poll());
  const auto* proxy = static_cast<Proxy*>(object);
  if (proxy->is_revoked())
    return throw_type_error(realm,
                            "Cannot perform '" + name.describe() + "' on a proxy that has been revoked");
  Trap trap{name, proxy->target, proxy->handler};
  trap.function = TRY(get_method(realm, trap.handler, name));
  return trap;
}

Result<Object*> proxy_get_prototype_of(Realm& realm, Object* proxy) {
  const Trap trap = TRY(find_trap(realm, proxy, names().getPrototypeOf));
  if (trap.is_missing()) return trap.target->get_prototype_of(realm);
  const Value result = TRY(trap.invoke(realm, {trap.target}));
  if (!result.is_object() && !result.is_null())
    return trap.reject(realm, "trap returned neither object nor null");
  Object* prototype = result.is_object() ? result.as_object() : nullptr;
  if (!TRY(trap.target->is_extensible(realm)) && prototype != TRY(trap.target->get_prototype_of(realm)))
    return trap.reject(realm,
                       "proxy target is non-extensible but the trap did not return its actual prototype");
  return prototype;
}

Result<bool> proxy_set_prototype_of(Realm& realm, Object* proxy, Object* prototype) {
  const Trap trap = TRY(find_trap(realm, proxy, "setPrototypeOf"_key));
  if (trap.is_missing()) return trap.target->set_prototype_of(realm, prototype);
  if (!to_boolean(TRY(trap.invoke(realm, {trap.target, Value::object_or_null(prototype)})))) return false;
  if (!TRY(trap.target->is_extensible(realm)) && prototype != TRY(trap.target->get_prototype_of(realm)))
    return trap.reject(realm,
                       "trap returned truish for setting a new prototype on the non-extensible proxy target");
  return true;
}

Result<bool> proxy_is_extensible(Realm& realm, Object* proxy) {
  const Trap trap = TRY(find_trap(realm, proxy, "isExtensible"_key));
  if (trap.is_missing()) return trap.target->is_extensible(realm);
  const bool result = to_boolean(TRY(trap.invoke(realm, {trap.target})));
  if (result != TRY(trap.target->is_extensible(realm)))
    return trap.reject(realm, "trap result does not reflect extensibility of proxy target");
  return result;
}

Result<bool> proxy_prevent_extensions(Realm& realm, Object* proxy) {
  const Trap trap = TRY(find_trap(realm, proxy, "preventExtensions"_key));
  if (trap.is_missing()) return trap.target->prevent_extensions(realm);
  const bool result = to_boolean(TRY(trap.invoke(realm, {trap.target})));
  if (result && TRY(trap.target->is_extensible(realm)))
    return trap.reject(realm, "trap returned truish but the proxy target is extensible");
  return result;
}

// A trap may say that a property of the target is absent only if that could come true.
Result<void> check_may_be_absent(Realm& realm, const Trap& trap, const char* claim, PropertyKey key,
                                 const PropertyDescriptor& actual) {
  if (!actual.is(kConfigurable))
    return trap.reject(realm, claim, key, "which is non-configurable in the proxy target");
  if (!TRY(trap.target->is_extensible(realm)))
    return trap.reject(realm, claim, key, "which exists in the non-extensible proxy target");
  return {};
}

// `actual` is null if the target has no such property.
Result<void> check_descriptor(Realm& realm, const Trap& trap, const char* claim, PropertyKey key,
                              const PropertyDescriptor& claimed, const PropertyDescriptor* actual,
                              bool extensible) {
  if (!is_compatible_descriptor(extensible, claimed, actual)) {
    return trap.reject(realm, claim, key,
                       actual ? "that is incompatible with the existing property in the proxy target"
                              : "which the non-extensible proxy target does not have");
  }
  if (actual && !actual->is(kConfigurable)) {
    if (actual->is(kWritable) && claimed.has(kWritable) && !claimed.is(kWritable))
      return trap.reject(realm, claim, key,
                         "as non-writable, but it is non-configurable and writable in the proxy target");
  } else if (claimed.has(kConfigurable) && !claimed.is(kConfigurable)) {
    return trap.reject(
        realm, claim, key,
        "as non-configurable, but it is either non-existent or configurable in the proxy target");
  }
  return {};
}

Result<bool> proxy_get_own_property(Realm& realm, Object* proxy, PropertyKey key,
                                    PropertyDescriptor& descriptor) {
  const Trap trap = TRY(find_trap(realm, proxy, names().getOwnPropertyDescriptor));
  if (trap.is_missing()) return trap.target->get_own_property(realm, key, descriptor);
  const Value result = TRY(trap.invoke(realm, {trap.target, key.to_value()}));
  if (!result.is_object() && !result.is_undefined())
    return trap.reject(realm,
                       "trap returned neither object nor undefined for property '" + key.describe() + "'");
  PropertyDescriptor actual;
  const bool exists = TRY(trap.target->get_own_property(realm, key, actual));
  if (result.is_undefined()) {
    if (exists) TRY(check_may_be_absent(realm, trap, "trap returned undefined for property", key, actual));
    return false;
  }
  const bool extensible = TRY(trap.target->is_extensible(realm));
  descriptor = TRY(to_property_descriptor(realm, result));
  complete_property_descriptor(descriptor);
  TRY(check_descriptor(realm, trap, "trap returned descriptor for property", key, descriptor,
                       exists ? &actual : nullptr, extensible));
  return true;
}

Result<bool> proxy_define_own_property(Realm& realm, Object* proxy, PropertyKey key,
                                       const PropertyDescriptor& descriptor) {
  const Trap trap = TRY(find_trap(realm, proxy, names().defineProperty));
  if (trap.is_missing()) return trap.target->define_own_property(realm, key, descriptor);
  if (!to_boolean(TRY(
          trap.invoke(realm, {trap.target, key.to_value(), from_property_descriptor(realm, descriptor)}))))
    return false;
  PropertyDescriptor actual;
  const bool exists = TRY(trap.target->get_own_property(realm, key, actual));
  const bool extensible = TRY(trap.target->is_extensible(realm));
  TRY(check_descriptor(realm, trap, "trap returned truish for defining property", key, descriptor,
                       exists ? &actual : nullptr, extensible));
  return true;
}

Result<bool> proxy_has_property(Realm& realm, Object* proxy, PropertyKey key) {
  const Trap trap = TRY(find_trap(realm, proxy, names().has));
  if (trap.is_missing()) return trap.target->has_property(realm, key);
  if (to_boolean(TRY(trap.invoke(realm, {trap.target, key.to_value()})))) return true;
  PropertyDescriptor actual;
  if (TRY(trap.target->get_own_property(realm, key, actual)))
    TRY(check_may_be_absent(realm, trap, "trap returned falsish for property", key, actual));
  return false;
}

Result<Value> proxy_get(Realm& realm, Object* proxy, PropertyKey key, Value receiver) {
  const Trap trap = TRY(find_trap(realm, proxy, names().get));
  if (trap.is_missing()) return trap.target->get(realm, key, receiver);
  const Value result = TRY(trap.invoke(realm, {trap.target, key.to_value(), receiver}));
  PropertyDescriptor actual;
  if (!TRY(trap.target->get_own_property(realm, key, actual)) || actual.is(kConfigurable)) return result;
  if (actual.is_data() && !actual.is(kWritable) && !same_value(result, actual.value)) {
    return trap.reject(
        realm, "property", key,
        "is a read-only and non-configurable data property on the proxy target but the proxy did not "
        "return its actual value");
  }
  if (actual.getter.is_undefined() && !result.is_undefined()) {
    return trap.reject(
        realm, "property", key,
        "is a non-configurable accessor property on the proxy target and does not have a getter "
        "function, but the trap did not return 'undefined'");
  }
  return result;
}

Result<bool> proxy_set(Realm& realm, Object* proxy, PropertyKey key, Value value, Value receiver) {
  const Trap trap = TRY(find_trap(realm, proxy, names().set));
  if (trap.is_missing()) return trap.target->set(realm, key, value, receiver);
  if (!to_boolean(TRY(trap.invoke(realm, {trap.target, key.to_value(), value, receiver})))) return false;
  PropertyDescriptor actual;
  if (!TRY(trap.target->get_own_property(realm, key, actual)) || actual.is(kConfigurable)) return true;
  if (actual.is_data() && !actual.is(kWritable) && !same_value(value, actual.value)) {
    return trap.reject(
        realm, "trap returned truish for property", key,
        "which exists in the proxy target as a non-configurable and non-writable data property with a "
        "different value");
  }
  if (actual.setter.is_undefined()) {
    return trap.reject(
        realm, "trap returned truish for property", key,
        "which exists in the proxy target as a non-configurable accessor property without a setter");
  }
  return true;
}

Result<bool> proxy_delete_property(Realm& realm, Object* proxy, PropertyKey key) {
  const Trap trap = TRY(find_trap(realm, proxy, names().deleteProperty));
  if (trap.is_missing()) return trap.target->delete_property(realm, key);
  if (!to_boolean(TRY(trap.invoke(realm, {trap.target, key.to_value()})))) return false;
  PropertyDescriptor actual;
  if (TRY(trap.target->get_own_property(realm, key, actual)))
    TRY(check_may_be_absent(realm, trap, "trap returned truish for property", key, actual));
  return true;
}

// ECMA-262, CreateListFromArrayLike for property keys.
Result<void> read_keys(Realm& realm, Value list, ValueVector& keys) {
  if (!list.is_object()) return throw_type_error(realm, "CreateListFromArrayLike called on non-object");
  const int64_t length = TRY(length_of_array_like(realm, list.as_object()));
  for (int64_t i = 0; i < length; ++i) {
    TRY(runtime().poll());
    const Value item = TRY(list.as_object()->get(realm, PropertyKey::from_index(i)));
    if (!item.is_string() && !item.is_symbol())
      return throw_type_error(realm, describe(item) + " is not a valid property name");
    keys.push_back(TRY(to_property_key(realm, item)).pack());
  }
  return {};
}

Result<void> check_own_keys(Realm& realm, const Trap& trap, Values claimed) {
  // `claimed` keeps these keys alive.
  std::vector<uint64_t> sorted;
  sorted.reserve(claimed.size());
  for (const Value key : claimed) sorted.push_back(key.bits());
  std::sort(sorted.begin(), sorted.end());
  if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end())
    return trap.reject(realm, "trap returned duplicate entries");

  const bool extensible = TRY(trap.target->is_extensible(realm));
  ValueVector actual;
  TRY(trap.target->own_keys(realm, actual));
  std::optional<PropertyKey> missing;
  for (const Value packed : actual) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor descriptor;
    const bool is_permanent =
        TRY(trap.target->get_own_property(realm, key, descriptor)) && !descriptor.is(kConfigurable);
    if ((is_permanent || !extensible) && !missing &&
        !std::binary_search(sorted.begin(), sorted.end(), packed.bits()))
      missing = key;
  }
  if (missing) return trap.reject(realm, "trap result did not include '" + missing->describe() + "'");
  if (!extensible && claimed.size() != actual.size())
    return trap.reject(realm, "trap returned extra keys but proxy target is non-extensible");
  return {};
}

Result<void> proxy_own_keys(Realm& realm, Object* proxy, ValueVector& keys) {
  const Trap trap = TRY(find_trap(realm, proxy, names().ownKeys));
  if (trap.is_missing()) return trap.target->own_keys(realm, keys);
  const size_t first = keys.size();
  TRY(read_keys(realm, TRY(trap.invoke(realm, {trap.target})), keys));
  return check_own_keys(realm, trap, Values(keys).subspan(first));
}

Result<Value> proxy_call(Realm& realm, CallArgs args) {
  const Trap trap = TRY(find_trap(realm, args.callee(), names().apply));
  if (trap.is_missing()) return call(realm, trap.target, args.receiver(), args.from(0));
  return trap.invoke(realm, {trap.target, args.receiver(), Array::create(realm, args.from(0))});
}

Result<Value> proxy_construct(Realm& realm, CallArgs args) {
  const Trap trap = TRY(find_trap(realm, args.callee(), names().construct));
  if (trap.is_missing()) return construct(realm, trap.target, args.from(0), args.new_target().as_object());
  const Value result =
      TRY(trap.invoke(realm, {trap.target, Array::create(realm, args.from(0)), args.new_target()}));
  if (!result.is_object()) return throw_type_error(realm, "proxy [[Construct]] must return an object");
  return result;
}

}  // namespace

const ExoticMethods kProxyMethods = {
    .get_own_property = proxy_get_own_property,
    .define_own_property = proxy_define_own_property,
    .has_property = proxy_has_property,
    .get = proxy_get,
    .set = proxy_set,
    .delete_property = proxy_delete_property,
    .own_keys = proxy_own_keys,
    .get_prototype_of = proxy_get_prototype_of,
    .set_prototype_of = proxy_set_prototype_of,
    .is_extensible = proxy_is_extensible,
    .prevent_extensions = proxy_prevent_extensions,
};

Result<Value> invoke_proxy(Realm& realm, CallArgs args) {
  return args.new_target().is_undefined() ? proxy_call(realm, args) : proxy_construct(realm, args);
}

Proxy* Proxy::create(Object* target, Object* handler) {
  auto* proxy = create_as<Proxy>(static_cast<Object*>(nullptr));
  proxy->flags |= target->flags & (kCallable | kConstructor);
  proxy->executable.set(proxy, runtime().proxy_executable);
  proxy->target.set(proxy, target);
  proxy->handler.set(proxy, handler);
  return proxy;
}

}  // namespace tercel
