// ECMA-262, the Object constructor.

#include "engine/builtins/fundamental/object.h"

#include "engine/object/shape.h"
#include "engine/vm/feedback/cached_access.h"
#include "engine/vm/operations/calls.h"
#include "engine/vm/operations/descriptor_object.h"

namespace tercel {
namespace {

enum class KeyFilter : uint8_t { kStrings, kSymbols, kAll };

bool admits(KeyFilter filter, PropertyKey key) {
  return filter == KeyFilter::kAll || key.is_symbol() == (filter == KeyFilter::kSymbols);
}

Result<Value> get_if_enumerable(Realm& realm, Object* object, PropertyKey key) {
  PropertyDescriptor descriptor;
  if (!TRY(object->get_own_property(realm, key, descriptor)) || !descriptor.is(kEnumerable))
    return Value::hole();
  return object->is_exotic() || descriptor.is_accessor() ? object->get(realm, key) : descriptor.value;
}

// Calls `visit(key, value)`, which returns Result<void>, for each enumerable own property in order.
// A plain object is read through its shape, for as long as the getters and `visit` leave that alone.
template <class Visit>
Result<void> for_each_enumerable(Realm& realm, Object* object, KeyFilter filter, Visit visit) {
  using Entry = PropertyTable::Entry;
  Shape* shape = object->shape();
  const bool is_plain = object->kind() == CellKind::kObject && object->element_mode() == ElementMode::kNone &&
                        !shape->is_dictionary();
  if (is_plain && shape->property_count <= Shape::kMaxSharedProperties) {
    // A copy, because the shape may lose its table when any object changes.
    Entry entries[Shape::kMaxSharedProperties];
    size_t count = 0;
    bool has_symbols = false;
    for (const Entry& entry : shape->properties()->entries()) {
      if (entry.state == Entry::State::kDeleted) continue;
      entries[count++] = entry;
      has_symbols |= entry.key().is_symbol();
    }
    for (const KeyFilter pass : {KeyFilter::kStrings, KeyFilter::kSymbols}) {
      if (pass == KeyFilter::kSymbols && (!has_symbols || filter == KeyFilter::kStrings)) break;
      for (const Entry& entry : std::span(entries, count)) {
        const PropertyKey key = entry.key();
        if (!admits(pass, key) || key.is_private()) continue;
        const bool is_direct = object->shape() == shape &&
                               (entry.property.attributes & (kEnumerable | kAccessor)) == kEnumerable;
        const Value value =
            is_direct ? object->load(entry.property) : TRY(get_if_enumerable(realm, object, key));
        if (!value.is_hole()) TRY(visit(key, value));
      }
    }
    return {};
  }

  ValueVector keys;
  TRY(object->own_keys(realm, keys));
  for (const Value packed : keys) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    if (!admits(filter, key)) continue;
    const Value value = TRY(get_if_enumerable(realm, object, key));
    if (!value.is_hole()) TRY(visit(key, value));
  }
  return {};
}

// An array of the own keys for which `wanted(key)`, a Result<bool>, is true.
template <class Wanted>
Result<Value> select_own_keys(Realm& realm, Object* object, Wanted wanted) {
  ValueVector keys;
  TRY(object->own_keys(realm, keys));
  size_t count = 0;
  for (const Value packed : keys) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    if (TRY(wanted(key))) keys.set(count++, key.to_value());
  }
  keys.truncate(count);
  return Array::create(realm, keys);
}

Result<Value> own_keys_array(Realm& realm, Object* object, KeyFilter filter) {
  // Code that copies or compares objects asks each for its symbols, and few have any.
  const auto is_symbol = [](const PropertyTable::Entry& entry) {
    return entry.state == PropertyTable::Entry::State::kName && entry.key().is_symbol();
  };
  if (filter == KeyFilter::kSymbols && !object->is_exotic() &&
      std::ranges::none_of(object->shape()->properties()->entries(), is_symbol))
    return Array::create(realm);
  return select_own_keys(realm, object, [&](PropertyKey key) -> Result<bool> { return admits(filter, key); });
}

// ECMA-262, ObjectDefineProperties
Result<Value> define_properties_from(Realm& realm, Object* object, Value properties) {
  constexpr size_t kRecordSize = 6;
  ValueVector records;
  TRY(for_each_enumerable(realm, TRY(to_object(realm, properties)), KeyFilter::kAll,
                          [&](PropertyKey key, Value value) -> Result<void> {
                            const PropertyDescriptor descriptor = TRY(to_property_descriptor(realm, value));
                            for (const Value field :
                                 {key.pack(), descriptor.value, descriptor.getter, descriptor.setter,
                                  Value::int32(descriptor.attributes), Value::int32(descriptor.present)})
                              records.push_back(field);
                            return {};
                          }));
  for (const Value* record = records.begin(); record != records.end(); record += kRecordSize) {
    TRY(runtime().poll());
    const PropertyDescriptor descriptor = {record[1], record[2], record[3],
                                           static_cast<Attributes>(record[4].as_int32()),
                                           static_cast<Attributes>(record[5].as_int32())};
    TRY(object->define_property_or_throw(realm, PropertyKey::unpack(record[0]), descriptor));
  }
  return object;
}

