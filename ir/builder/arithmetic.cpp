#include <algorithm>
#include <bit>

#include "engine/value/number.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

constexpr uint8_t kSawOtherThanInt32 = kSawDouble | kSawBoolean | kSawNullish;

Range range_of(Op op, Range left, Range right) {
  if (!left.is_exact() || !right.is_exact()) return {};
  if (op == Op::kAdd) return {left.min + right.min, left.max + right.max};
  if (op == Op::kSubtract) return {left.min - right.max, left.max - right.min};
  const auto [min, max] =
      std::minmax({left.min * right.min, left.min * right.max, left.max * right.min, left.max * right.max});
  return {min, max};
}

Range bitwise_range(Op op, Range left, Range right, const Node* count) {
  const double scale = count->is_constant() ? static_cast<double>(1U << (count->bits & 31)) : 1;
  switch (op) {
    case Op::kAnd:
      if (left.min >= 0 && right.min >= 0) return {0, std::min(left.max, right.max)};
      return left.min >= 0 ? Range{0, left.max} : right.min >= 0 ? Range{0, right.max} : kInt32Range;
    case Op::kOr:
    case Op::kXor:
      if (left.min < 0 || right.min < 0) return kInt32Range;
      return {0, std::bit_ceil(static_cast<uint32_t>(std::max(left.max, right.max)) + 1) - 1.0};
    case Op::kShiftLeft:
      return count->is_constant() ? Range{left.min * scale, left.max * scale} : kInt32Range;
    case Op::kShiftRight:
      return {std::min(0.0, std::floor(left.min / scale)), std::max(0.0, std::floor(left.max / scale))};
    default: return {0, std::floor((left.min >= 0 ? left.max : UINT32_MAX) / scale)};
  }
}

}  // namespace

// Whether to compile the instruction for numbers.
bool Builder::is_numeric(uint8_t seen) {
  const Instruction& op = *scope_->instruction;
  bool is_known = true;
  for (int i = 0; i < op.info().inputs; ++i) {
    if (!(input(i)->type & (kNumberType | kBooleanType | kNullishType))) return false;
    is_known = is_known && is_within(input(i)->type, kNumberType);
  }
  return is_known || (!(seen & ~(kSawOtherThanInt32 | kSawOverflow)) && speculates());
}

Node* Builder::int32_arithmetic(Op op, Node* left, Node* right) {
  const Range range = range_of(op, left->range, right->range);
  const bool may_be_minus_zero = op == Op::kMultiply && left != right &&
                                 ((left->range.contains(0) && right->range.min < 0) ||
                                  (right->range.contains(0) && left->range.min < 0));
  if (range.fits_int32() && !may_be_minus_zero) {
    return emit({.op = op,
                 .rep = Rep::kInt32,
                 .type = kInt32Type,
                 .inputs = {left, right},
                 .range = range,
                 .never_wraps = true});
  }
  const Op checked = op == Op::kAdd        ? Op::kCheckedAdd
                     : op == Op::kSubtract ? Op::kCheckedSubtract
                                           : Op::kCheckedMultiply;
  const Range narrowed = {std::clamp(range.min, kInt32Range.min, kInt32Range.max),
                          std::clamp(range.max, kInt32Range.min, kInt32Range.max)};
  return emit_checked({.op = checked, .inputs = {left, right}, .bits = may_be_minus_zero, .range = narrowed},
                      Reason::kOverflow);
}

Node* Builder::arithmetic(Op op, Node* left, Node* right) {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  const bool had_int32s = !(seen & kSawOtherThanInt32) && speculates();
  const auto is_fraction = [](const Node* node) { return node->is_constant() && node->rep == Rep::kDouble; };
  if ((had_int32s && !is_fraction(left) && !is_fraction(right)) ||
      (left->rep == Rep::kInt32 && right->rep == Rep::kInt32)) {
    const bool is_square = left == right;
    left = to_int32(left);
    right = is_square ? left : to_int32(right);
    const bool cannot_fail = op != Op::kMultiply && range_of(op, left->range, right->range).fits_int32();
    if (cannot_fail || (had_int32s && !(seen & kSawOverflow))) return int32_arithmetic(op, left, right);
  }
  left = to_double(left, seen);
  right = to_double(right, seen);
  const Range range = range_of(op, left->range, right->range);
  return compute(op, left, right, range.is_exact() ? range : Range());
}

