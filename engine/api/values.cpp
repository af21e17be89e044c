// The API's values and their properties.

#include "engine/api/embedding.h"
#include "engine/builtins/json/json.h"
#include "engine/builtins/json/json_parser.h"
#include "engine/value/bigint.h"
#include "engine/vm/operations/operations.h"

using namespace tercel;

namespace {

Result<PropertyKey> read_key(Embedding&, Realm& realm, const char* name) {
  return key_from_host(realm, name);
}

Result<PropertyKey> read_key(Embedding& embedding, Realm& realm, tercel_value key) {
  return to_property_key(realm, TRY(embedding.read(realm, key)));
}

template <class Key>
tercel_status get(tercel_context* context, tercel_value object, Key key, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    // A host's loop over a length that a script chose comes by here.
    TRY(embedding.engine.poll());
    return get_property(realm, TRY(embedding.read(realm, object)), TRY(read_key(embedding, realm, key)));
  });
}

// Calls `store(realm, object, key, value)`.
template <class Key, class Store>
tercel_status write_property(tercel_context* context, tercel_value object, Key key, tercel_value value,
                             Store store) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    return store(realm, target, TRY(read_key(embedding, realm, key)), TRY(embedding.read(realm, value)));
  });
}

Result<void> assign(Realm& realm, Object* object, PropertyKey key, Value value) {
  return set_property(realm, object, key, value);
}

tercel_kind kind_of_object(Object* object) {
  if (object->is_callable()) return TERCEL_KIND_FUNCTION;
  switch (object->kind()) {
    case CellKind::kArray: return TERCEL_KIND_ARRAY;
    case CellKind::kError: return TERCEL_KIND_ERROR;
    case CellKind::kPromise: return TERCEL_KIND_PROMISE;
    case CellKind::kArrayBuffer:
    case CellKind::kTypedArray:
    case CellKind::kDataView: return TERCEL_KIND_BYTES;
    default: return TERCEL_KIND_OBJECT;
  }
}

bool is_for_scripts(Value value) { return !value.is_hole() && value.tag() != kCellTag; }

Handles& handles_of(tercel_context* context) { return Embedding::of(context).handles; }

tercel_value copy(tercel_context* context, tercel_value handle, Handles::Life life) {
  if (life == Handles::Life::kScoped) Embedding::of(context).engine.follow_host();
  Handles& handles = handles_of(context);
  HostContext& owner = HostContext::of(context);
  const Handles::Entry* entry = handles.find(handle);
  if (entry && entry->context != owner.id && entry->value.is_object()) owner.givers.insert(entry->context);
  return handles.add(handles.get(handle), owner.id, life);
}

}  // namespace

tercel_kind tercel_kind_of(tercel_context* context, tercel_value handle) {
  if (Handles::decode(handle).is_number()) return TERCEL_KIND_NUMBER;
  const Value value = handles_of(context).get(handle);
  if (value.is_string()) return TERCEL_KIND_STRING;
  if (value.is_boolean()) return TERCEL_KIND_BOOLEAN;
  if (value.is_undefined()) return TERCEL_KIND_UNDEFINED;
  if (value.is_null()) return TERCEL_KIND_NULL;
  if (value.is_bigint()) return TERCEL_KIND_BIGINT;
  if (value.is_symbol()) return TERCEL_KIND_SYMBOL;
  if (!value.is_object()) return value.is_hole() ? TERCEL_KIND_RELEASED : TERCEL_KIND_INTERNAL;
  return peek(context, handle, [](Value object) { return kind_of_object(object.as_object()); });
}

tercel_value tercel_retain(tercel_context* context, tercel_value value) {
  return copy(context, value, Handles::Life::kLasting);
}

tercel_value tercel_copy_handle(tercel_context* context, tercel_value value) {
  return copy(context, value, Handles::Life::kScoped);
}

tercel_value tercel_new_weak(tercel_context* context, tercel_value value) {
  return copy(context, value, Handles::Life::kWeak);
}

void tercel_runtime_release_value(tercel_runtime* runtime, tercel_value value) {
  Embedding::of(runtime).handles.release(value);
}

size_t tercel_open_scope(tercel_runtime* runtime) {
  Embedding::of(runtime).engine.follow_host();
  return Embedding::of(runtime).handles.open_scope();
}

void tercel_close_scope(tercel_runtime* runtime, size_t scope) {
  Embedding::of(runtime).engine.follow_host();
  Embedding::of(runtime).handles.close_scope(scope);
}

// Cells never move.
uint32_t tercel_identity_hash(tercel_context* context, tercel_value handle) {
  const Value value = handles_of(context).get(handle);
  return value.is_object() || value.is_symbol() ? value.payload() * 0x9E3779B1U : 0;
}

