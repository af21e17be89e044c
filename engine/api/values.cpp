// The API's values, functions and errors.

#include <utility>

#include "engine/api/embedding.h"
#include "engine/vm/operations.h"
#include "engine/vm/promise.h"

using namespace tercel;

namespace {

// What a host function captures, in a Bytes cell.
struct HostCallback {
  tercel_function function;
  void* data;
};

Result<Value> call_host(Realm& realm, CallArgs args) {
  Embedding& embedding = Embedding::of(realm);
  const HostCallback callback = *args.captured().as<Bytes>()->at<HostCallback>(sizeof(Cell));
  const size_t readable = std::max<size_t>(args.size(), static_cast<NativeFunction*>(args.callee())->length);

  // Nearly every call fits here, and allocates nothing.
  tercel_value few[8];
  std::vector<tercel_value> many(readable > std::size(few) ? readable : 0);
  tercel_value* arguments = many.empty() ? few : many.data();

  const Handles::Scope scope(embedding.handles);
  for (size_t i = 0; i < readable; ++i) arguments[i] = embedding.handles.add(args[i]);
  const tercel_call_info info{callback.data, embedding.handles.add(args.receiver()), arguments, args.size()};
  tercel_value result{};
  TRY(embedding.raise(callback.function(context_of(realm), &info, &result)));
  return embedding.read(realm, result);
}

Result<PropertyKey> key_from_host(Realm& realm, const char* name) {
  return PropertyKey::from_string(TRY(string_from_host(realm, name)));
}

tercel_kind kind_of_object(Object* object) {
  if (object->is_callable()) return TERCEL_KIND_FUNCTION;
  if (object->try_as<ErrorObject>()) return TERCEL_KIND_ERROR;
  return object->try_as<Promise>() ? TERCEL_KIND_PROMISE : TERCEL_KIND_OBJECT;
}

std::string peek_text(Object* object, PropertyKey key, const char* fallback) {
  const Value value = object->peek(key);
  if (value.is_hole() || value.is_undefined()) return fallback;
  return value.is_string() ? value.as_string()->to_utf8() : describe(value);
}

Intrinsic prototype_of(tercel_error_type type) {
  switch (type) {
    case TERCEL_TYPE_ERROR: return Intrinsic::kTypeErrorPrototype;
    case TERCEL_RANGE_ERROR: return Intrinsic::kRangeErrorPrototype;
    case TERCEL_SYNTAX_ERROR: return Intrinsic::kSyntaxErrorPrototype;
    default: return Intrinsic::kErrorPrototype;
  }
}

}  // namespace

tercel_kind tercel_kind_of(tercel_context* context, tercel_value handle) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    const Value value = embedding.handles.get(handle);
    if (value.is_object()) return kind_of_object(value.as_object());
    if (value.is_string()) return TERCEL_KIND_STRING;
    if (value.is_number()) return TERCEL_KIND_NUMBER;
    if (value.is_boolean()) return TERCEL_KIND_BOOLEAN;
    if (value.is_undefined()) return TERCEL_KIND_UNDEFINED;
    if (value.is_null()) return TERCEL_KIND_NULL;
    if (value.is_bigint()) return TERCEL_KIND_BIGINT;
    if (value.is_symbol()) return TERCEL_KIND_SYMBOL;
    return value.is_hole() ? TERCEL_KIND_RELEASED : TERCEL_KIND_INTERNAL;
  });
}

tercel_value tercel_retain(tercel_context* context, tercel_value value) {
  Handles& handles = Embedding::of(realm_of(context)).handles;
  return handles.add_lasting(handles.get(value));
}

void tercel_release(tercel_context* context, tercel_value value) {
  Embedding::of(realm_of(context)).handles.release(value);
}

tercel_value tercel_undefined() { return Handles::immediate(Value::undefined()); }
tercel_value tercel_null() { return Handles::immediate(Value::null()); }
tercel_value tercel_boolean(bool value) { return Handles::immediate(Value::boolean(value)); }
tercel_value tercel_number(double value) { return Handles::immediate(Value::number(value)); }

