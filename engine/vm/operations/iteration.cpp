// ECMA-262, operations on iterators, and the opcodes of for-of and for-in.

#include "engine/vm/operations/iteration.h"

#include "engine/object/object_internal.h"
#include "engine/object/prototype_walk.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

[[gnu::cold]] Thrown throw_bad_result(Realm& realm, Value result) {
  return throw_type_error(realm, "Iterator result " + describe(result) + " is not an object");
}

Result<Value> call_iterator_method(Realm& realm, Value iterable, Value method) {
  const auto* native = method.try_as<NativeFunction>();
  const bool gives_receiver = native && native->known == KnownBuiltin::kIteratorSelf;
  const Value iterator = gives_receiver ? iterable : TRY(call(realm, method, iterable));
  if (!iterator.is_object())
    return throw_type_error(realm, "Result of the Symbol.iterator method is not an object");
  return iterator;
}

Result<Value> open_iterator(Realm& realm, Value iterable) {
  const Value method =
      iterable.is_nullish() ? iterable : TRY(get_property(realm, iterable, names().symbol_iterator));
  if (!is_callable(method)) return throw_culprit_is_not(realm, iterable, "iterable");
  return call_iterator_method(realm, iterable, method);
}

// Whether no prototype of the object adds a key to a for-in loop.
bool inherits_no_keys(Object* object) {
  for (Object* link = object->prototype(); link; link = link->prototype()) {
    const Value keys = cached_enumerable_keys(link);
    if (keys.is_hole() || List(keys).size() > 0) return false;
  }
  return true;
}

// ECMA-262, EnumerateObjectProperties
Result<Value> enumerate(Realm& realm, Object* object) {
  ValueVector result;
  const bool has_own_keys_only = !object->is_exotic() && inherits_no_keys(object);
  Object* visited = has_own_keys_only ? nullptr : Object::create(static_cast<Object*>(nullptr));
  if (visited) TRY(make_sparse(visited));
  PrototypeWalk walk;
  for (Object* link = object; link; link = has_own_keys_only ? nullptr : TRY(walk.next(realm, link))) {
    ValueVector keys;
    TRY(link->own_keys(realm, keys));
    for (const Value packed : keys) {
      TRY(runtime().poll());
      const PropertyKey key = PropertyKey::unpack(packed);
      if (key.is_symbol() || (visited && visited->find_own(key))) continue;
      // A proxy is asked about each key once, when the loop comes to it.
      PropertyDescriptor descriptor = PropertyDescriptor::data({});
      const bool is_dense_element = key.is_index() && is_dense(link->element_mode());
      if (link->kind() != CellKind::kProxy && !is_dense_element &&
          !TRY(link->get_own_property(realm, key, descriptor)))
        continue;
      if (visited) visited->put(key, {});
      if (descriptor.is(kEnumerable)) result.push_back(key.to_value());
    }
  }
  return List::create(result).value();
}

}  // namespace

Result<IteratorRecord> get_iterator(Realm& realm, Value iterable) {
  const Value iterator = TRY(open_iterator(realm, iterable));
  return IteratorRecord{iterator, TRY(get_property(realm, iterator, names().next))};
}

Result<IteratorRecord> get_iterator_from_method(Realm& realm, Value iterable, Value method) {
  const Value iterator = TRY(call_iterator_method(realm, iterable, method));
  return IteratorRecord{iterator, TRY(get_property(realm, iterator, names().next))};
}

Result<Value> iterator_step_value(Realm& realm, const IteratorRecord& record) {
  if (const auto* native = record.next.try_as<NativeFunction>(); native && native->step) {
    TRY(runtime().poll());
    TRY(runtime().check_native_stack());
    return native->step(*native->realm, record.iterator);
  }
  const Value result = TRY(call(realm, record.next, record.iterator));
  if (!result.is_object()) return throw_bad_result(realm, result);
  if (to_boolean(TRY(get_property(realm, result, names().done)))) return Value::hole();
  return get_property(realm, result, names().value);
}

Result<void> iterator_close(Realm& realm, Value iterator) {
  const Value method = TRY(get_method(realm, iterator, names().return_));
  if (method.is_undefined()) return {};
  const Value result = TRY(call(realm, method, iterator));
  if (!result.is_object()) return throw_bad_result(realm, result);
  return {};
}

Thrown iterator_close_and_rethrow(Realm& realm, Value iterator) {
  const Value exception = TRY(runtime().catch_exception());
  if (iterator_close(realm, iterator).threw()) TRY(runtime().catch_exception());
  return runtime().throw_value(exception);
}

