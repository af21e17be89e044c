// The Array constructor, and the making of Array.prototype.

#include "engine/builtins/collections/array_access.h"
#include "engine/builtins/collections/array_callbacks.h"
#include "engine/builtins/collections/array_iterator.h"
#include "engine/builtins/collections/keyed_collection.h"
#include "engine/builtins/common/private_names.h"
#include "engine/builtins/control/array_from_async.h"
#include "engine/builtins/fundamental/object.h"
#include "engine/vm/operations/array_sites.h"

namespace tercel {
namespace {

// That of the instruction which has called the running builtin, or null.
Cell* callers_array_site() {
  const Frame* caller = runtime().top_frame->caller();
  if (!caller || caller->site == 0 || !caller->callee.try_as<Function>()) return nullptr;
  const InlineSite* inlined = caller->inline_site();
  return array_site_after(inlined ? *inlined->instruction
                                  : *reinterpret_cast<const Instruction*>(caller->site));
}

// ECMA-262, Array
Result<Value> array_constructor(Realm& realm, CallArgs args) {
  Object* prototype = nullptr;
  if (args.new_target().is_object() && args.new_target() != args.callee()) {
    prototype = TRY(get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kArrayPrototype));
  }
  if (args.size() == 1 && args[0].is_number()) {
    const uint32_t length = wrap_to_int32(args[0].as_number());
    if (length != args[0].as_number()) return throw_range_error(realm, "Invalid array length");
    return prototype ? Array::create_with_length(realm, length, prototype)
                     : create_array_at(realm, length, callers_array_site());
  }
  if (!prototype && args.size() == 0) return create_array_at(realm, 0, callers_array_site());
  if (!prototype) return Array::create(realm, args.from(0));
  Array* array = TRY(Array::create_with_length(realm, 0, prototype));
  for (const Value item : args.from(0)) TRY(array->push(item));
  return array;
}

// ECMA-262, Array.isArray
Result<Value> array_is_array(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(is_array(realm, args[0])));
}

// The object that Array.from and Array.of fill. `length` holds one number, or nothing.
Result<Object*> construct_array(Realm& realm, Value constructor, Values length) {
  if (is_constructor(constructor) && constructor != realm.intrinsic(Intrinsic::kArray)) {
    return construct(realm, constructor, length);
  }
  return Array::create_with_length(realm, length.empty() ? 0 : static_cast<uint64_t>(length[0].as_number()));
}

// ECMA-262, Array.of
Result<Value> array_of(Realm& realm, CallArgs args) {
  const Value length[] = {Value::integer(args.size())};
  Object* result = TRY(construct_array(realm, args.receiver(), length));
  for (size_t i = 0; i < args.size(); ++i) TRY(define_index(realm, result, i, args[i]));
  TRY(set_length(realm, result, args.size()));
  return result;
}

// ECMA-262, Array.prototype.keys, values and entries
template <IterationKind kKind>
Result<Value> iterate(Realm& realm, CallArgs args) {
  return create_array_iterator(realm, TRY(array_receiver(realm, args)), kKind);
}

// ECMA-262, Array.prototype.toString
Result<Value> array_to_string(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const Value join = TRY(object->get(realm, names().join));
  return call(realm, is_callable(join) ? join : create_object_to_string(realm), object);
}

// $arraySpeciesCreate(object, length)
Result<Value> private_species_create(Realm& realm, CallArgs args) {
  return array_species_create(realm, args[0].as_object(), static_cast<int64_t>(args[1].as_number()));
}

// $constructArray(constructor[, length])
Result<Value> private_construct_array(Realm& realm, CallArgs args) {
  return construct_array(realm, args[0], args.from(1));
}

// $flattenItem(target, index, item) flattens one level, and gives the next free index.
Result<Value> private_flatten_item(Realm& realm, CallArgs args) {
  const auto index = static_cast<int64_t>(args[1].as_number());
  return Value::integer(TRY(flatten_item(realm, args[0].as_object(), index, args[2], 1)));
}

// $holesAfter(array, index, stop) is how many indexes a loop may skip on its way from `index` to `stop`.
Result<Value> private_holes_after(Realm& realm, CallArgs args) {
  const auto index = static_cast<int64_t>(args[1].as_number());
  const auto stop = static_cast<int64_t>(args[2].as_number());
  return Value::integer(holes_after(args[0].as_object(), index, stop, stop < index ? -1 : 1));
}