tercel_status tercel_new_string(tercel_context* context, const char* text, size_t size,
                                tercel_value* result) {
  return produce(context, result,
                 [&](Embedding&, Realm& realm) { return string_from_host(realm, {text, size}); });
}

tercel_value tercel_new_object(tercel_context* context) {
  return enter(context, [](Embedding& embedding, Realm& realm) {
    return embedding.handles.add(Object::create(realm));
  });
}

tercel_status tercel_new_array(tercel_context* context, const tercel_value* items, size_t count,
                               tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Array* array = Array::create(realm);
    for (const tercel_value item : std::span(items, count))
      TRY(array->push(TRY(embedding.read(realm, item))));
    return array;
  });
}

tercel_status tercel_to_number(tercel_context* context, tercel_value value, double* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    *result = TRY(to_number(realm, TRY(embedding.read(realm, value))));
    return {};
  });
}

tercel_status tercel_to_text(tercel_context* context, tercel_value handle, tercel_text* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(embedding.read(realm, handle));
    embedding.last_text = value.is_symbol() ? PropertyKey(value.as_symbol()).describe()
                                            : TRY(to_string(realm, value))->to_utf8();
    *result = {embedding.last_text.c_str(), embedding.last_text.size()};
    return {};
  });
}

tercel_status tercel_get(tercel_context* context, tercel_value object, const char* name,
                         tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return get_property(realm, TRY(embedding.read(realm, object)), TRY(key_from_host(realm, name)));
  });
}

tercel_status tercel_set(tercel_context* context, tercel_value object, const char* name, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    return target->set_or_throw(realm, TRY(key_from_host(realm, name)), TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_define(tercel_context* context, tercel_value object, const char* name,
                            tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    const auto descriptor = PropertyDescriptor::data(TRY(embedding.read(realm, value)), kMethodAttributes);
    return target->define_property_or_throw(realm, TRY(key_from_host(realm, name)), descriptor);
  });
}

tercel_value tercel_new_function(tercel_context* context, const char* name, uint16_t length,
                                 tercel_function function, void* data) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    auto* callback = Heap::current().make<Bytes>(sizeof(Cell) + sizeof(HostCallback));
    *callback->at<HostCallback>(sizeof(Cell)) = {function, data};
    NativeFunction* native =
        NativeFunction::create(realm, call_host, length, name ? String::from_utf8(name) : nullptr);
    native->captured[0].set(native, Value::cell(callback));
    return embedding.handles.add(native);
  });
}

tercel_status tercel_call(tercel_context* context, tercel_value function, tercel_value receiver,
                          const tercel_value* arguments, size_t count, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector values;
    TRY(embedding.read_all(realm, arguments, count, values));
    return call(realm, TRY(embedding.read(realm, function)), TRY(embedding.read(realm, receiver)), values);
  });
}

tercel_status tercel_throw(tercel_context* context, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    return embedding.engine.throw_value(TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_throw_error(tercel_context* context, tercel_error_type type, const char* message) {
  return attempt(context, [&](Embedding&, Realm& realm) -> Result<void> {
    return throw_error(realm, prototype_of(type), message);
  });
}

tercel_value tercel_take_exception(tercel_context* context) {
  Embedding& embedding = Embedding::of(realm_of(context));
  return embedding.handles.add(std::exchange(embedding.exception, {}));
}

const tercel_error* tercel_describe_error(tercel_context* context, tercel_value handle) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    auto& error = embedding.last_error;
    error = {};
    const Value value = embedding.handles.get(handle);
    if (auto* object = value.try_as<ErrorObject>()) {
      error.name = peek_text(object, names().name, "Error");
      error.message = peek_text(object, names().message, "");
      if (!object->frames.is_undefined()) error.locations = locate_frames(object->frames.get());
    } else if (!value.is_hole() && value.tag() != kCellTag) {
      error.message = describe(value);
    }
    for (const SourceLocation& place : error.locations) {
      error.frames.push_back({place.function.c_str(), place.file.c_str(), place.line, place.column});
    }
    error.view = {error.name.c_str(),
                  {error.message.c_str(), error.message.size()},
                  error.frames.data(),
                  error.frames.size()};
    return &error.view;
  });
}
