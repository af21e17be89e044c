// ECMA-262, Reflection: the Reflect object and the Proxy constructor.

#include "engine/builtins/fundamental/object.h"
#include "engine/vm/operations/descriptor_object.h"

namespace tercel {
namespace {

// The first argument of a Reflect function.
Result<Object*> target_of(Realm& realm, CallArgs args) {
  if (args[0].is_object()) [[likely]]
    return args[0].as_object();
  const std::string name = static_cast<NativeFunction*>(args.callee())->name->to_utf8();
  return throw_type_error(realm, "Reflect." + name + " called on non-object");
}

Result<Value> reflect_apply(Realm& realm, CallArgs args) {
  Object* target = TRY(require_callable(realm, args[0]));
  ValueVector arguments;
  TRY(create_list_from_array_like(realm, args[2], arguments));
  return call(realm, target, args[1], arguments);
}

Result<Value> reflect_construct(Realm& realm, CallArgs args) {
  const Value new_target = args.size() > 2 ? args[2] : args[0];
  for (const Value constructor : {args[0], new_target}) {
    if (!is_constructor(constructor))
      return throw_type_error(realm, describe(constructor) + " is not a constructor");
  }
  ValueVector arguments;
  TRY(create_list_from_array_like(realm, args[1], arguments));
  return construct(realm, args[0], arguments, new_target.as_object());
}

Result<Value> reflect_define_property(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  const PropertyKey key = TRY(to_property_key(realm, args[1]));
  return Value::boolean(
      TRY(target->define_own_property(realm, key, TRY(to_property_descriptor(realm, args[2])))));
}

Result<Value> reflect_delete_property(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  return Value::boolean(TRY(target->delete_property(realm, TRY(to_property_key(realm, args[1])))));
}

Result<Value> reflect_get(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  return target->get(realm, TRY(to_property_key(realm, args[1])), args.size() > 2 ? args[2] : args[0]);
}

Result<Value> reflect_get_own_property_descriptor(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  return own_descriptor_object(realm, target, TRY(to_property_key(realm, args[1])));
}

Result<Value> reflect_get_prototype_of(Realm& realm, CallArgs args) {
  return Value::object_or_null(TRY(TRY(target_of(realm, args))->get_prototype_of(realm)));
}

Result<Value> reflect_has(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  return Value::boolean(TRY(target->has_property(realm, TRY(to_property_key(realm, args[1])))));
}

Result<Value> reflect_is_extensible(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(TRY(target_of(realm, args))->is_extensible(realm)));
}

Result<Value> reflect_own_keys(Realm& realm, CallArgs args) {
  return own_keys_array(realm, TRY(target_of(realm, args)));
}

Result<Value> reflect_prevent_extensions(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(TRY(target_of(realm, args))->prevent_extensions(realm)));
}

Result<Value> reflect_set(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  const PropertyKey key = TRY(to_property_key(realm, args[1]));
  return Value::boolean(TRY(target->set(realm, key, args[2], args.size() > 3 ? args[3] : args[0])));
}

Result<Value> reflect_set_prototype_of(Realm& realm, CallArgs args) {
  Object* target = TRY(target_of(realm, args));
  return Value::boolean(TRY(target->set_prototype_of(realm, TRY(to_prototype(realm, args[1])))));
}

constexpr Method kReflectFunctions[] = {
    {"defineProperty", 3, reflect_define_property},
    {"deleteProperty", 2, reflect_delete_property},
    {"apply", 3, reflect_apply, KnownBuiltin::kReflectApply},
    {"construct", 2, reflect_construct, KnownBuiltin::kReflectConstruct},
    {"get", 2, reflect_get},
    {"getOwnPropertyDescriptor", 2, reflect_get_own_property_descriptor},
    {"getPrototypeOf", 1, reflect_get_prototype_of},
    {"has", 2, reflect_has},
    {"isExtensible", 1, reflect_is_extensible},
    {"ownKeys", 1, reflect_own_keys},
    {"preventExtensions", 1, reflect_prevent_extensions},
    {"set", 3, reflect_set},
    {"setPrototypeOf", 2, reflect_set_prototype_of},
};

// ECMA-262, ProxyCreate
Result<Proxy*> proxy_create(Realm& realm, Value target, Value handler) {
  if (!target.is_object() || !handler.is_object())
    return throw_type_error(realm, "Cannot create proxy with a non-object as target or handler");
  return Proxy::create(target.as_object(), handler.as_object());
}

Result<Value> construct_proxy(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  return proxy_create(realm, args[0], args[1]);
}

Result<Value> revoke(Realm& realm, CallArgs args) {
  auto* proxy = args.captured().as<Proxy>();
  proxy->target.set(proxy, nullptr);
  proxy->handler.set(proxy, nullptr);
  return Value::undefined();
}

Result<Value> revocable(Realm& realm, CallArgs args) {
  Proxy* proxy = TRY(proxy_create(realm, args[0], args[1]));
  Object* result = Object::create(realm);
  result->put("proxy"_key, proxy);
  result->put("revoke"_key, NativeFunction::closure(realm, revoke, 0, proxy));
  return result;
}

constexpr Method kProxyStatics[] = {{"revocable", 2, revocable}};

}  // namespace

void install_reflect(Realm& realm) {
  Object* reflect = define_intrinsic_object(realm, Intrinsic::kReflect);
  define_methods(realm, reflect, kReflectFunctions);
  define_to_string_tag(reflect, "Reflect");
}

void install_proxy(Realm& realm) {
  define_methods(realm, define_constructor(realm, Intrinsic::kProxy, {"Proxy", 2, construct_proxy}, nullptr),
                 kProxyStatics);
}

}  // namespace tercel