Object* create_iterator_result(Realm& realm, Value value, bool done) {
  constexpr uint32_t kSize = sizeof(Object) + 2 * sizeof(Value);
  if (!realm.common_shape(CommonShape::kIteratorResult)) [[unlikely]] {
    Shape* root =
        Shape::root(realm.intrinsic(Intrinsic::kObjectPrototype), CellKind::kObject, sizeof(Object), kSize);
    realm.set_common_shape(
        CommonShape::kIteratorResult,
        root->add(names().value, kDefaultAttributes)->add(names().done, kDefaultAttributes));
  }
  auto* result = Heap::current().make<Object>(kSize);
  result->set_shape(realm.common_shape(CommonShape::kIteratorResult));
  result->at<Value>(sizeof(Object))[0] = value;
  result->at<Value>(sizeof(Object))[1] = Value::boolean(done);
  return result;
}

Array* if_plainly_iterable(Realm& realm, Value value) {
  Array* array = Array::if_readable(realm, value);
  return array && Array::has_bare_shape(realm, array) && realm.is_pristine(Protocol::kArrayIteration)
             ? array
             : nullptr;
}

Result<void> iterable_to_list(Realm& realm, Value iterable, ValueVector& list) {
  if (const Array* array = if_plainly_iterable(realm, iterable)) {
    for (uint32_t i = 0; i < array->length; ++i) {
      TRY(runtime().poll());
      const Value item = array->dense_element(i);
      list.push_back(item.is_hole() ? Value() : item);
    }
    return {};
  }
  return for_each_item(realm, TRY(get_iterator(realm, iterable)), [&](Value item) -> Result<void> {
    list.push_back(item);
    return {};
  });
}

Result<bool> is_still_enumerated(Realm& realm, Object* object, PropertyKey key) {
  bool has_met_proxy = false;
  for (PrototypeWalk walk; object; object = TRY(walk.next(realm, object))) {
    has_met_proxy = has_met_proxy || object->kind() == CellKind::kProxy;
    PropertyDescriptor descriptor;
    if (TRY(object->get_own_property(realm, key, descriptor)))
      return !has_met_proxy || descriptor.is(kEnumerable);
  }
  return false;
}

Result<Value> op_IteratorOpen(Realm& realm, op::IteratorOpen& op, Value iterable) {
  const bool is_match = iterable.is_object() &&
                        iterable.as_object()->shape() == realm.common_shape(CommonShape::kRegExpResult) &&
                        realm.is_pristine(Protocol::kArrayIteration);
  if (is_match) op.types_seen |= kSawMatch;
  const bool is_plain = is_match || iterates_by_index(realm, iterable);
  if (!is_plain) {
    const bool agrees =
        iterable.is_object() && (!op.payload.saw_iterator || op.payload.kind == iterable.as_object()->kind());
    op.payload.kind = agrees ? iterable.as_object()->kind() : CellKind::kObject;
  }
  (is_plain ? op.payload.saw_array : op.payload.saw_iterator) = true;
  return is_plain ? Value::hole() : open_iterator(realm, iterable);
}

Result<Value> op_IteratorCursor(Realm& realm, op::IteratorCursor&, Value iterator) {
  return iterator.is_hole() ? Value::int32(0) : get_property(realm, iterator, names().next);
}

Result<Value> op_IteratorAdvance(Realm&, op::IteratorAdvance&, Value cursor) {
  return cursor.is_number() ? Value::number(cursor.as_number() + 1) : cursor;
}

Result<Value> op_IteratorClose(Realm& realm, op::IteratorClose& op, Value iterable, Value iterator,
                               Value cursor) {
  if (iterator.is_hole()) {
    if (realm.is_pristine(Protocol::kArrayIteration)) return Value();
    iterator = realm.builtins->array_iterator_at(realm, iterable.as_object(),
                                                 static_cast<int64_t>(cursor.as_number()));
  }
  if (!iterator_close(realm, iterator).threw()) return Value();
  return op.payload.count == 1 ? runtime().catch_exception() : Thrown{};
}

Result<Value> op_JumpIfScripted(Realm&, op::JumpIfScripted&, Value cursor) {
  return Value::boolean(cursor.try_as<Function>() != nullptr);
}

Result<Value> op_ForInKeys(Realm& realm, op::ForInKeys&, Value value) {
  if (value.is_nullish()) return List().value();
  Object* object = TRY(to_object(realm, value));
  if (const Value keys = cached_enumerable_keys(object); !keys.is_hole() && inherits_no_keys(object))
    return keys;
  return enumerate(realm, object);
}

Result<Value> op_ForInKey(Realm&, op::ForInKey&, Value keys, Value index) {
  const Values items = List(keys).items();
  return index.as_number() < items.size() ? items[static_cast<size_t>(index.as_number())] : Value::hole();
}

}  // namespace tercel
