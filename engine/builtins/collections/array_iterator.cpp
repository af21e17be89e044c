// %ArrayIteratorPrototype%, for arrays and typed arrays.

#include "engine/builtins/collections/array_iterator.h"

#include "engine/builtins/collections/array_access.h"
#include "engine/builtins/collections/iteration.h"
#include "engine/object/typed_array.h"

namespace tercel {
namespace {

// ECMA-262, %ArrayIteratorPrototype%.next
Result<Value> step(Realm& realm, Value receiver) {
  auto* iterator = receiver.try_as<ArrayIterator>();
  if (!iterator) return throw_incompatible_iterator(realm, receiver);
  Object* array = iterator->array;
  if (!array) return Value::hole();
  const int64_t index = iterator->next_index;
  const auto* typed = array->try_as<TypedArray>();
  if (typed && typed->is_out_of_bounds()) {
    return throw_type_error(realm, "Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer");
  }
  if (index >= (typed ? static_cast<int64_t>(typed->length()) : TRY(length_of(realm, array)))) {
    iterator->array.set(iterator, nullptr);
    return Value::hole();
  }
  iterator->next_index = index + 1;
  if (iterator->iteration == IterationKind::kKeys) return Value::integer(index);
  const Value item = typed ? typed->load_element(index) : TRY(get_index(realm, array, index));
  if (iterator->iteration == IterationKind::kValues) return item;
  return create_entry(realm, Value::integer(index), item);
}

}  // namespace

Object* create_array_iterator(Realm& realm, Object* array, IterationKind kind, int64_t start) {
  auto* iterator = Object::create_as<ArrayIterator>(realm.intrinsic(Intrinsic::kArrayIteratorPrototype));
  iterator->array.set(iterator, array);
  iterator->iteration = kind;
  iterator->next_index = start;
  return iterator;
}

void install_array_iterator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kArrayIteratorPrototype, Intrinsic::kIteratorPrototype);
  realm.set_intrinsic(Intrinsic::kArrayIteratorNext, define_next<step>(realm, prototype));
  define_to_string_tag(prototype, "Array Iterator");
  realm.guard(Protocol::kArrayIteration, prototype, names().next);
  realm.guard(Protocol::kArrayIteration, prototype, names().return_);
}

}  // namespace tercel
