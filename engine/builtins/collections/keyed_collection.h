#pragma once

// What Map and Set share with each other, and with their weak kin.

#include "engine/builtins/collections/array_access.h"
#include "engine/builtins/collections/array_iterator.h"
#include "engine/builtins/collections/hash_table.h"
#include "engine/builtins/collections/iteration.h"

namespace tercel {

// An iterator over a Map or a Set.
Object* create_collection_iterator(Realm& realm, Collection* collection, IterationKind iteration);

// Appends to `items` what such an iterator has still to give, and leaves it where it is.
Result<IterationKind> preview_collection_iterator(Realm& realm, Object* iterator, Array* items);

// If this iterator has yet to start, and all that it will do is to give the entries of a collection of
// `kind`: finishes it, and returns that collection. Otherwise null.
Collection* take_whole_collection(const IteratorRecord& record, CellKind kind);

// Reads the `set` or `add` that a constructor fills its new collection with.
Result<Value> get_adder(Realm& realm, Object* collection, PropertyKey name);
// Whether `function` is the builtin with this body.
inline bool is_builtin(Value function, NativeBody body) {
  const auto* native = function.try_as<NativeFunction>();
  return native && native->body == body;
}

// The loop of AddEntriesFromIterable. `add(key, value)` returns a Result.
template <class Add>
Result<void> add_entries(Realm& realm, const IteratorRecord& record, Add add) {
  return for_each_item(realm, record, [&](Value entry) -> Result<void> {
    if (!entry.is_object()) {
      return throw_type_error(realm, "Iterator value " + describe(entry) + " is not an entry object");
    }
    const Value key = TRY(get_index(realm, entry.as_object(), 0));
    TRY(add(key, TRY(get_index(realm, entry.as_object(), 1))));
    return {};
  });
}

// The methods that are the same for Map and Set, with T as MapObject or SetObject.

template <class T>
Result<Value> collection_clear(Realm& realm, CallArgs args) {
  TRY(receiver_as<T>(realm, args))->clear();
  return Value::undefined();
}

template <class T>
Result<Value> collection_delete(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(TRY(receiver_as<T>(realm, args))->remove(args[0])));
}

template <class T>
Result<Value> collection_has(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(receiver_as<T>(realm, args))->find(args[0]) != nullptr);
}

template <class T>
Result<Value> collection_size(Realm& realm, CallArgs args) {
  return Value::integer(TRY(receiver_as<T>(realm, args))->size());
}

template <class T, IterationKind kIteration>
Result<Value> collection_iterate(Realm& realm, CallArgs args) {
  return create_collection_iterator(realm, TRY(receiver_as<T>(realm, args)), kIteration);
}

// The private names behind `forEach`. $openMap(map) and $openSet(set) check their argument, and give an
// iterator that no script sees.
Result<Value> private_open_map(Realm& realm, CallArgs args);
Result<Value> private_open_set(Realm& realm, CallArgs args);
// $nextKey(iterator) gives the iterator itself at the end.
Result<Value> private_next_key(Realm& realm, CallArgs args);
// $currentValue(iterator) is the value of the key that $nextKey has just given.
Result<Value> private_current_value(Realm& realm, CallArgs args);

}  // namespace tercel