void tercel_release(tercel_context* context, tercel_value value) { handles_of(context).release(value); }

bool tercel_same_value(tercel_context* context, tercel_value left, tercel_value right) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    const Value first = embedding.handles.get(left);
    const Value second = embedding.handles.get(right);
    return is_for_scripts(first) && is_for_scripts(second) && same_value(first, second);
  });
}

tercel_value tercel_undefined() { return Handles::immediate(Value::undefined()); }
tercel_value tercel_null() { return Handles::immediate(Value::null()); }
tercel_value tercel_boolean(bool value) { return Handles::immediate(Value::boolean(value)); }
tercel_value tercel_number(double value) { return Handles::immediate(Value::number(value)); }

tercel_value tercel_new_bigint(tercel_context* context, int64_t value) {
  return create(context, [&](Realm&) { return BigInt::from_int64(value); });
}

tercel_status tercel_new_string(tercel_context* context, const char* text, size_t size,
                                tercel_value* result) {
  return produce(context, result,
                 [&](Embedding&, Realm& realm) { return string_from_host(realm, {text, size}); });
}

tercel_value tercel_new_object(tercel_context* context) {
  return create(context, [](Realm& realm) { return Object::create(realm); });
}

tercel_status tercel_new_array(tercel_context* context, const tercel_value* items, size_t count,
                               tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Array* array = Array::create(realm);
    for (const tercel_value item : std::span(items, count)) {
      TRY(array->push(TRY(embedding.read(realm, item))));
    }
    return array;
  });
}

bool tercel_to_boolean(tercel_context* context, tercel_value handle) {
  const Value value = handles_of(context).get(handle);
  if (value.is_boolean()) return value.is_true();
  return is_for_scripts(value) && enter(context, [&](Embedding&, Realm&) { return to_boolean(value); });
}

tercel_status tercel_to_number(tercel_context* context, tercel_value value, double* result) {
  if (const Value number = Handles::decode(value); number.is_number()) [[likely]] {
    *result = number.as_number();
    return TERCEL_OK;
  }
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    *result = TRY(to_number(realm, TRY(embedding.read(realm, value))));
    return {};
  });
}

tercel_status tercel_to_text(tercel_context* context, tercel_value handle, tercel_text* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(embedding.read(realm, handle));
    embedding.write(value.is_symbol() ? PropertyKey(value.as_symbol()).describe()
                                      : TRY(string_to_host(TRY(to_string(realm, value)))),
                    result);
    return {};
  });
}

tercel_status tercel_from_json(tercel_context* context, const char* text, size_t size, tercel_value* result) {
  return produce(context, result, [&](Embedding&, Realm& realm) -> Result<Value> {
    return parse_json(realm, TRY(string_from_host(realm, {text, size})));
  });
}

tercel_status tercel_to_json(tercel_context* context, tercel_value handle, tercel_text* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(embedding.read(realm, handle));
    const Value text = TRY(stringify_json(realm, value, {}, {}));
    if (!text.is_string()) return throw_type_error(realm, describe(value) + " cannot be written as JSON");
    embedding.write(TRY(string_to_host(text.as_string())), result);
    return {};
  });
}

tercel_status tercel_get(tercel_context* context, tercel_value object, const char* name,
                         tercel_value* result) {
  return get(context, object, name, result);
}

tercel_status tercel_get_at(tercel_context* context, tercel_value object, tercel_value key,
                            tercel_value* result) {
  return get(context, object, key, result);
}

tercel_status tercel_set(tercel_context* context, tercel_value object, const char* name, tercel_value value) {
  return write_property(context, object, name, value, assign);
}

tercel_status tercel_set_at(tercel_context* context, tercel_value object, tercel_value key,
                            tercel_value value) {
  return write_property(context, object, key, value, assign);
}

tercel_status tercel_put_at(tercel_context* context, tercel_value object, tercel_value key,
                            tercel_value value) {
  return write_property(context, object, key, value,
                        [](Realm& realm, Object* target, PropertyKey at, Value item) {
                          return target->create_data_property_or_throw(realm, at, item);
                        });
}

tercel_status tercel_define(tercel_context* context, tercel_value object, const char* name,
                            tercel_value value) {
  return write_property(
      context, object, name, value, [](Realm& realm, Object* target, PropertyKey at, Value item) {
        return target->define_property_or_throw(realm, at, PropertyDescriptor::data(item, kMethodAttributes));
      });
}

tercel_status tercel_keys(tercel_context* context, tercel_value object, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector keys;
    TRY(list_enumerable_keys(realm, TRY(embedding.read_object(realm, object)), keys));
    return array_of_keys(realm, keys);
  });
}
