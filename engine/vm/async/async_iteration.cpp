// The steps of `for await`, and the adapter for iterators that are not async.

#include "engine/vm/async/async_iteration.h"

#include "engine/vm/async/protocol.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

Result<Value> find_async_iterator(Realm& realm, Value iterable) {
  const Value method = TRY(get_method(realm, iterable, names().symbol_asyncIterator));
  if (!method.is_undefined()) {
    const Value iterator = TRY(call(realm, method, iterable));
    if (iterator.is_object()) return iterator;
    return throw_type_error(realm, "Result of the Symbol.asyncIterator method is not an object");
  }
  const Value sync_method = TRY(get_method(realm, iterable, names().symbol_iterator));
  if (sync_method.is_undefined()) return Value();
  const IteratorRecord record = TRY(get_iterator_from_method(realm, iterable, sync_method));
  auto* wrapper =
      Object::create_as<AsyncFromSyncIterator>(realm.intrinsic(Intrinsic::kAsyncFromSyncIteratorPrototype));
  wrapper->iterator.set(wrapper, record.iterator);
  wrapper->next.set(wrapper, record.next);
  return wrapper;
}

Result<Value> get_async_iterator(Realm& realm, Value iterable) {
  const Value iterator = iterable.is_nullish() ? Value() : TRY(find_async_iterator(realm, iterable));
  if (iterator.is_object()) return iterator;
  return throw_type_error(realm, describe(iterable) + " is not async iterable");
}

Result<void> require_iterator_result(Realm& realm, Value result) {
  if (result.is_object()) return {};
  return throw_type_error(realm, "Iterator result " + describe(result) + " is not an object");
}

Result<Value> call_iterator_return(Realm& realm, Value iterator) {
  const Value method = TRY(get_method(realm, iterator, names().return_));
  if (method.is_undefined()) return Value::hole();
  return call(realm, method, iterator);
}

}  // namespace tercel
