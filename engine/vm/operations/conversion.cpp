// ECMA-262, type conversion.

#include <algorithm>
#include <cmath>

#include "engine/value/bigint.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

template <class Wrapper>
Object* wrap(Realm& realm, Intrinsic prototype, Value value) {
  auto* object = Object::create_as<Wrapper>(realm.intrinsic(prototype));
  object->primitive.set(object, value);
  return object;
}

Result<PropertyKey> key_from_string(String* string) {
  // Interning a rope or a slice copies it, and cannot fail.
  if (string->length() > kMaxInlineCellSize && !string->atom) [[unlikely]] {
    if (TRY(string->try_flatten())->flags & String::kSlice)
      TRY(runtime().make_room_for(size_t{string->length()} << string->is_wide()));
  }
  return PropertyKey::from_string(string);
}

}  // namespace

Result<Value> ordinary_to_primitive(Realm& realm, Object* object, PrimitiveHint hint) {
  const bool wants_string = hint == PrimitiveHint::kString;
  for (const PropertyKey key : {wants_string ? names().toString : names().valueOf,
                                wants_string ? names().valueOf : names().toString}) {
    const Value method = TRY(get_property(realm, object, key));
    if (!is_callable(method)) continue;
    const Value result = TRY(call(realm, method, object));
    if (!result.is_object()) return result;
  }
  return throw_type_error(realm, "Cannot convert object to primitive value");
}

Result<Value> to_primitive(Realm& realm, Value value, PrimitiveHint hint) {
  if (!value.is_object()) return value;
  const Value method = TRY(get_method(realm, value, names().symbol_toPrimitive));
  if (method.is_undefined()) return ordinary_to_primitive(realm, value.as_object(), hint);
  const PropertyKey name = hint == PrimitiveHint::kString   ? names().string
                           : hint == PrimitiveHint::kNumber ? names().number
                                                            : names().default_;
  const Value result = TRY(call(realm, method, value, {name.as_string()}));
  if (result.is_object()) return throw_type_error(realm, "Cannot convert object to primitive value");
  return result;
}

bool to_boolean(Value value) {
  switch (value.tag()) {
    case kSpecialTag: return value.is_true();
    case kInt32Tag: return value.as_int32() != 0;
    case kObjectTag: return !(value.as_object()->flags & Object::kUndetectable);
    case kStringTag: return value.as_string()->length() != 0;
    case kBigIntTag: return !value.as_bigint()->is_zero();
    default: return !value.is_double() || std::fabs(value.as_double()) > 0;
  }
}

Result<double> to_number_slowly(Realm& realm, Value value) {
  value = TRY(to_primitive(realm, value, PrimitiveHint::kNumber));
  if (value.is_number()) return value.as_number();
  if (value.is_string()) return string_to_number(TRY(value.as_string()->try_flatten())->view());
  if (value.is_symbol()) return throw_type_error(realm, "Cannot convert a Symbol value to a number");
  if (value.is_bigint()) return throw_type_error(realm, "Cannot convert a BigInt value to a number");
  return value.is_undefined() ? Value::nan().as_double() : static_cast<double>(value.is_true());
}

Result<Value> to_numeric(Realm& realm, Value value) {
  if (value.is_number()) return value;
  if (value.is_boolean()) return Value::int32(value.is_true());
  value = TRY(to_primitive(realm, value, PrimitiveHint::kNumber));
  return value.is_bigint() ? value : Value::number(TRY(to_number(realm, value)));
}

Result<double> to_integer_or_infinity(Realm& realm, Value value) {
  if (value.is_int32()) return static_cast<double>(value.as_int32());
  const double number = TRY(to_number(realm, value));
  // Adding zero turns -0 into +0.
  return std::isnan(number) ? 0.0 : std::trunc(number) + 0.0;
}

Result<int32_t> to_int32(Realm& realm, Value value) {
  return value.is_int32() ? value.as_int32() : wrap_to_int32(TRY(to_number(realm, value)));
}

