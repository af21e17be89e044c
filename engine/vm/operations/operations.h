#pragma once

// The standard's abstract operations, under its names. Those that objects need are in
// engine/object/upcalls.h.

#include "engine/object/array.h"
#include "engine/value/number.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// Type conversion.

enum class PrimitiveHint : uint8_t { kDefault, kNumber, kString };
Result<Value> to_primitive(Realm& realm, Value value, PrimitiveHint hint = PrimitiveHint::kDefault);
Result<Value> ordinary_to_primitive(Realm& realm, Object* object, PrimitiveHint hint);
bool to_boolean(Value value);
Result<Value> to_numeric(Realm& realm, Value value);
Result<double> to_integer_or_infinity(Realm& realm, Value value);
Result<int32_t> to_int32(Realm& realm, Value value);
Result<PropertyKey> to_property_key(Realm& realm, Value value);
Result<int64_t> to_length(Realm& realm, Value value);
Result<int64_t> to_index(Realm& realm, Value value);
// An index argument as `slice` takes it: counted from the end if negative, and clamped to [0, length].
Result<int64_t> to_relative_index(Realm& realm, Value value, int64_t length, int64_t if_undefined);

// Testing and comparison.

Result<bool> is_array(Realm& realm, Value value);
bool same_value_zero(Value left, Value right);
bool strictly_equal(Value left, Value right);
Result<bool> loosely_equal(Realm& realm, Value left, Value right);
Result<bool> instance_of(Realm& realm, Value value, Value target);
Result<bool> ordinary_has_instance(Realm& realm, Value constructor, Value value);

// Calls.

// Throws TypeError if `callee` is not a constructor. A null `new_target` means `callee`.
Result<Object*> construct(Realm& realm, Value callee, Values arguments = {}, Object* new_target = nullptr);
inline Result<Object*> construct(Realm& realm, Value callee, std::initializer_list<Value> arguments) {
  return construct(realm, callee, Values(arguments));
}
Result<Value> invoke(Realm& realm, Value receiver, PropertyKey key,
                     std::initializer_list<Value> arguments = {});
// Throws "... is not a function" unless `value` is callable.
Result<Object*> require_callable(Realm& realm, Value value);

// Operations on objects.

// GetV
Result<Value> get_property(Realm& realm, Value base, PropertyKey key);
// As Object::set_or_throw, but through the megamorphic cache.
Result<void> set_property(Realm& realm, Object* object, PropertyKey key, Value value);
// Undefined if there is no such method.
Result<Value> get_method(Realm& realm, Value base, PropertyKey key);
Result<int64_t> length_of_array_like(Realm& realm, Object* object);
// Throws RangeError at once for more items than a call could take.
Result<void> create_list_from_array_like(Realm& realm, Value value, ValueVector& list);
Result<Object*> species_constructor(Realm& realm, Object* object, Intrinsic fallback);
Result<Realm*> get_function_realm(Realm& realm, Object* function);
// An undefined `new_target` gives this realm's `fallback`.
Result<Object*> get_prototype_from_constructor(Realm& realm, Value new_target, Intrinsic fallback);
template <class T>
Result<T*> ordinary_create_from_constructor(Realm& realm, Value new_target, Intrinsic fallback) {
  return Object::create_as<T>(TRY(get_prototype_from_constructor(realm, new_target, fallback)));
}

// Iteration.

struct IteratorRecord {
  Value iterator;
  Value next;
};
Result<IteratorRecord> get_iterator(Realm& realm, Value iterable);
Result<IteratorRecord> get_iterator_from_method(Realm& realm, Value iterable, Value method);
// IteratorStepValue: the hole when the iterator is done.
Result<Value> iterator_step_value(Realm& realm, const IteratorRecord& record);
// IteratorClose with a normal completion.
Result<void> iterator_close(Realm& realm, Value iterator);
// IteratorClose with the pending exception, which stays pending.
Thrown iterator_close_and_rethrow(Realm& realm, Value iterator);
Object* create_iterator_result(Realm& realm, Value value, bool done);
// The array, if iterating it is known to read its indexes in order and to run no other code. Otherwise null.
Array* if_plainly_iterable(Realm& realm, Value value);
// IteratorToList(GetIterator(iterable))
Result<void> iterable_to_list(Realm& realm, Value iterable, ValueVector& list);

// Calls `visit(value)`, which returns Result<void>, for each item; closes the iterator if that throws.
template <class Visit>
Result<void> for_each_item(Realm& realm, const IteratorRecord& record, Visit visit) {
  for (;;) {
    const Value item = TRY(iterator_step_value(realm, record));
    if (item.is_hole()) return {};
    if (visit(item).threw()) return iterator_close_and_rethrow(realm, record.iterator);
  }
}

}  // namespace tercel