Result<Value> construct_object(Realm& realm, CallArgs args) {
  if (!args.new_target().is_undefined() && args.new_target() != args.callee())
    return Object::create(
        TRY(get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kObjectPrototype)));
  if (args[0].is_nullish()) return Object::create(realm);
  return to_object(realm, args[0]);
}

Result<Value> assign(Realm& realm, CallArgs args) {
  Object* target = TRY(to_object(realm, args[0]));
  for (const Value source : args.from(1)) {
    if (source.is_nullish()) continue;
    TRY(for_each_enumerable(
        realm, TRY(to_object(realm, source)), KeyFilter::kAll,
        [&](PropertyKey key, Value value) { return set_property(realm, target, key, value); }));
  }
  return target;
}

Result<Value> create(Realm& realm, CallArgs args) {
  Object* object = Object::create(TRY(to_prototype(realm, args[0])));
  return args[1].is_undefined() ? object : define_properties_from(realm, object, args[1]);
}

Result<Value> define_properties(Realm& realm, CallArgs args) {
  if (!args[0].is_object()) return throw_type_error(realm, "Object.defineProperties called on non-object");
  return define_properties_from(realm, args[0].as_object(), args[1]);
}

Result<Value> define_property(Realm& realm, CallArgs args) {
  if (!args[0].is_object()) return throw_type_error(realm, "Object.defineProperty called on non-object");
  const PropertyKey key = TRY(to_property_key(realm, args[1]));
  TRY(args[0].as_object()->define_property_or_throw(realm, key, TRY(to_property_descriptor(realm, args[2]))));
  return args[0];
}

Result<Value> keys(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args[0]));
  if (const Value cached = cached_enumerable_keys(object); !cached.is_hole())
    return Array::create(realm, List(cached).items());
  return select_own_keys(realm, object, [&](PropertyKey key) -> Result<bool> {
    PropertyDescriptor descriptor;
    return !key.is_symbol() && TRY(object->get_own_property(realm, key, descriptor)) &&
           descriptor.is(kEnumerable);
  });
}

template <bool kWithKeys>
Result<Value> values_or_entries(Realm& realm, CallArgs args) {
  ValueVector items;
  TRY(for_each_enumerable(realm, TRY(to_object(realm, args[0])), KeyFilter::kStrings,
                          [&](PropertyKey key, Value value) -> Result<void> {
                            if constexpr (kWithKeys) {
                              const Value entry[] = {key.to_value(), value};
                              value = Array::create(realm, entry);
                            }
                            items.push_back(value);
                            return {};
                          }));
  return Array::create(realm, items);
}

Result<Value> from_entries(Realm& realm, CallArgs args) {
  Object* object = Object::create(realm);
  TRY(for_each_item(realm, TRY(get_iterator(realm, args[0])), [&](Value entry) -> Result<void> {
    if (!entry.is_object())
      return throw_type_error(realm, "Iterator value " + describe(entry) + " is not an entry object");
    const Value key = TRY(entry.as_object()->get(realm, PropertyKey::from_index(0)));
    const Value value = TRY(entry.as_object()->get(realm, PropertyKey::from_index(1)));
    return object->create_data_property_or_throw(realm, TRY(to_property_key(realm, key)), value);
  }));
  return object;
}

Result<Value> group_by(Realm& realm, CallArgs args) {
  if (args[0].is_nullish()) return throw_type_error(realm, "Object.groupBy called on null or undefined");
  const auto callback = TRY(RepeatedCall<2>::prepare(TRY(require_callable(realm, args[1]))));
  Object* groups = Object::create(static_cast<Object*>(nullptr));
  int64_t index = 0;
  TRY(for_each_item(realm, TRY(get_iterator(realm, args[0])), [&](Value item) -> Result<void> {
    const Value name = TRY(callback(item, Value::integer(index++)));
    const PropertyKey key = TRY(to_property_key(realm, name));
    if (auto* group = TRY(groups->get(realm, key)).try_as<Array>()) return group->push(item);
    return groups->create_data_property_or_throw(realm, key, Array::create(realm, Values(&item, 1)));
  }));
  return groups;
}

Result<Value> get_own_property_descriptor(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args[0]));
  return own_descriptor_object(realm, object, TRY(to_property_key(realm, args[1])));
}

Result<Value> get_own_property_descriptors(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args[0]));
  ValueVector keys;
  TRY(object->own_keys(realm, keys));
  Object* descriptors = Object::create(realm);
  for (const Value packed : keys) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    const Value descriptor = TRY(own_descriptor_object(realm, object, key));
    if (!descriptor.is_undefined()) TRY(descriptors->create_data_property_or_throw(realm, key, descriptor));
  }
  return descriptors;
}

template <KeyFilter kFilter>
Result<Value> get_own_property_keys(Realm& realm, CallArgs args) {
  return own_keys_array(realm, TRY(to_object(realm, args[0])), kFilter);
}

Result<Value> get_prototype_of(Realm& realm, CallArgs args) {
  return Value::object_or_null(TRY(TRY(to_object(realm, args[0]))->get_prototype_of(realm)));
}