Result<uint32_t> to_uint32(Realm& realm, Value value) {
  return static_cast<uint32_t>(TRY(to_int32(realm, value)));
}

Result<BigInt*> to_bigint(Realm& realm, Value value) {
  value = TRY(to_primitive(realm, value, PrimitiveHint::kNumber));
  if (value.is_bigint()) return value.as_bigint();
  if (value.is_boolean()) return BigInt::from_int64(value.is_true());
  if (value.is_string()) {
    if (BigInt* parsed = TRY(BigInt::parse(TRY(value.as_string()->try_flatten())->view()))) return parsed;
    return throw_syntax_error(realm, "Cannot convert " + describe(value) + " to a BigInt");
  }
  return throw_type_error(realm, "Cannot convert " + describe(value) + " to a BigInt");
}

Result<String*> to_string_slowly(Realm& realm, Value value) {
  if (value.is_object()) value = TRY(to_primitive(realm, value, PrimitiveHint::kString));
  if (value.is_string()) {
    // The caller may flatten a rope and keep a part of it, which a script past its limit must not go on
    // doing.
    TRY(runtime().poll());
    return value.as_string();
  }
  if (value.is_number()) return number_to_string(value.as_number());
  if (value.is_bigint()) return value.as_bigint()->to_string();
  if (value.is_symbol()) return throw_type_error(realm, "Cannot convert a Symbol value to a string");
  if (value.is_boolean()) return (value.is_true() ? names().true_ : names().false_).as_string();
  return (value.is_null() ? names().null : names().undefined).as_string();
}

Result<Object*> to_object(Realm& realm, Value value) {
  if (value.is_object()) return value.as_object();
  if (value.is_string())
    return StringObject::create(realm.intrinsic(Intrinsic::kStringPrototype), value.as_string());
  if (value.is_number()) return wrap<NumberObject>(realm, Intrinsic::kNumberPrototype, value);
  if (value.is_boolean()) return wrap<BooleanObject>(realm, Intrinsic::kBooleanPrototype, value);
  if (value.is_symbol()) return wrap<SymbolObject>(realm, Intrinsic::kSymbolPrototype, value);
  if (value.is_bigint()) return wrap<BigIntObject>(realm, Intrinsic::kBigIntPrototype, value);
  return throw_type_error(realm, "Cannot convert undefined or null to object");
}

Result<PropertyKey> to_property_key(Realm& realm, Value value) {
  if (value.is_string()) return key_from_string(value.as_string());
  if (value.is_number()) {
    const double number = value.as_number();
    if (number >= 0 && number <= kMaxArrayIndex && number == static_cast<uint32_t>(number)) {
      return PropertyKey::from_index(static_cast<uint32_t>(number));
    }
  }
  value = TRY(to_primitive(realm, value, PrimitiveHint::kString));
  if (value.is_symbol()) return PropertyKey(value.as_symbol());
  return key_from_string(TRY(to_string(realm, value)));
}

Result<int64_t> to_length(Realm& realm, Value value) {
  if (value.is_int32()) return std::max<int64_t>(value.as_int32(), 0);
  return static_cast<int64_t>(
      std::clamp<double>(TRY(to_integer_or_infinity(realm, value)), 0, kMaxSafeInteger));
}

Result<int64_t> to_index(Realm& realm, Value value) {
  const double integer = TRY(to_integer_or_infinity(realm, value));
  if (integer < 0 || integer > kMaxSafeInteger)
    return throw_range_error(realm, "Invalid index or length: " + describe(Value::number(integer)));
  return static_cast<int64_t>(integer);
}

Result<int64_t> to_relative_index(Realm& realm, Value value, int64_t length, int64_t if_undefined) {
  if (value.is_int32()) {
    const int64_t index = value.as_int32();
    return index < 0 ? std::max<int64_t>(length + index, 0) : std::min(index, length);
  }
  if (value.is_undefined()) return if_undefined;
  const double relative = TRY(to_integer_or_infinity(realm, value));
  return static_cast<int64_t>(std::clamp<double>(relative < 0 ? length + relative : relative, 0, length));
}

}  // namespace tercel
