// What the constructors and methods of Map, Set and their weak kin share.

#include "engine/builtins/collections/keyed_collection.h"
#include "engine/builtins/collections/collection_iterator.h"

namespace tercel {
namespace {

// ECMA-262, %MapIteratorPrototype%.next and %SetIteratorPrototype%.next
template <class Iterator>
Result<Value> step(Realm& realm, Value receiver) {
  auto* iterator = receiver.try_as<Iterator>();
  if (!iterator) return throw_incompatible_iterator(realm, receiver);
  const Collection::Entry* entry = iterator->next();
  if (!entry) return Value::hole();
  if (iterator->iteration == IterationKind::kKeys) return entry->key.get();
  const Value value = std::is_same_v<Iterator, MapIterator> ? entry->value.get() : entry->key.get();
  if (iterator->iteration == IterationKind::kValues) return value;
  return create_entry(realm, entry->key, value);
}

template <class T>
Result<Value> open_for_each(Realm& realm, Value receiver, const char* class_name) {
  if (T* collection = receiver.try_as<T>()) {
    return create_collection_iterator(realm, collection, IterationKind::kKeys);
  }
  return throw_type_error(realm, std::string("Method ") + class_name +
                                     ".prototype.forEach called on incompatible receiver " +
                                     describe(receiver));
}

}  // namespace

Object* create_collection_iterator(Realm& realm, Collection* collection, IterationKind iteration) {
  CollectionIterator* iterator = nullptr;
  if (collection->kind() == CellKind::kMap) {
    iterator = Object::create_as<MapIterator>(realm.intrinsic(Intrinsic::kMapIteratorPrototype));
  } else {
    iterator = Object::create_as<SetIterator>(realm.intrinsic(Intrinsic::kSetIteratorPrototype));
  }
  iterator->collection.set(iterator, collection);
  iterator->iteration = iteration;
  return iterator;
}

Result<IterationKind> preview_collection_iterator(Realm& realm, Object* iterator, Array* items) {
  const auto* original = static_cast<CollectionIterator*>(iterator);
  if (!original->collection) return original->iteration;
  auto* copy = static_cast<CollectionIterator*>(
      create_collection_iterator(realm, original->collection, original->iteration));
  copy->cursor = original->cursor;
  const auto next = copy->kind() == MapIterator::kKind ? step<MapIterator> : step<SetIterator>;
  for (Value item; !(item = TRY(next(realm, copy))).is_hole();) {
    TRY(runtime().poll());
    TRY(items->push(item));
  }
  return original->iteration;
}

Collection* take_whole_collection(const IteratorRecord& record, CellKind kind) {
  const bool is_map = kind == CellKind::kMap;
  const auto* next = record.next.try_as<NativeFunction>();
  if (!next || next->step != (is_map ? step<MapIterator> : step<SetIterator>)) return nullptr;
  if (record.iterator.as_object()->kind() != (is_map ? MapIterator::kKind : SetIterator::kKind))
    return nullptr;
  auto* iterator = record.iterator.as<CollectionIterator>();
  if (iterator->cursor.table || (iterator->iteration == IterationKind::kEntries) != is_map) return nullptr;
  Collection* collection = iterator->collection;
  iterator->finish();
  return collection;
}

Result<Value> get_adder(Realm& realm, Object* collection, PropertyKey name) {
  const Value adder = TRY(collection->get(realm, name));
  if (is_callable(adder)) return adder;
  return throw_type_error(realm, "'" + describe(adder) + "' returned for property '" + name.describe() +
                                     "' of object '" + describe(collection) + "' is not a function");
}

Result<Value> private_open_map(Realm& realm, CallArgs args) {
  return open_for_each<MapObject>(realm, args[0], "Map");
}

Result<Value> private_open_set(Realm& realm, CallArgs args) {
  return open_for_each<SetObject>(realm, args[0], "Set");
}

Result<Value> private_next_key(Realm& realm, CallArgs args) {
  const Collection::Entry* entry = args[0].as<CollectionIterator>()->next();
  return entry ? entry->key.get() : args[0];
}

Result<Value> private_current_value(Realm& realm, CallArgs args) {
  return args[0].as<CollectionIterator>()->cursor.current()->value.get();
}

void install_map_iterator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kMapIteratorPrototype, Intrinsic::kIteratorPrototype);
  realm.set_intrinsic(Intrinsic::kMapIteratorNext, define_next<step<MapIterator>>(realm, prototype));
  define_to_string_tag(prototype, "Map Iterator");
}

void install_set_iterator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kSetIteratorPrototype, Intrinsic::kIteratorPrototype);
  realm.set_intrinsic(Intrinsic::kSetIteratorNext, define_next<step<SetIterator>>(realm, prototype));
  define_to_string_tag(prototype, "Set Iterator");
}

}  // namespace tercel