Result<Value> set_prototype_of(Realm& realm, CallArgs args) {
  if (args[0].is_nullish())
    return throw_type_error(realm, "Object.setPrototypeOf called on null or undefined");
  Object* prototype = TRY(to_prototype(realm, args[1]));
  if (args[0].is_object()) TRY(set_prototype_or_throw(realm, args[0].as_object(), prototype));
  return args[0];
}

Result<Value> has_own(Realm& realm, CallArgs args) {
  if (const Value known = has_own_if_known(args[0], args[1]); !known.is_hole()) return known;
  Object* object = TRY(to_object(realm, args[0]));
  return Value::boolean(TRY(object->has_own_property(realm, TRY(to_property_key(realm, args[1])))));
}

Result<Value> is(Realm& realm, CallArgs args) { return Value::boolean(same_value(args[0], args[1])); }

Result<Value> is_extensible(Realm& realm, CallArgs args) {
  return Value::boolean(args[0].is_object() && TRY(args[0].as_object()->is_extensible(realm)));
}

Result<Value> prevent_extensions(Realm& realm, CallArgs args) {
  if (args[0].is_object() && !TRY(args[0].as_object()->prevent_extensions(realm)))
    return throw_type_error(realm, "Cannot prevent extensions");
  return args[0];
}

template <IntegrityLevel kLevel>
Result<Value> set_integrity(Realm& realm, CallArgs args) {
  if (args[0].is_object() && !TRY(args[0].as_object()->set_integrity_level(realm, kLevel)))
    return throw_type_error(realm, kLevel == IntegrityLevel::kFrozen ? "Cannot freeze" : "Cannot seal");
  return args[0];
}

template <IntegrityLevel kLevel>
Result<Value> test_integrity(Realm& realm, CallArgs args) {
  return Value::boolean(!args[0].is_object() ||
                        TRY(args[0].as_object()->test_integrity_level(realm, kLevel)));
}

constexpr Method kStatics[] = {
    {"assign", 2, assign},
    {"getOwnPropertyDescriptor", 2, get_own_property_descriptor},
    {"getOwnPropertyDescriptors", 1, get_own_property_descriptors},
    {"getOwnPropertyNames", 1, get_own_property_keys<KeyFilter::kStrings>},
    {"getOwnPropertySymbols", 1, get_own_property_keys<KeyFilter::kSymbols>},
    {"hasOwn", 2, has_own, KnownBuiltin::kObjectHasOwn},
    {"is", 2, is, KnownBuiltin::kObjectIs},
    {"preventExtensions", 1, prevent_extensions},
    {"seal", 1, set_integrity<IntegrityLevel::kSealed>},
    {"create", 2, create},
    {"defineProperties", 2, define_properties},
    {"defineProperty", 3, define_property},
    {"freeze", 1, set_integrity<IntegrityLevel::kFrozen>},
    {"getPrototypeOf", 1, get_prototype_of, KnownBuiltin::kObjectGetPrototypeOf},
    {"setPrototypeOf", 2, set_prototype_of},
    {"isExtensible", 1, is_extensible},
    {"isFrozen", 1, test_integrity<IntegrityLevel::kFrozen>},
    {"isSealed", 1, test_integrity<IntegrityLevel::kSealed>},
    {"keys", 1, keys},
    {"entries", 1, values_or_entries<true>},
    {"fromEntries", 1, from_entries},
    {"values", 1, values_or_entries<false>},
    {"groupBy", 2, group_by},
};

}  // namespace

Result<Value> own_keys_array(Realm& realm, Object* object) {
  return own_keys_array(realm, object, KeyFilter::kAll);
}

Result<Object*> to_prototype(Realm& realm, Value value) {
  if (value.is_object()) return value.as_object();
  if (value.is_null()) return nullptr;
  return throw_type_error(realm, "Object prototype may only be an Object or null: " + describe(value));
}

Result<void> set_prototype_or_throw(Realm& realm, Object* object, Object* prototype) {
  if (TRY(object->set_prototype_of(realm, prototype))) return {};
  if (object->kind() == CellKind::kProxy)
    return throw_type_error(realm, "'setPrototypeOf' on proxy: trap returned falsish");
  if (object->kind() == CellKind::kImmutablePrototype)
    return throw_type_error(realm,
                            "Immutable prototype object 'Object.prototype' cannot have their prototype set");
  if (!TRY(object->is_extensible(realm)))
    return throw_type_error(realm, describe(object) + " is not extensible");
  return throw_type_error(realm, "Cyclic __proto__ value");
}

void install_object(Realm& realm) {
  Object* prototype = Object::create_as<ImmutablePrototype>(static_cast<Object*>(nullptr));
  realm.set_intrinsic(Intrinsic::kObjectPrototype, prototype);
  prototype->make_watched();
  define_methods(realm,
                 define_constructor(realm, Intrinsic::kObject,
                                    {"Object", 1, construct_object, KnownBuiltin::kObject}, prototype),
                 kStatics);
  fill_object_prototype(realm, prototype);
}

}  // namespace tercel
