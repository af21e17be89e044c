// The API's views: proxies that show a host's container as an array, or guard a copy against changes.

#include "engine/api/embedding.h"
#include "engine/builtins/common/builtin.h"
#include "engine/vm/operations/descriptor_object.h"

using namespace tercel;

namespace {

// Their addresses are the purposes of hidden values.
constexpr char kArrayView = 0;
constexpr char kViewed = 0;

// The traps of each kind of view are made once for a context.
Object* traps_for(Realm& realm, std::span<const Method> methods) {
  Embedding& embedding = Embedding::of(realm);
  Value traps = embedding.context_value(realm, methods.data());
  if (traps.is_undefined()) {
    traps = Object::create(static_cast<Object*>(nullptr));
    define_methods(realm, traps.as_object(), methods);
    embedding.set_context_value(realm, methods.data(), traps);
  }
  return traps.as_object();
}

// ---- Arrays. The target is an empty array, which gives the prototype and hides the viewed object.

Object* viewed_by(Realm& realm, CallArgs args) {
  return Embedding::of(realm).hidden_value(args[0].as_object(), &kViewed).as_object();
}

Result<PropertyKey> key_of(Realm& realm, CallArgs args) { return to_property_key(realm, args[1]); }

Result<Value> get_item(Realm& realm, CallArgs args) {
  const PropertyKey key = TRY(key_of(realm, args));
  PropertyDescriptor own;
  if (TRY(viewed_by(realm, args)->get_own_property(realm, key, own)) && !own.is_accessor()) return own.value;
  return args[0].as_object()->get(realm, key, args[2]);
}

Result<Value> has_item(Realm& realm, CallArgs args) {
  const PropertyKey key = TRY(key_of(realm, args));
  return Value::boolean(TRY(viewed_by(realm, args)->has_own_property(realm, key)) ||
                        TRY(args[0].as_object()->has_property(realm, key)));
}

Result<Value> set_item(Realm& realm, CallArgs args) {
  TRY(viewed_by(realm, args)->set_or_throw(realm, TRY(key_of(realm, args)), args[2]));
  return Value::boolean(true);
}

Result<Value> define_item(Realm& realm, CallArgs args) {
  const PropertyDescriptor descriptor = TRY(to_property_descriptor(realm, args[2]));
  return Value::boolean(
      TRY(viewed_by(realm, args)->define_own_property(realm, TRY(key_of(realm, args)), descriptor)));
}

Result<Value> delete_item(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(viewed_by(realm, args)->delete_property(realm, TRY(key_of(realm, args)))));
}

Result<Value> describe_item(Realm& realm, CallArgs args) {
  const PropertyKey key = TRY(key_of(realm, args));
  PropertyDescriptor own;
  if (!TRY(viewed_by(realm, args)->get_own_property(realm, key, own))) return Value::undefined();
  if (key == names().length) own.attributes = kWritable;
  return from_property_descriptor(realm, own);
}

Result<Value> list_items(Realm& realm, CallArgs args) {
  ValueVector keys;
  TRY(viewed_by(realm, args)->own_keys(realm, keys));
  keys.push_back(names().length.pack());
  return array_of_keys(realm, keys);
}

Result<Value> refuse(Realm&, CallArgs) { return Value::boolean(false); }

constexpr Method kArrayTraps[] = {{"get", 3, get_item},
                                  {"has", 2, has_item},
                                  {"set", 4, set_item},
                                  {"defineProperty", 3, define_item},
                                  {"deleteProperty", 2, delete_item},
                                  {"getOwnPropertyDescriptor", 2, describe_item},
                                  {"ownKeys", 1, list_items},
                                  {"preventExtensions", 1, refuse}};

// ---- Read-only copies. The target is the copy.

Value read_only(Realm& realm, Value value);

Result<Value> get_guarded(Realm& realm, CallArgs args) {
  PropertyDescriptor own;
  const PropertyKey key = TRY(key_of(realm, args));
  // A proxy must give the very value of a frozen property.
  const bool is_part = TRY(args[0].as_object()->get_own_property(realm, key, own)) && own.is(kWritable);
  return is_part ? read_only(realm, own.value) : args[0].as_object()->get(realm, key, args[2]);
}

Result<Value> refuse_change(Realm& realm, CallArgs args) {
  return throw_type_error(realm, "Cannot change '" + TRY(key_of(realm, args)).describe() +
                                     "' of a copy that the host would not see: assign the whole value");
}

constexpr Method kReadOnlyTraps[] = {{"get", 3, get_guarded},
                                     {"set", 4, refuse_change},
                                     {"defineProperty", 3, refuse_change},
                                     {"deleteProperty", 2, refuse_change}};

Value read_only(Realm& realm, Value value) {
  if (!value.is_object()) return value;
  const CellKind kind = value.as_object()->kind();
  if (kind != CellKind::kObject && kind != CellKind::kArray) return value;
  return Proxy::create(value.as_object(), traps_for(realm, kReadOnlyTraps));
}

}  // namespace

tercel_status tercel_array_view(tercel_context* context, tercel_value object, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Object* viewed = TRY(embedding.read_object(realm, object));
    if (const Value known = embedding.hidden_value(viewed, &kArrayView); known.is_object()) return known;
    Array* target = Array::create(realm);
    embedding.set_hidden_value(target, &kViewed, viewed);
    Proxy* view = Proxy::create(target, traps_for(realm, kArrayTraps));
    // That is no change by a script, which would keep the object alive.
    auto* host_object = viewed->try_as<HostObject>();
    const bool was_plain = host_object && viewed->shape() == host_object->plain_shape.get();
    embedding.set_hidden_value(viewed, &kArrayView, view);
    if (was_plain) host_object->plain_shape.set(viewed, viewed->shape());
    return view;
  });
}

tercel_status tercel_read_only_view(tercel_context* context, tercel_value value, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return read_only(realm, TRY(embedding.read(realm, value)));
  });
}
