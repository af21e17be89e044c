// Reading and writing any array-like object, as the Array methods do.

#include "engine/builtins/collections/array_access.h"

namespace tercel {
namespace {

Value own_dense_element(const Object* object, int64_t index) {
  return index < Elements::kMaxCapacity ? object->dense_element(index) : Value::hole();
}

// A new array for up to `length` items of `original`. Room is made for them unless most are sure to be holes.
Result<Object*> create_like(Realm& realm, const Object* original, int64_t length) {
  const ElementMode mode = original->element_mode();
  const bool is_thin = is_dense(mode) ? original->elements->capacity() < length / 2 : !original->is_exotic();
  if (!is_thin || length > UINT32_MAX) return Array::create_with_length(realm, length);
  Array* array = Array::create(realm);
  array->length = length;
  return array;
}

}  // namespace

Result<Object*> array_receiver_slowly(Realm& realm, CallArgs args) {
  if (!args.receiver().is_nullish()) return to_object(realm, args.receiver());
  const std::string name = static_cast<NativeFunction*>(args.callee())->name->to_utf8();
  return throw_type_error(realm, "Array.prototype." + name + " called on null or undefined");
}

Result<Object*> array_species_create(Realm& realm, Object* original, int64_t length) {
  if (has_default_species(realm, original) || !TRY(is_array(realm, original))) {
    return create_like(realm, original, length);
  }
  Value constructor = TRY(original->get(realm, names().constructor));
  if (is_constructor(constructor)) {
    Realm* home = TRY(get_function_realm(realm, constructor.as_object()));
    if (home != &realm && constructor.as_object() == home->intrinsic_if_made(Intrinsic::kArray)) {
      return create_like(realm, original, length);
    }
  }
  if (constructor.is_object()) {
    constructor = TRY(constructor.as_object()->get(realm, names().symbol_species));
    if (constructor.is_null()) constructor = Value::undefined();
  }
  if (constructor.is_undefined()) return create_like(realm, original, length);
  if (!is_constructor(constructor)) {
    return throw_type_error(realm, "object.constructor[Symbol.species] is not a constructor");
  }
  return construct(realm, constructor, {Value::integer(length)});
}

Result<int64_t> flatten_item(Realm& realm, Object* target, int64_t index, Value item, double depth) {
  if (depth <= 0 || !item.is_object() || !TRY(is_array(realm, item))) {
    TRY(check_safe_length(realm, index + 1));
    TRY(define_index(realm, target, index, item));
    return index + 1;
  }
  TRY(runtime().check_native_stack());
  Object* source = item.as_object();
  const int64_t length = TRY(length_of(realm, source));
  for (int64_t i = 0; i < length; ++i) {
    const Value element = TRY(get_index_if_present(realm, source, i));
    if (element.is_hole()) {
      i += holes_after(source, i, length);
    } else {
      index = TRY(flatten_item(realm, target, index, element, depth - 1));
    }
  }
  return index;
}

Result<Value> get_index(Realm& realm, Object* object, int64_t index) {
  TRY(runtime().poll());
  const Value element = own_dense_element(object, index);
  if (!element.is_hole()) return element;
  if (index <= kMaxArrayIndex && Array::if_plain(object)) return Value::undefined();
  return object->get(realm, PropertyKey::from_index(index));
}

Result<Value> get_index_if_present(Realm& realm, Object* object, int64_t index) {
  TRY(runtime().poll());
  const Value element = own_dense_element(object, index);
  if (!element.is_hole() || (index <= kMaxArrayIndex && Array::if_plain(object))) return element;
  const PropertyKey key = PropertyKey::from_index(index);
  if (!TRY(object->has_property(realm, key))) return Value::hole();
  return object->get(realm, key);
}

Result<void> set_index(Realm& realm, Object* object, int64_t index, Value value) {
  TRY(runtime().poll());
  if (index <= kMaxArrayIndex && Array::if_plain(object)) return object->put_element(index, value);
  return object->set_or_throw(realm, PropertyKey::from_index(index), value);
}

Result<void> set_or_delete_index(Realm& realm, Object* object, int64_t index, Value value) {
  if (!value.is_hole()) return set_index(realm, object, index, value);
  TRY(runtime().poll());
  return object->delete_property_or_throw(realm, PropertyKey::from_index(index));
}

Result<void> define_index(Realm& realm, Object* object, int64_t index, Value value) {
  TRY(runtime().poll());
  if (Array* array = Array::if_plain(object); array && index <= kMaxArrayIndex) {
    return index == array->length ? array->push(value) : array->put_element(index, value);
  }
  return object->create_data_property_or_throw(realm, PropertyKey::from_index(index), value);
}

Result<void> set_length(Realm& realm, Object* object, int64_t length) {
  if (const Array* array = Array::if_plain(object); array && array->length == length) return {};
  return object->set_or_throw(realm, names().length, Value::integer(length));
}

Result<void> delete_indexes(Realm& realm, Object* object, int64_t first, int64_t stop, int step) {
  for (int64_t i = first; (stop - i) * step > 0; i += step) {
    TRY(set_or_delete_index(realm, object, i, Value::hole()));
    i += step * count_absent_own(object, i + step, step, (stop - i) * step - 1);
  }
  return {};
}

Result<void> define_range(Realm& realm, Object* target, int64_t index, Object* source, int64_t begin,
                          int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    const Value item = TRY(get_index_if_present(realm, source, i));
    if (item.is_hole()) {
      i += holes_after(source, i, end);
    } else {
      TRY(define_index(realm, target, index + i - begin, item));
    }
  }
  return {};
}

Result<void> check_safe_length(Realm& realm, int64_t length) {
  if (length > kMaxSafeInteger) return throw_type_error(realm, "Invalid array length");
  return {};
}

Result<Array*> create_dense_array(Realm& realm, ElementMode mode, uint32_t capacity) {
  Array* array = Array::create(realm);
  if (capacity == 0) return array;
  array->elements.set(array, TRY(Elements::create(mode, capacity)));
  array->set_element_mode(mode);
  return array;
}

Result<Array*> copy_elements(Realm& realm, const Array* source, uint32_t begin, uint32_t end) {
  const uint32_t used_end = std::clamp(source->elements->used, begin, end);
  Array* copy = TRY(create_dense_array(realm, unfrozen(source->element_mode()), used_end - begin));
  copy->append_elements(source, begin, used_end);
  copy->length = end - begin;
  return copy;
}

void reverse_elements(const Array* array) {
  Elements* elements = array->elements;
  if (elements->holds_int32s()) return std::reverse(elements->int32s(), elements->int32s() + elements->used);
  std::reverse(elements->values(), elements->values() + elements->used);
  if (elements->holds_values()) elements->barrier();
}

Result<SpliceRange> to_splice_range(Realm& realm, CallArgs args, int64_t length) {
  const int64_t start = TRY(to_relative_index(realm, args[0], length, 0));
  if (args.size() < 2) return SpliceRange{start, args.size() == 0 ? 0 : length - start};
  const double count = TRY(to_integer_or_infinity(realm, args[1]));
  return SpliceRange{start, static_cast<int64_t>(std::clamp<double>(count, 0, length - start))};
}

}  // namespace tercel
