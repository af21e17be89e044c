// The steps of building arrays, objects, classes and regular expressions.

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"
#include "engine/vm/operations/regexp_object.h"

namespace tercel {
namespace {

// Appends to an array that no script has seen. The hole is an elision.
Result<void> append(Realm& realm, Array* array, Value value) {
  if (array->length > kMaxArrayIndex) return throw_range_error(realm, "Invalid array length");
  if (!value.is_hole()) return array->push(value);
  array->set_length(array->length + 1);
  return {};
}

Result<void> append_array(Realm& realm, Array* array, const Array* source, uint32_t spare) {
  TRY(runtime().poll());
  const uint32_t count = source->length;
  if (count > 0 && count == source->elements->used &&
      TRY(array->reserve_more(unfrozen(source->element_mode()), size_t{count} + spare))) {
    array->append_elements(source, 0, count);
    if (source->elements->holds_values()) {
      Value* const end = array->elements->values() + array->length;
      std::replace(end - count, end, Value::hole(), Value());
    }
    return {};
  }
  for (uint32_t i = 0; i < count; i++) {
    TRY(runtime().poll());
    const Value item = source->dense_element(i);
    TRY(append(realm, array, item.is_hole() ? Value() : item));
  }
  return {};
}

Result<void> append_iterated(Realm& realm, Array* array, const IteratorRecord& record, uint32_t spare) {
  if (TRY(realm.builtins->append_items(realm, record.iterator, record.next, array, spare))) return {};
  for (Value item; !(item = TRY(iterator_step_value(realm, record))).is_hole();) {
    TRY(append(realm, array, item));
    TRY(runtime().poll());
  }
  return {};
}

}  // namespace

Result<Value> op_NewRegExp(Realm& realm, op::NewRegExp& instruction) {
  enum : uint8_t { kSource, kFlags, kCache };
  ValueArray* literal = instruction.payload.values;
  if (literal->get(kCache).is_cell())
    return RegExpObject::create(realm, literal->get(kCache).as<RegExpProgram>());
  Ref<Cell> cache;
  const Value result = TRY(create_regexp_literal(realm, literal->get(kSource).as_string(),
                                                 literal->get(kFlags).as_string(), cache, literal));
  if (cache) literal->set(kCache, Value::cell(cache));
  return result;
}

Result<Value> op_AppendElements(Realm& realm, op::AppendElements& instruction, Value array,
                                const Value* values) {
  for (const Value value : Values(values, instruction.payload.count))
    TRY(append(realm, array.as<Array>(), value));
  return Value();
}

Result<Value> op_AppendSpread(Realm& realm, op::AppendSpread& instruction, Value target, Value iterable) {
  const Array* source = if_plainly_iterable(realm, iterable);
  TRY(source ? append_array(realm, target.as<Array>(), source, instruction.payload.count)
             : append_iterated(realm, target.as<Array>(), TRY(get_iterator(realm, iterable)),
                               instruction.payload.count));
  return Value();
}

Result<Value> op_SetPrototype(Realm&, op::SetPrototype&, Value object, Value prototype) {
  if (prototype.is_object() || prototype.is_null()) {
    object.as_object()->ordinary_set_prototype_of(prototype.is_null() ? nullptr : prototype.as_object());
  }
  return Value();
}

Result<Value> op_DefineMethod(Realm& realm, op::DefineMethod& instruction, Value object, Value key,
                              Value function) {
  const auto [kind, is_enumerable, needs_name] = instruction.payload;
  const PropertyKey name = TRY(to_property_key(realm, key));
  if (needs_name) {
    const char* prefix = kind == MethodKind::kMethod ? "" : kind == MethodKind::kGetter ? "get" : "set";
    TRY(set_function_name(function.as_object(), name, prefix));
  }
  const Attributes attributes = kConfigurable | (is_enumerable ? kEnumerable : 0);
  const PropertyDescriptor descriptor =
      kind == MethodKind::kMethod   ? PropertyDescriptor::data(function, attributes | kWritable)
      : kind == MethodKind::kGetter ? PropertyDescriptor::accessor(function, Value::hole(), attributes)
                                    : PropertyDescriptor::accessor(Value::hole(), function, attributes);
  TRY(object.as_object()->define_property_or_throw(realm, name, descriptor));
  return Value();
}

Result<Value> op_SetFunctionName(Realm& realm, op::SetFunctionName&, Value function, Value key) {
  TRY(set_function_name(function.as_object(), TRY(to_property_key(realm, key))));
  return Value();
}

Result<Value> op_DefineClass(Realm& realm, op::DefineClass&, Value constructor, Value heritage) {
  Value parent = heritage.is_hole() ? Value(realm.intrinsic(Intrinsic::kObjectPrototype)) : heritage;
  if (!heritage.is_hole() && !heritage.is_null()) {
    if (!is_constructor(heritage)) {
      return throw_type_error(realm,
                              "Class extends value " + describe(heritage) + " is not a constructor or null");
    }
    parent = TRY(heritage.as_object()->get(realm, names().prototype));
    if (!parent.is_object() && !parent.is_null()) {
      return throw_type_error(
          realm, "Class extends value does not have valid prototype property " + describe(parent));
    }
    constructor.as_object()->ordinary_set_prototype_of(heritage.as_object());
  }
  Object* prototype = Object::create(parent.is_null() ? nullptr : parent.as_object());
  prototype->put(names().constructor, constructor, kMethodAttributes);
  constructor.as_object()->put(names().prototype, prototype, kNoAttributes);
  return prototype;
}

Result<Value> op_NewPrivateName(Realm&, op::NewPrivateName& instruction) {
  return Symbol::create(instruction.payload.name, Symbol::kPrivate);
}

}  // namespace tercel
