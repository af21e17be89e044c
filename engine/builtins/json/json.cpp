// ECMA-262, the JSON object.

#include "engine/builtins/json/json.h"

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/json/json_parser.h"
#include "engine/builtins/json/json_text.h"

namespace tercel {
namespace {

Result<Value> internalize(Realm& realm, Object* holder, PropertyKey key, Value reviver,
                          JsonParseRecord record);

Result<void> revive_member(Realm& realm, Object* object, PropertyKey key, Value reviver,
                           JsonParseRecord parent) {
  TRY(runtime().poll());
  const Value value = TRY(internalize(realm, object, key, reviver, parent.child(key)));
  TRY(value.is_undefined() ? object->delete_property(realm, key)
                           : object->create_data_property(realm, key, value));
  return {};
}

// ECMA-262, InternalizeJSONProperty
Result<Value> internalize(Realm& realm, Object* holder, PropertyKey key, Value reviver,
                          JsonParseRecord record) {
  TRY(runtime().check_native_stack());
  const Value value = TRY(holder->get(realm, key));
  if (record.value().is_hole() || !same_value(record.value(), value)) record = {};
  Object* context = Object::create(realm);
  if (String* source = record.source()) context->put(names().source, source);
  if (TRY(is_array(realm, value))) {
    const int64_t length = TRY(length_of_array_like(realm, value.as_object()));
    for (int64_t i = 0; i < length; ++i) {
      TRY(revive_member(realm, value.as_object(), PropertyKey::from_index(i), reviver, record));
    }
  } else if (value.is_object()) {
    const List keys = TRY(enumerable_own_keys(realm, value.as_object()));
    for (size_t i = 0; i < keys.size(); ++i) {
      TRY(revive_member(realm, value.as_object(), PropertyKey::unpack(keys.items()[i]), reviver, record));
    }
  }
  return call(realm, reviver, holder, {key.to_value(), value, context});
}

Result<Value> parse(Realm& realm, CallArgs args) {
  String* text = TRY(to_string(realm, args[0]));
  if (!is_callable(args[1])) return parse_json(realm, text);
  const JsonParseRecord record = TRY(parse_json_with_source(realm, text));
  Object* root = Object::create(realm);
  root->put(""_key, record.value());
  return internalize(realm, root, ""_key, args[1], record);
}

Result<Value> stringify(Realm& realm, CallArgs args) {
  return stringify_json(realm, args[0], args[1], args[2]);
}

Result<Value> raw_json(Realm& realm, CallArgs args) {
  String* string = TRY(to_string(realm, args[0]));
  const StringView text = string->view();
  if (text.empty() || text[0] == '{' || text[0] == '[' || is_json_white_space(text[0]) ||
      is_json_white_space(text[text.length() - 1])) {
    return throw_syntax_error(realm, "Invalid value for JSON.rawJSON");
  }
  TRY(parse_json(realm, string));
  auto* object = Object::create_as<RawJson>(static_cast<Object*>(nullptr));
  object->put("rawJSON"_key, string, kEnumerable);
  object->ordinary_prevent_extensions();
  return object;
}

Result<Value> is_raw_json(Realm& realm, CallArgs args) {
  return Value::boolean(args[0].try_as<RawJson>() != nullptr);
}

constexpr Method kFunctions[] = {
    {"parse", 2, parse},
    {"stringify", 3, stringify},
    {"rawJSON", 1, raw_json},
    {"isRawJSON", 1, is_raw_json},
};

}  // namespace

Result<List> enumerable_own_keys(Realm& realm, Object* object) {
  if (const Value cached = cached_enumerable_keys(object); !cached.is_hole()) return List(cached);
  ValueVector keys;
  TRY(object->own_keys(realm, keys));
  size_t count = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(keys[i]);
    PropertyDescriptor descriptor;
    if (key.is_symbol() || !TRY(object->get_own_property(realm, key, descriptor))) continue;
    if (descriptor.is(kEnumerable)) keys.set(count++, keys[i]);
  }
  keys.truncate(count);
  return List::create(keys);
}

void install_json(Realm& realm) {
  Object* json = define_intrinsic_object(realm, Intrinsic::kJson);
  define_methods(realm, json, kFunctions);
  define_to_string_tag(json, "JSON");
}

}  // namespace tercel
