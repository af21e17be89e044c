// The opcodes of arithmetic, conversion and comparison. Each records the types that it meets.

#include "engine/vm/operations/arithmetic.h"

#include <cmath>

#include "engine/value/bigint.h"
#include "engine/value/number.h"
#include "engine/value/short_text.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

template <class... Operands>
void note(Instruction& op, Operands... operands) {
  op.types_seen |= (feedback_for(operands) | ...);
}

Value note_result(Instruction& op, double number) {
  const Value result = Value::number(number);
  if (!result.is_int32()) op.types_seen |= kSawOverflow;
  return result;
}

bool is_numeric(Value value) { return value.is_number() || value.is_bigint(); }

[[gnu::cold]] Thrown throw_mixed_types(Realm& realm) {
  return throw_type_error(realm, "Cannot mix BigInt and other types, use explicit conversions");
}

uint8_t size_feedback_for(const BigInt* value) {
  if (value->limbs().size() > kShortBigIntLimbs) return kSawOverflow | kSawLongBigInt;
  return value->limbs().size() > 1 || value->is_negative() ? kSawOverflow : 0;
}

Result<Value> apply_to_bigints(Instruction& op, BigIntOperation operation, const BigInt* left,
                               const BigInt* right) {
  const BigInt* result = TRY(BigInt::apply(operation, left, right));
  if (!(op.types_seen & kSawLongBigInt))
    op.types_seen |= size_feedback_for(left) | size_feedback_for(right) | size_feedback_for(result);
  return Value(result);
}

// ECMA-262, ApplyStringOrNumericBinaryOperator, after the case of strings.
template <class Compute>
Result<Value> apply(Realm& realm, Instruction& op, BigIntOperation operation, Value left, Value right,
                    Compute compute) {
  note(op, left, right);
  if (left.is_number() && right.is_number()) [[likely]]
    return note_result(op, compute(left.as_number(), right.as_number()));
  if (!is_numeric(left)) left = TRY(to_numeric(realm, left));
  if (!is_numeric(right)) right = TRY(to_numeric(realm, right));
  if (left.is_bigint() != right.is_bigint()) return throw_mixed_types(realm);
  if (left.is_bigint()) return apply_to_bigints(op, operation, left.as_bigint(), right.as_bigint());
  return note_result(op, compute(left.as_number(), right.as_number()));
}

uint32_t shift_count(double count) { return wrap_to_int32(count) & 31; }

Result<Value> step(Realm& realm, Instruction& op, Value value, int amount) {
  note(op, value);
  value = TRY(to_numeric(realm, value));
  if (value.is_bigint())
    return BigInt::apply(BigIntOperation::kAdd, value.as_bigint(), BigInt::from_int64(amount));
  return note_result(op, value.as_number() + amount);
}

// ECMA-262, IsLessThan: negative, zero or positive, or NaN if the values have no order.
Result<double> compare(Realm& realm, Instruction& op, Value left, Value right) {
  note(op, left, right);
  if (left.is_object()) left = TRY(to_primitive(realm, left, PrimitiveHint::kNumber));
  if (right.is_object()) right = TRY(to_primitive(realm, right, PrimitiveHint::kNumber));
  if (left.is_string() && right.is_string()) {
    const StringView text = left.as_string()->view();
    return text.compare(right.as_string()->view());
  }
  if (!left.is_bigint() && !right.is_bigint()) {
    const double first = TRY(to_number(realm, left));
    const double second = TRY(to_number(realm, right));
    return first == second ? 0 : first - second;
  }
  const int sign = left.is_bigint() ? 1 : -1;
  if (sign < 0) std::swap(left, right);
  if (right.is_string()) {
    const BigInt* parsed = TRY(BigInt::parse(right.as_string()->view()));
    return parsed ? sign * left.as_bigint()->compare(parsed) : NAN;
  }
  if (right.is_bigint()) return left.as_bigint()->compare(right.as_bigint());
  const double number = TRY(to_number(realm, right));
  return std::isnan(number) ? number : sign * left.as_bigint()->compare(number);
}

