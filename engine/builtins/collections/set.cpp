// Set, with its operations on two sets.

#include <cmath>

#include "engine/builtins/collections/keyed_collection.h"

namespace tercel {
namespace {

// ECMA-262, Set.prototype.add
Result<Value> add(Realm& realm, CallArgs args) {
  TRY(TRY(receiver_as<SetObject>(realm, args))->put(args[0]));
  return args.receiver();
}

// ECMA-262, Set
Result<Value> set_constructor(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  auto* set =
      TRY(ordinary_create_from_constructor<SetObject>(realm, args.new_target(), Intrinsic::kSetPrototype));
  if (args[0].is_nullish()) return set;
  const Value adder = TRY(get_adder(realm, set, names().add));
  if (!is_builtin(adder, add)) {
    TRY(for_each_item(realm, TRY(get_iterator(realm, args[0])),
                      [&](Value item) { return call(realm, adder, set, {item}); }));
  } else if (Array* array = if_plainly_iterable(realm, args[0])) {
    for (uint32_t i = 0; i < array->length; ++i) TRY(set->put(TRY(get_index(realm, array, i))));
  } else {
    const IteratorRecord record = TRY(get_iterator(realm, args[0]));
    const Collection* source = set->size() ? nullptr : take_whole_collection(record, CellKind::kSet);
    TRY(source ? set->copy_from(source)
               : for_each_item(realm, record, [&](Value item) { return set->put(item); }));
  }
  return set;
}

// The standard's Set Record: the argument of `union` and its kin, which need only look like a Set.
struct SetRecord {
  Result<bool> contains(Realm& realm, Value key) const {
    if (const auto* set = object.try_as<SetObject>(); set && is_builtin(has, collection_has<SetObject>)) {
      return set->find(key) != nullptr;
    }
    return to_boolean(TRY(call(realm, has, object, {key})));
  }
  Result<IteratorRecord> iterate(Realm& realm) const { return get_iterator_from_method(realm, object, keys); }

