// The API's questions about objects and their properties.

#include <cstring>

#include "engine/api/embedding.h"
#include "engine/object/layout.h"
#include "engine/vm/operations/operations.h"

using namespace tercel;

namespace {

static_assert(TERCEL_WRITABLE == kWritable && TERCEL_ENUMERABLE == kEnumerable &&
              TERCEL_CONFIGURABLE == kConfigurable);

// Calls `body(embedding, realm, object, key)`.
template <class Body>
tercel_status with_property(tercel_context* context, tercel_value object, tercel_value key, Body body) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    return body(embedding, realm, target, TRY(to_property_key(realm, TRY(embedding.read(realm, key)))));
  });
}

Result<void> store(bool* to, Result<bool> answer) {
  *to = TRY(answer);
  return {};
}

Result<Value> read_item(Embedding& embedding, Realm& realm, const tercel_item& item) {
  if (item.text) return string_from_host(realm, {item.text, item.size});
  return embedding.read(realm, item.value);
}

// What tercel_new_keys gives: the packed keys, and the layout of a literal with them, if there can be one.
enum KeysPart : uint8_t { kPackedKeys, kLayout };

}  // namespace

tercel_status tercel_has(tercel_context* context, tercel_value object, tercel_value key, bool* result) {
  return with_property(context, object, key, [&](Embedding&, Realm& realm, Object* target, PropertyKey name) {
    return store(result, target->has_property(realm, name));
  });
}

tercel_status tercel_has_own(tercel_context* context, tercel_value object, tercel_value key, bool* result) {
  return with_property(context, object, key, [&](Embedding&, Realm& realm, Object* target, PropertyKey name) {
    return store(result, target->has_own_property(realm, name));
  });
}

tercel_status tercel_delete(tercel_context* context, tercel_value object, tercel_value key) {
  return with_property(context, object, key, [](Embedding&, Realm& realm, Object* target, PropertyKey name) {
    return target->delete_property_or_throw(realm, name);
  });
}

tercel_status tercel_own_keys(tercel_context* context, tercel_value object, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector keys;
    TRY(TRY(embedding.read_object(realm, object))->own_keys(realm, keys));
    return array_of_keys(realm, keys);
  });
}

tercel_status tercel_get_descriptor(tercel_context* context, tercel_value object, tercel_value key,
                                    bool* exists, tercel_descriptor* result) {
  return with_property(
      context, object, key,
      [&](Embedding& embedding, Realm& realm, Object* target, PropertyKey name) -> Result<void> {
        PropertyDescriptor own;
        *exists = TRY(target->get_own_property(realm, name, own));
        if (!*exists) return {};
        *result = {.flags = own.attributes | (own.is_accessor() ? TERCEL_ACCESSOR : 0U)};
        if (own.is_accessor()) {
          embedding.write(own.getter, &result->getter);
          embedding.write(own.setter, &result->setter);
        } else {
          embedding.write(own.value, &result->value);
        }
        return {};
      });
}

tercel_status tercel_define_property(tercel_context* context, tercel_value object, tercel_value key,
                                     const tercel_descriptor* given) {
  return with_property(
      context, object, key,
      [&](Embedding& embedding, Realm& realm, Object* target, PropertyKey name) -> Result<void> {
        const auto attributes = static_cast<Attributes>(given->flags & kDefaultAttributes);
        if (!(given->flags & TERCEL_ACCESSOR)) {
          const Value value = TRY(embedding.read(realm, given->value));
          return target->define_property_or_throw(realm, name, PropertyDescriptor::data(value, attributes));
        }
        const auto descriptor =
            PropertyDescriptor::accessor(TRY(embedding.read(realm, given->getter)),
                                         TRY(embedding.read(realm, given->setter)), attributes & ~kWritable);
        for (const Value function : {descriptor.getter, descriptor.setter}) {
          if (!function.is_undefined()) TRY(require_callable(realm, function));
        }
        return target->define_property_or_throw(realm, name, descriptor);
      });
}

tercel_status tercel_define_accessor(tercel_context* context, tercel_value object, const char* name,
                                     tercel_value getter, tercel_value setter) {
  tercel_value key{};
  tercel_status status = tercel_new_key(context, name, std::strlen(name), &key);
  const tercel_descriptor descriptor{TERCEL_ACCESSOR | TERCEL_CONFIGURABLE, {}, getter, setter};
  if (status == TERCEL_OK) status = tercel_define_property(context, object, key, &descriptor);
  tercel_release(context, key);
  return status;
}

tercel_status tercel_get_prototype(tercel_context* context, tercel_value object, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return Value::object_or_null(TRY(TRY(embedding.read_object(realm, object))->get_prototype_of(realm)));
  });
}

tercel_status tercel_set_prototype(tercel_context* context, tercel_value object, tercel_value prototype) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    Object* parent =
        Handles::decode(prototype).is_null() ? nullptr : TRY(embedding.read_object(realm, prototype));
    if (TRY(target->set_prototype_of(realm, parent))) return {};
    return throw_type_error(realm, "Cannot set the prototype of " + describe(target));
  });
}

tercel_status tercel_freeze(tercel_context* context, tercel_value object) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    if (TRY(target->set_integrity_level(realm, IntegrityLevel::kFrozen))) return {};
    return throw_type_error(realm, "Cannot freeze " + describe(target));
  });
}

tercel_status tercel_instance_of(tercel_context* context, tercel_value value, tercel_value constructor,
                                 bool* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    return store(result, instance_of(realm, TRY(embedding.read(realm, value)),
                                     TRY(embedding.read(realm, constructor))));
  });
}

tercel_status tercel_new_keys(tercel_context* context, const char* const* names, size_t count,
                              tercel_value* result) {
  // A literal with more is not built by a layout either.
  constexpr size_t kMaxLiteralKeys = 64;
  return produce(context, result, [&](Embedding&, Realm& realm) -> Result<Value> {
    ValueVector list;
    bool is_literal = count > 0 && count <= kMaxLiteralKeys;
    for (const char* name : std::span(names, count)) {
      const PropertyKey key = TRY(key_from_host(realm, name));
      is_literal = is_literal && !key.is_index() && std::ranges::find(list, key.pack()) == list.end();
      list.push_back(key.pack());
    }
    ValueArray* keys = ValueArray::create(list, count);
    const Value layout = is_literal ? Value::cell(Layout::for_literal(realm, keys)) : Value();
    return Value::cell(ValueArray::of({Value::cell(keys), layout}));
  });
}

tercel_status tercel_new_record(tercel_context* context, tercel_value keys, const tercel_item* items,
                                size_t count, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    const auto* parts = embedding.handles.get(keys).try_as<ValueArray>();
    if (!parts || parts->get(kPackedKeys).as<ValueArray>()->size() != count)
      return throw_type_error(realm, "The host gave something other than one item for each of its keys");
    ValueVector values;
    for (const tercel_item& item : std::span(items, count))
      values.push_back(TRY(read_item(embedding, realm, item)));
    // The keys may have been made for another context.
    auto* layout = parts->get(kLayout).try_as<Layout>();
    if (layout && layout->prototype.get() == realm.intrinsic(Intrinsic::kObjectPrototype))
      return layout->instantiate(Values(values).data());
    Object* record = Object::create(realm);
    for (size_t i = 0; i < count; ++i) {
      const PropertyKey key = PropertyKey::unpack(parts->get(kPackedKeys).as<ValueArray>()->get(i));
      TRY(record->create_data_property_or_throw(realm, key, values[i]));
    }
    return record;
  });
}