[[gnu::noinline]] Result<Value> add(Realm& realm, op::Add& op, Value left, Value right) {
  note(op, left, right);
  if (left.is_string() && right.is_string()) return String::concat(left.as_string(), right.as_string());
  if (left.is_object()) left = TRY(to_primitive(realm, left));
  if (right.is_object()) right = TRY(to_primitive(realm, right));
  if (left.is_string() || right.is_string()) {
    String* first = TRY(to_string(realm, left));
    return String::concat(first, TRY(to_string(realm, right)));
  }
  return apply(realm, op, BigIntOperation::kAdd, left, right, std::plus());
}

}  // namespace

Result<Value> op_Add(Realm& realm, op::Add& op, Value left, Value right) {
  if (left.is_string() && right.is_int32()) {
    op.types_seen |= kSawString;
    return concat_integer(left.as_string(), right.as_int32());
  }
  if (left.is_int32() && right.is_string()) left = integer_to_string(left.as_int32());
  if (left.is_string() && right.is_string()) {
    op.types_seen |= kSawString;
    if (String* joined = concat_quickly(left.as_string(), right.as_string())) return joined;
  }
  return add(realm, op, left, right);
}

Result<Value> op_Subtract(Realm& realm, op::Subtract& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kSubtract, left, right, std::minus());
}

Result<Value> op_Multiply(Realm& realm, op::Multiply& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kMultiply, left, right, std::multiplies());
}

Result<Value> op_Divide(Realm& realm, op::Divide& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kDivide, left, right, std::divides());
}

Result<Value> op_Remainder(Realm& realm, op::Remainder& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kRemainder, left, right, number_remainder);
}

Result<Value> op_Power(Realm& realm, op::Power& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kPower, left, right, number_power);
}

Result<Value> op_BitAnd(Realm& realm, op::BitAnd& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kAnd, left, right,
               [](double a, double b) { return wrap_to_int32(a) & wrap_to_int32(b); });
}

Result<Value> op_BitOr(Realm& realm, op::BitOr& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kOr, left, right,
               [](double a, double b) { return wrap_to_int32(a) | wrap_to_int32(b); });
}

Result<Value> op_BitXor(Realm& realm, op::BitXor& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kXor, left, right,
               [](double a, double b) { return wrap_to_int32(a) ^ wrap_to_int32(b); });
}

Result<Value> op_ShiftLeft(Realm& realm, op::ShiftLeft& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kShiftLeft, left, right,
               [](double a, double b) { return wrap_to_int32(a) << shift_count(b); });
}

Result<Value> op_ShiftRight(Realm& realm, op::ShiftRight& op, Value left, Value right) {
  return apply(realm, op, BigIntOperation::kShiftRight, left, right,
               [](double a, double b) { return wrap_to_int32(a) >> shift_count(b); });
}

Result<Value> op_ShiftRightUnsigned(Realm& realm, op::ShiftRightUnsigned& op, Value left, Value right) {
  note(op, left, right);
  left = TRY(to_numeric(realm, left));
  right = TRY(to_numeric(realm, right));
  if (left.is_bigint() != right.is_bigint()) return throw_mixed_types(realm);
  if (left.is_bigint())
    return throw_type_error(realm, "BigInts have no unsigned right shift, use >> instead");
  return note_result(
      op, static_cast<uint32_t>(wrap_to_int32(left.as_number())) >> shift_count(right.as_number()));
}

Result<Value> op_Negate(Realm& realm, op::Negate& op, Value value) {
  note(op, value);
  value = TRY(to_numeric(realm, value));
  if (value.is_bigint()) return TRY(value.as_bigint()->negate());
  return note_result(op, -value.as_number());
}

Result<Value> op_BitNot(Realm& realm, op::BitNot& op, Value value) {
  note(op, value);
  value = TRY(to_numeric(realm, value));
  if (value.is_bigint()) return value.as_bigint()->bit_not();
  return Value::int32(~wrap_to_int32(value.as_number()));
}

Result<Value> op_Increment(Realm& realm, op::Increment& op, Value value) { return step(realm, op, value, 1); }

Result<Value> op_Decrement(Realm& realm, op::Decrement& op, Value value) {
  return step(realm, op, value, -1);
}

