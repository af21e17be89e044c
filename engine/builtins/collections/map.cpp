// Map.

#include "engine/builtins/collections/keyed_collection.h"
#include "engine/builtins/collections/lookup.h"
#include "engine/vm/operations/calls.h"

namespace tercel {
namespace {

// ECMA-262, Map.prototype.get
Result<Value> get(Realm& realm, CallArgs args) {
  return map_get(TRY(receiver_as<MapObject>(realm, args)), args[0]);
}

// ECMA-262, Map.prototype.set
Result<Value> set(Realm& realm, CallArgs args) {
  TRY(TRY(receiver_as<MapObject>(realm, args))->put(args[0], args[1]));
  return args.receiver();
}

// ECMA-262, Map.prototype.getOrInsert
Result<Value> get_or_insert(Realm& realm, CallArgs args) {
  MapObject* map = TRY(receiver_as<MapObject>(realm, args));
  if (const Collection::Entry* entry = map->find(args[0])) return entry->value.get();
  TRY(map->put(args[0], args[1]));
  return args[1];
}

// ECMA-262, Map.prototype.getOrInsertComputed
Result<Value> get_or_insert_computed(Realm& realm, CallArgs args) {
  MapObject* map = TRY(receiver_as<MapObject>(realm, args));
  TRY(require_callable(realm, args[1]));
  if (const Collection::Entry* entry = map->find(args[0])) return entry->value.get();
  const Value value = TRY(call(realm, args[1], Value::undefined(), {canonical_key(args[0])}));
  TRY(map->put(args[0], value));
  return value;
}

// ECMA-262, Map
Result<Value> map_constructor(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  auto* map =
      TRY(ordinary_create_from_constructor<MapObject>(realm, args.new_target(), Intrinsic::kMapPrototype));
  if (args[0].is_nullish()) return map;
  const Value adder = TRY(get_adder(realm, map, names().set));
  const IteratorRecord record = TRY(get_iterator(realm, args[0]));
  if (!is_builtin(adder, set)) {
    TRY(add_entries(realm, record,
                    [&](Value key, Value value) { return call(realm, adder, map, {key, value}); }));
  } else if (const Collection* source =
                 map->size() ? nullptr : take_whole_collection(record, CellKind::kMap)) {
    TRY(map->copy_from(source));
  } else {
    TRY(add_entries(realm, record, [&](Value key, Value value) { return map->put(key, value); }));
  }
  return map;
}

// ECMA-262, Map.groupBy
Result<Value> group_by(Realm& realm, CallArgs args) {
  if (args[0].is_nullish()) return throw_type_error(realm, "Map.groupBy called on null or undefined");
  const auto callback = TRY(RepeatedCall<2>::prepare(TRY(require_callable(realm, args[1]))));
  auto* groups = Object::create_as<MapObject>(realm.intrinsic(Intrinsic::kMapPrototype));
  int64_t index = 0;
  TRY(for_each_item(realm, TRY(get_iterator(realm, args[0])), [&](Value item) -> Result<void> {
    const Value key = TRY(callback(item, Value::integer(index++)));
    if (const Collection::Entry* group = groups->find(key)) return group->value.as<Array>()->push(item);
    return groups->put(key, Array::create(realm, Values(&item, 1)));
  }));
  return groups;
}

constexpr Method kFunctions[] = {{"groupBy", 2, group_by}};

constexpr Method kMethods[] = {
    {"get", 1, get, KnownBuiltin::kMapGet},
    {"set", 2, set, KnownBuiltin::kMapSet},
    {"has", 1, collection_has<MapObject>, KnownBuiltin::kMapHas},
    {"delete", 1, collection_delete<MapObject>},
    {"clear", 0, collection_clear<MapObject>},
    {"entries", 0, collection_iterate<MapObject, IterationKind::kEntries>, KnownBuiltin::kMapEntries},
    {"keys", 0, collection_iterate<MapObject, IterationKind::kKeys>},
    {"values", 0, collection_iterate<MapObject, IterationKind::kValues>},
    {"getOrInsert", 2, get_or_insert},
    {"getOrInsertComputed", 2, get_or_insert_computed},
};

constexpr Getter kGetters[] = {{"size", collection_size<MapObject>, nullptr, KnownBuiltin::kMapSize}};

constexpr ScriptMethod kScriptMethods[] = {
    {"forEach", 1, R"js(function (callback, thisArg) {
      const iterator = $openMap(this);
      if (!$isCallable(callback)) $throwNotCallable(callback);
      for (let key; (key = $nextKey(iterator)) !== iterator;) {
        $call(callback, thisArg, $currentValue(iterator), key, this);
      }
    })js"},
};

}  // namespace

void install_map(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kMapPrototype);
  Object* constructor = define_constructor(realm, Intrinsic::kMap, {"Map", 0, map_constructor}, prototype);
  define_methods(realm, constructor, kFunctions);
  define_species(realm, constructor);
  define_methods(realm, prototype, kMethods);
  define_script_methods(realm, prototype, kScriptMethods);
  define_getters(realm, prototype, kGetters);
  define_to_string_tag(prototype, "Map");
  prototype->put(names().symbol_iterator, prototype->peek("entries"_key), kMethodAttributes);
}

}  // namespace tercel