  Value object;
  double size;
  Value has;
  Value keys;
};

// ECMA-262, GetSetRecord
Result<SetRecord> get_set_record(Realm& realm, Value value) {
  if (!value.is_object()) return throw_type_error(realm, describe(value) + " is not a set-like object");
  Object* object = value.as_object();
  const double size = std::trunc(TRY(to_number(realm, TRY(object->get(realm, names().size)))));
  if (std::isnan(size)) return throw_type_error(realm, "The .size property is NaN");
  if (size < 0) return throw_range_error(realm, "'" + describe(Value::number(size)) + "' is an invalid size");
  const Value has = TRY(object->get(realm, names().has));
  if (!is_callable(has)) return throw_type_error(realm, "The .has property is not a function");
  const Value keys = TRY(object->get(realm, names().keys));
  if (!is_callable(keys)) return throw_type_error(realm, "The .keys property is not a function");
  return SetRecord{value, size, has, keys};
}

SetObject* create_set(Realm& realm) {
  return Object::create_as<SetObject>(realm.intrinsic(Intrinsic::kSetPrototype));
}

Result<SetObject*> copy_set(Realm& realm, const SetObject* set) {
  SetObject* copy = create_set(realm);
  TRY(copy->copy_from(set));
  return copy;
}

// Calls `visit(key, other has key)`, which returns a Result, for each key of `set`, which may change
// meanwhile.
template <class Visit>
Result<void> compare_keys(Realm& realm, const SetObject* set, const SetRecord& other, Visit visit) {
  Cursor cursor;
  while (const Collection::Entry* entry = cursor.next(set)) {
    TRY(runtime().poll());
    const Value key = entry->key;
    TRY(visit(key, TRY(other.contains(realm, key))));
  }
  return {};
}

// Whether `other` answers `expected` when asked if it has each key of `set`.
Result<Value> all_own_keys(Realm& realm, const SetObject* set, const SetRecord& other, bool expected) {
  Cursor cursor;
  while (const Collection::Entry* entry = cursor.next(set)) {
    TRY(runtime().poll());
    if (TRY(other.contains(realm, entry->key)) != expected) return Value::boolean(false);
  }
  return Value::boolean(true);
}

// Whether `set` answers `expected` when asked if it has each key of `other`.
Result<Value> all_other_keys(Realm& realm, const SetObject* set, const SetRecord& other, bool expected) {
  const IteratorRecord record = TRY(other.iterate(realm));
  for (;;) {
    const Value key = TRY(iterator_step_value(realm, record));
    if (key.is_hole()) return Value::boolean(true);
    if ((set->find(key) != nullptr) != expected) {
      TRY(iterator_close(realm, record.iterator));
      return Value::boolean(false);
    }
  }
}

// ECMA-262, Set.prototype.union
Result<Value> set_union(Realm& realm, SetObject* set, const SetRecord& other) {
  const IteratorRecord record = TRY(other.iterate(realm));
  SetObject* result = TRY(copy_set(realm, set));
  TRY(for_each_item(realm, record, [&](Value key) { return result->put(key); }));
  return result;
}

// ECMA-262, Set.prototype.intersection
Result<Value> intersection(Realm& realm, SetObject* set, const SetRecord& other) {
  SetObject* result = create_set(realm);
  const auto keep = [&](Value key, bool is_in_both) {
    return is_in_both ? result->put(key) : Result<void>();
  };
  if (set->size() <= other.size) {
    TRY(compare_keys(realm, set, other, keep));
  } else {
    TRY(for_each_item(realm, TRY(other.iterate(realm)),
                      [&](Value key) { return keep(key, set->find(key)); }));
  }
  return result;
}

// ECMA-262, Set.prototype.difference
Result<Value> difference(Realm& realm, SetObject* set, const SetRecord& other) {
  SetObject* result = TRY(copy_set(realm, set));
  if (set->size() <= other.size) {
    TRY(compare_keys(realm, result, other,
                     [&](Value key, bool is_in_both) { return is_in_both ? result->remove(key) : false; }));
  } else {
    TRY(for_each_item(realm, TRY(other.iterate(realm)), [&](Value key) { return result->remove(key); }));
  }
  return result;
}

// ECMA-262, Set.prototype.symmetricDifference
Result<Value> symmetric_difference(Realm& realm, SetObject* set, const SetRecord& other) {
  const IteratorRecord record = TRY(other.iterate(realm));
  SetObject* result = TRY(copy_set(realm, set));
  TRY(for_each_item(realm, record, [&](Value key) -> Result<void> {
    if (!set->find(key)) return result->put(key);
    TRY(result->remove(key));
    return {};
  }));
  return result;
}

// ECMA-262, Set.prototype.isSubsetOf
Result<Value> is_subset_of(Realm& realm, SetObject* set, const SetRecord& other) {
  return set->size() > other.size ? Value::boolean(false) : all_own_keys(realm, set, other, true);
}

// ECMA-262, Set.prototype.isSupersetOf
Result<Value> is_superset_of(Realm& realm, SetObject* set, const SetRecord& other) {
  return set->size() < other.size ? Value::boolean(false) : all_other_keys(realm, set, other, true);
}

// ECMA-262, Set.prototype.isDisjointFrom
Result<Value> is_disjoint_from(Realm& realm, SetObject* set, const SetRecord& other) {
  return (set->size() <= other.size ? all_own_keys : all_other_keys)(realm, set, other, false);
}

// The steps that the seven methods above begin with.
template <auto kOperation>
Result<Value> with_other_set(Realm& realm, CallArgs args) {
  SetObject* set = TRY(receiver_as<SetObject>(realm, args));
  return kOperation(realm, set, TRY(get_set_record(realm, args[0])));
}

constexpr Method kMethods[] = {
    {"has", 1, collection_has<SetObject>, KnownBuiltin::kSetHas},
    {"add", 1, add, KnownBuiltin::kSetAdd},
    {"delete", 1, collection_delete<SetObject>},
    {"clear", 0, collection_clear<SetObject>},
    {"entries", 0, collection_iterate<SetObject, IterationKind::kEntries>},
    {"values", 0, collection_iterate<SetObject, IterationKind::kValues>, KnownBuiltin::kSetValues},
    {"union", 1, with_other_set<set_union>},
    {"intersection", 1, with_other_set<intersection>},
    {"difference", 1, with_other_set<difference>},
    {"symmetricDifference", 1, with_other_set<symmetric_difference>},
    {"isSubsetOf", 1, with_other_set<is_subset_of>},
    {"isSupersetOf", 1, with_other_set<is_superset_of>},
    {"isDisjointFrom", 1, with_other_set<is_disjoint_from>},
};

constexpr Getter kGetters[] = {{"size", collection_size<SetObject>, nullptr, KnownBuiltin::kSetSize}};

constexpr ScriptMethod kScriptMethods[] = {
    {"forEach", 1, R"js(function (callback, thisArg) {
      const iterator = $openSet(this);
      if (!$isCallable(callback)) $throwNotCallable(callback);
      for (let key; (key = $nextKey(iterator)) !== iterator;) $call(callback, thisArg, key, key, this);
    })js"},
};

}  // namespace

void install_set(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kSetPrototype);
  define_species(realm, define_constructor(realm, Intrinsic::kSet, {"Set", 0, set_constructor}, prototype));
  define_methods(realm, prototype, kMethods);
  define_script_methods(realm, prototype, kScriptMethods);
  define_getters(realm, prototype, kGetters);
  define_to_string_tag(prototype, "Set");
  const Value values = prototype->peek("values"_key);
  prototype->put(names().keys, values, kMethodAttributes);
  prototype->put(names().symbol_iterator, values, kMethodAttributes);
}

}  // namespace tercel