Node* Builder::visit_add() {
  Node* left = input(0);
  Node* right = input(1);
  if (is_numeric(scope_->instruction->seen)) return arithmetic(Op::kAdd, left, right);
  if (left->type != kStringType && right->type != kStringType) return generic_on_primitives();
  Node* result = nullptr;
  if (left->type == right->type) {
    result = call_helper(concatenate, Rep::kValue, kAnyType, {box(left), box(right)});
    guard(compare(Condition::kNotEqual, result, graph_.boxed(Value::exception())), Reason::kHelperFailed);
  } else {
    result = generic_on_primitives();
  }
  return unbox(result, kStringType, anchor());
}

Node* Builder::visit_divide() {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  Node* left = to_double(input(0), seen);
  Node* quotient = compute(Op::kDivide, left, to_double(input(1), seen));
  return seen == 0 && failures() == 0 ? to_int32(quotient) : quotient;
}

Node* Builder::visit_remainder() {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  const auto remainder = [&](Node* left, Node* right, Node* token, Range range) {
    return emit({.op = Op::kRemainder,
                 .rep = left->rep,
                 .type = left->type,
                 .inputs = {left, right},
                 .bits = range.min >= 0,
                 .token = token,
                 .range = range});
  };
  if (seen == 0 && speculates()) {
    Node* left = to_int32(input(0));
    Node* right = to_int32(input(1));
    Node* zero = graph_.int32(0);
    Node* token =
        right->range.min > 0 ? nullptr : guard(compare(Condition::kLess, zero, right), Reason::kOverflow);
    const double bound = std::max(right->range.max - 1, 0.0);
    // The first guess is that the dividend is not negative, which makes the division cheaper.
    if (left->range.min < 0 && failures() == 0)
      guard(compare(Condition::kLessEqual, zero, left), Reason::kOverflow);
    if (left->range.min >= 0 || failures() == 0) return remainder(left, right, token, {0, bound});
    Node* result = remainder(left, right, token, {-bound, bound});
    guard(compute(Op::kOr, compare(Condition::kNotEqual, result, zero),
                  compare(Condition::kLessEqual, zero, left)),
          Reason::kOverflow);
    return result;
  }
  Node* left = to_double(input(0), seen);
  Node* right = to_double(input(1), seen);
  // Large integers, as in hashes and random numbers, are far more common here than fractions.
  Node* dividend = convert(left, Rep::kWord);
  Node* divisor = convert(right, Rep::kWord);
  const auto is_positive_integer = [&](Node* number, Node* word) {
    return compute(Op::kAnd, compare(Condition::kEqual, convert(word, Rep::kDouble), number),
                   compare(Condition::kLess, graph_.word(0), word));
  };
  return choose(
      compute(Op::kAnd, is_positive_integer(left, dividend), is_positive_integer(right, divisor)),
      [&] { return convert(remainder(dividend, divisor, anchor(), {}), Rep::kDouble); },
      [&] { return call_pure(number_remainder, Rep::kDouble, kNumberType, {left, right}); });
}

Node* Builder::visit_bitwise(Op op, Node* left, Node* right) {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  left = truncate(left, seen);
  right = truncate(right, seen);
  const bool shifts = op >= Op::kShiftLeft;
  if (shifts) right = compute(Op::kAnd, right, graph_.int32(31), {0, 31});
  const Range range = bitwise_range(op, left->range, right->range, right);
  if (op != Op::kShiftRightUnsigned || range.fits_int32()) return compute(op, left, right, range);
  Node* result = as_unsigned(right->is_constant() ? left : compute(op, left, right));
  return (seen & kSawOverflow) || failures() > 0 ? result : to_int32(result);
}

Node* Builder::visit_negate() {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  if (seen == 0 && speculates()) return int32_arithmetic(Op::kMultiply, to_int32(input(0)), graph_.int32(-1));
  return compute(Op::kNegate, to_double(input(0), seen));
}

Node* Builder::visit_conversion(Instruction& op) {
  Node* value = input(0);
  if (op.opcode == Opcode::kToString) {
    if (value->type == kStringType) return value;
    return unbox(generic_on_primitives(), kStringType, anchor());
  }
  if (op.opcode == Opcode::kToPropertyKey) {
    if ((op.seen & kSawObject) || !speculates()) return generic();
    if (op.seen == 0 && value->rep == Rep::kValue) return check(value, kInt32Type);
    guard(invert(has_type(value, kObjectType)), Reason::kType);
    return value;
  }
  if (is_within(value->type, kNumberType)) return value;
  if (!is_numeric(op.seen)) return generic_on_primitives();
  return op.seen == 0 || value->rep == Rep::kBool ? to_int32(value) : to_double(value, op.seen);
}

}  // namespace tercel::ir