Result<Value> op_ToNumber(Realm& realm, op::ToNumber& op, Value value) {
  note(op, value);
  if (value.is_boolean()) return Value::int32(value.is_true());
  return note_result(op, TRY(to_number(realm, value)));
}

Result<Value> op_ToNumeric(Realm& realm, op::ToNumeric& op, Value value) {
  note(op, value);
  return to_numeric(realm, value);
}

Result<Value> op_ToString(Realm& realm, op::ToString& op, Value value) {
  if (value.is_int32()) return integer_to_string(value.as_int32());
  note(op, value);
  return to_string(realm, value);
}

Result<Value> op_ToPropertyKey(Realm& realm, op::ToPropertyKey& op, Value value) {
  note(op, value);
  return to_primitive(realm, value, PrimitiveHint::kString);
}

Result<Value> op_TypeOf(Realm&, op::TypeOf&, Value value) { return type_of(value); }

bool has_type(Value value, TypeName type) {
  constexpr uint8_t kTypeFlags = Object::kCallable | Object::kUndetectable;
  switch (type) {
    case TypeName::kUndefined:
      return value.is_undefined() ||
             (value.is_object() && (value.as_object()->flags & Object::kUndetectable));
    case TypeName::kObject:
      return value.is_null() || (value.is_object() && !(value.as_object()->flags & kTypeFlags));
    case TypeName::kFunction:
      return value.is_object() && (value.as_object()->flags & kTypeFlags) == Object::kCallable;
    case TypeName::kBoolean: return value.is_boolean();
    case TypeName::kNumber: return value.is_number();
    case TypeName::kString: return value.is_string();
    case TypeName::kSymbol: return value.is_symbol();
    case TypeName::kBigInt: return value.is_bigint();
  }
  TERCEL_UNREACHABLE();
}

Result<Value> op_JumpIfTruthy(Realm&, op::JumpIfTruthy& op, Value value) {
  op.types_seen |= value.is_int32() ? kSawInteger : feedback_for(value);
  return Value::boolean(to_boolean(value));
}

Result<Value> op_JumpIfUndefined(Realm&, op::JumpIfUndefined&, Value value) {
  return Value::boolean(value.is_undefined());
}

Result<Value> op_JumpIfNullish(Realm&, op::JumpIfNullish&, Value value) {
  return Value::boolean(value.is_nullish());
}

Result<Value> op_JumpIfLooselyNull(Realm&, op::JumpIfLooselyNull&, Value value) {
  return Value::boolean(value.is_null() || has_type(value, TypeName::kUndefined));
}

Result<Value> op_JumpIfHole(Realm&, op::JumpIfHole&, Value value) { return Value::boolean(value.is_hole()); }

Result<Value> op_JumpIfObject(Realm&, op::JumpIfObject&, Value value) {
  return Value::boolean(value.is_object());
}

Result<Value> op_JumpIfTypeOf(Realm&, op::JumpIfTypeOf& op, Value value) {
  return Value::boolean(has_type(value, op.payload.type));
}

Result<Value> op_JumpIfStrictEqual(Realm&, op::JumpIfStrictEqual& op, Value left, Value right) {
  note(op, left, right);
  return Value::boolean(strictly_equal(left, right));
}

Result<Value> op_JumpIfEqual(Realm& realm, op::JumpIfEqual& op, Value left, Value right) {
  note(op, left, right);
  return Value::boolean(TRY(loosely_equal(realm, left, right)));
}

Result<Value> op_JumpIfLess(Realm& realm, op::JumpIfLess& op, Value left, Value right) {
  return Value::boolean(TRY(compare(realm, op, left, right)) < 0);
}

Result<Value> op_JumpIfLessEqual(Realm& realm, op::JumpIfLessEqual& op, Value left, Value right) {
  return Value::boolean(TRY(compare(realm, op, left, right)) <= 0);
}

Result<Value> op_JumpIfGreater(Realm& realm, op::JumpIfGreater& op, Value left, Value right) {
  return Value::boolean(TRY(compare(realm, op, left, right)) > 0);
}

Result<Value> op_JumpIfGreaterEqual(Realm& realm, op::JumpIfGreaterEqual& op, Value left, Value right) {
  return Value::boolean(TRY(compare(realm, op, left, right)) >= 0);
}

}  // namespace tercel