// $toIterable(items, constructor) reads the @@iterator of `items` now, and gives an object that for-of can
// take without that being read again; or undefined if there is none. `constructor` runs between the two.
Result<Value> private_to_iterable(Realm& realm, CallArgs args) {
  const Value items = args[0];
  if (args[1] == realm.intrinsic(Intrinsic::kArray) && if_plainly_iterable(realm, items)) return items;
  if (items.is_nullish()) return throw_type_error(realm, describe(items) + " is not iterable");
  const Value method = TRY(get_method(realm, items, names().symbol_iterator));
  if (method.is_undefined()) return method;
  const NativeBody open = [](Realm& realm, CallArgs args) {
    return call(realm, args.captured(0), args.captured(1));
  };
  Object* iterable = Object::create(realm);
  iterable->put(names().symbol_iterator, NativeFunction::closure(realm, open, 0, method, items));
  return iterable;
}

Object* create_unscopables() {
  Object* unscopables = Object::create(static_cast<Object*>(nullptr));
  for (const char* name :
       {"at", "copyWithin", "entries", "fill", "find", "findIndex", "findLast", "findLastIndex", "flat",
        "flatMap", "includes", "keys", "toReversed", "toSorted", "toSpliced", "values"}) {
    unscopables->put(PropertyKey::from_text(name), Value::boolean(true));
  }
  return unscopables;
}

// Guards that Object.prototype lacks a property. A script may have added it before it first touched an array.
void guard_absence(Realm& realm, Protocol protocol, PropertyKey key) {
  Object* object_prototype = realm.intrinsic(Intrinsic::kObjectPrototype);
  if (object_prototype->find_own(key)) realm.broken_protocols[static_cast<size_t>(protocol)] = true;
  realm.guard(protocol, object_prototype, key);
}

constexpr Method kFunctions[] = {
    {"isArray", 1, array_is_array, KnownBuiltin::kArrayIsArray},
    {"of", 0, array_of},
};

constexpr Method kMethods[] = {
    {"entries", 0, iterate<IterationKind::kEntries>},
    {"keys", 0, iterate<IterationKind::kKeys>},
};

constexpr Method kPrivateMethods[] = {
    {"$arraySpeciesCreate", 2, private_species_create},
    {"$constructArray", 2, private_construct_array},
    {"$flattenItem", 3, private_flatten_item},
    {"$holesAfter", 3, private_holes_after, KnownBuiltin::kPrivateHolesAfter},
    {"$toIterable", 2, private_to_iterable},
    {"$openMap", 1, private_open_map},
    {"$openSet", 1, private_open_set},
    {"$nextKey", 1, private_next_key, KnownBuiltin::kPrivateNextKey},
    {"$currentValue", 1, private_current_value, KnownBuiltin::kPrivateCurrentValue},
};

}  // namespace

std::span<const Method> collections_private_methods() { return kPrivateMethods; }

void install_array(Realm& realm) {
  Array* prototype =
      Array::create_with_length(realm, 0, realm.intrinsic(Intrinsic::kObjectPrototype)).value();
  prototype->make_watched();
  realm.set_intrinsic(Intrinsic::kArrayPrototype, prototype);
  NativeFunction* constructor =
      define_constructor(realm, Intrinsic::kArray, {"Array", 1, array_constructor}, prototype);
  NativeFunction* values = create_method(realm, {"values", 0, iterate<IterationKind::kValues>});
  realm.set_intrinsic(Intrinsic::kArrayValues, values);
  NativeFunction* to_string = create_method(realm, {"toString", 0, array_to_string});
  realm.set_intrinsic(Intrinsic::kArrayToString, to_string);

  define_methods(realm, constructor, kFunctions);
  define_script_methods(realm, constructor, kArrayCallbackFunctions);
  constructor->put("fromAsync"_key, control_array_from_async(realm), kMethodAttributes);
  define_species(realm, constructor);

  define_methods(realm, prototype, array_reading_methods());
  define_methods(realm, prototype, array_mutating_methods());
  define_methods(realm, prototype, array_sorting_methods());
  define_script_methods(realm, prototype, kArrayCallbackMethods);
  define_methods(realm, prototype, kMethods);
  prototype->put("values"_key, values, kMethodAttributes);
  prototype->put(names().toString, to_string, kMethodAttributes);
  prototype->put(names().symbol_iterator, values, kMethodAttributes);
  prototype->put(names().symbol_unscopables, create_unscopables(), kConfigurable);

  realm.guard(Protocol::kArraySpecies, prototype, names().constructor);
  realm.guard(Protocol::kArraySpecies, constructor, names().symbol_species);
  realm.guard(Protocol::kArraySpecies, prototype, names().symbol_isConcatSpreadable);
  guard_absence(realm, Protocol::kArraySpecies, names().symbol_isConcatSpreadable);
  // The prototypes between an array iterator and Object.prototype guard themselves, when they are made.
  realm.guard(Protocol::kArrayIteration, prototype, names().symbol_iterator);
  guard_absence(realm, Protocol::kArrayIteration, names().return_);
}

}  // namespace tercel
