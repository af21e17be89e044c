// Chooses int32 or double arithmetic, and tracks ranges so that overflow checks can go.

#include "ir/builder/arithmetic.h"

#include <algorithm>
#include <bit>

#include "engine/value/number.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/truncation.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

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
  const double scale = count->is_constant() ? static_cast<double>(1U << (count->constant_bits() & 31)) : 1;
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

// Hashes rotate by `x << n | x >>> 32 - n`. Null for anything else.
Node* rotation(Builder& b, Node* left, Node* right) {
  if (!left->is(Op::kShiftLeft)) std::swap(left, right);
  const bool rotates = left->is(Op::kShiftLeft) && right->is(Op::kShiftRightUnsigned) &&
                       left->inputs[0] == right->inputs[0] && left->inputs[1]->is_constant() &&
                       right->inputs[1]->is_constant() &&
                       left->inputs[1]->int32() + right->inputs[1]->int32() == 32;
  return rotates ? compute(b, Op::kRotateRight, right->inputs[0], right->inputs[1], kInt32Range) : nullptr;
}

// For an input that is added to an int32, or taken from one: there -0 does what 0 does. So if it is a product
// that is needed nowhere else, as in `y * width + x`, a copy without that check takes its place.
Node* ignoring_minus_zero(Builder& b, Node* term, int input) {
  const Instruction& op = b.cursor.instruction();
  if (!term->exits_on_minus_zero() || !term->is(Op::kCheckedMultiply) || input >= op.info().inputs ||
      (op.input(input) != op.output() && b.cursor.body().live[1].contains(op.input(input))))
    return term;
  Node copy = *term;
  copy.detail = MinusZero::kAllowed;
  copy.checkpoint = b.checkpoints.current();
  return emit(b, std::move(copy));
}

}  // namespace

// Whether to compile the instruction for numbers.
bool is_numeric(Builder& b, uint8_t seen) {
  const Instruction& op = b.cursor.instruction();
  bool is_known = true;
  for (int i = 0; i < op.info().inputs; ++i) {
    if (!(b.registers.input(i)->type & (kNumberType | kBooleanType | kNullishType))) return false;
    is_known = is_known && is_within(b.registers.input(i)->type, kNumberType);
  }
  return is_known || (!(seen & ~(kSawOtherThanInt32 | kSawOverflow)) && b.cursor.speculates());
}

Node* int32_arithmetic(Builder& b, Op op, Node* left, Node* right) {
  const Range range = range_of(op, left->range, right->range);
  const bool may_be_minus_zero = op == Op::kMultiply && left != right &&
                                 ((left->range.contains(0) && right->range.min < 0) ||
                                  (right->range.contains(0) && left->range.min < 0));
  if (range.fits_int32() && !may_be_minus_zero) {
    return emit(b, {.op = op,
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
  return emit_checked(b,
                      {.op = checked,
                       .inputs = {left, right},
                       .detail = may_be_minus_zero ? MinusZero::kExits : MinusZero::kAllowed,
                       .range = narrowed},
                      Reason::kOverflow);
}

Node* arithmetic(Builder& b, Op op, Node* left, Node* right) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen)) return generic_on_primitives(b);
  const bool had_int32s = !(seen & kSawOtherThanInt32) && b.cursor.speculates();
  const auto is_fraction = [](const Node* node) { return node->is_constant() && node->rep == Rep::kDouble; };
  if ((had_int32s && !is_fraction(left) && !is_fraction(right)) ||
      (left->rep == Rep::kInt32 && right->rep == Rep::kInt32)) {
    const bool is_square = left == right;
    left = to_int32(b, left);
    right = is_square ? left : to_int32(b, right);
    const bool cannot_fail = op != Op::kMultiply && range_of(op, left->range, right->range).fits_int32();
    if (cannot_fail || (had_int32s && !(seen & kSawOverflow))) {
      Node* plain_right = op == Op::kMultiply || is_square ? right : ignoring_minus_zero(b, right, 1);
      if (op == Op::kAdd && plain_right == right && !is_square) left = ignoring_minus_zero(b, left, 0);
      return int32_arithmetic(b, op, left, plain_right);
    }
    // If the product is later computed in a word, the exit of that guess should not need the double.
    if (op == Op::kMultiply) b.checkpoints.current();
  }
  left = to_double(b, left, seen);
  right = to_double(b, right, seen);
  const Range range = range_of(op, left->range, right->range);
  return compute(b, op, left, right, range.is_exact() ? range : Range());
}

Node* visit_add(Builder& b) {
  Node* left = b.registers.input(0);
  Node* right = b.registers.input(1);
  if (is_numeric(b, b.cursor.instruction().types_seen)) return arithmetic(b, Op::kAdd, left, right);
  if (left->type != kStringType && right->type != kStringType) return generic_on_primitives(b);
  Node* result = nullptr;
  if (left->type == right->type) {
    result = call_helper(b, concatenate, Rep::kValue, kAnyType, {box(b, left), box(b, right)});
    guard(b, compare(b, Condition::kNotEqual, result, b.graph.boxed(Value::exception())),
          Reason::kHelperFailed);
  } else {
    result = generic_on_primitives(b);
  }
  return unbox(b, result, kStringType, anchor(b));
}

Node* visit_divide(Builder& b) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen)) return generic_on_primitives(b);
  Node* left = to_double(b, b.registers.input(0), seen);
  Node* quotient = compute(b, Op::kDivide, left, to_double(b, b.registers.input(1), seen));
  return seen == 0 && b.cursor.failures() == 0 ? to_int32(b, quotient) : quotient;
}

Node* visit_remainder(Builder& b) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen)) return generic_on_primitives(b);
  const auto remainder = [&](Node* left, Node* right, Node* token, Range range) {
    return emit(b, {.op = Op::kRemainder,
                    .rep = left->rep,
                    .type = left->type,
                    .inputs = {left, right},
                    .detail = range.min >= 0 ? Sign::kUnsigned : Sign::kSigned,
                    .token = token,
                    .range = range});
  };
  if (seen == 0 && b.cursor.speculates()) {
    Node* left = to_int32(b, b.registers.input(0));
    Node* right = to_int32(b, b.registers.input(1));
    Node* zero = b.graph.int32(0);
    Node* token = right->range.min > 0
                      ? nullptr
                      : guard(b, compare(b, Condition::kLess, zero, right), Reason::kOverflow);
    const double bound = std::max(right->range.max - 1, 0.0);
    // The first guess is that the dividend is not negative, which makes the division cheaper.
    if (left->range.min < 0 && b.cursor.failures() == 0)
      guard(b, compare(b, Condition::kLessEqual, zero, left), Reason::kOverflow);
    if (left->range.min >= 0 || b.cursor.failures() == 0) return remainder(left, right, token, {0, bound});
    Node* result = remainder(left, right, token, {-bound, bound});
    guard(b,
          compute(b, Op::kOr, compare(b, Condition::kNotEqual, result, zero),
                  compare(b, Condition::kLessEqual, zero, left)),
          Reason::kOverflow);
    return result;
  }
  if (Node* modulus = b.registers.input(1); b.registers.input(0)->is(Op::kConvertUnsigned) &&
                                            modulus->rep == Rep::kInt32 && b.cursor.failures() == 0) {
    Node* token = guard(b, compare(b, Condition::kLess, b.graph.int32(0), modulus), Reason::kOverflow);
    Node* bits = reinterpret(b, b.registers.input(0)->inputs[0], Rep::kWord);
    return convert(b, remainder(bits, convert(b, modulus, Rep::kWord), token, {0, INT32_MAX}), Rep::kInt32);
  }
  Node* left = to_double(b, b.registers.input(0), seen);
  Node* right = to_double(b, b.registers.input(1), seen);
  // Large integers, as in hashes and random numbers, and negative ones are far more common here than
  // fractions.
  Node* size = compute(b, Op::kAbs, left);
  Node* dividend = convert(b, size, Rep::kWord);
  Node* divisor = convert(b, right, Rep::kWord);
  // The upper bound rules out a conversion that has overflowed.
  const auto is_integer_from = [&](uint64_t least, Node* number, Node* word) {
    return compute(b, Op::kAnd, compare(b, Condition::kEqual, convert(b, word, Rep::kDouble), number),
                   compare(b, Condition::kBelow, compute(b, Op::kSubtract, word, b.graph.word(least)),
                           b.graph.word(uint64_t{1} << 62)));
  };
  const auto on_integers = [&] {
    Node* result = convert(b, remainder(dividend, divisor, anchor(b), {}), Rep::kDouble);
    Node* sign = compute(b, Op::kAnd, reinterpret(b, left, Rep::kWord), b.graph.word(uint64_t{1} << 63));
    return reinterpret(b, compute(b, Op::kOr, reinterpret(b, result, Rep::kWord), sign), Rep::kDouble);
  };
  return choose(
      b, compute(b, Op::kAnd, is_integer_from(0, size, dividend), is_integer_from(1, right, divisor)),
      on_integers, [&] { return call_pure(b, number_remainder, Rep::kDouble, kNumberType, {left, right}); });
}

Node* visit_bitwise(Builder& b, Op op, Node* left, Node* right) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen)) return generic_on_primitives(b);
  left = truncate(b, left, seen);
  right = truncate(b, right, seen);
  if (Node* rotated = op == Op::kOr || op == Op::kXor ? rotation(b, left, right) : nullptr) return rotated;
  const bool shifts = op == Op::kShiftLeft || op == Op::kShiftRight || op == Op::kShiftRightUnsigned;
  if (shifts) right = compute(b, Op::kAnd, right, b.graph.int32(31), {0, 31});
  const Range range = bitwise_range(op, left->range, right->range, right);
  if (op != Op::kShiftRightUnsigned || range.fits_int32()) return compute(b, op, left, right, range);
  Node* result = as_unsigned(b, right->is_constant() ? left : compute(b, op, left, right));
  return (seen & kSawOverflow) || b.cursor.failures() > 0 ? result : to_int32(b, result);
}

Node* visit_negate(Builder& b) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen)) return generic_on_primitives(b);
  if (seen == 0 && b.cursor.speculates())
    return int32_arithmetic(b, Op::kMultiply, to_int32(b, b.registers.input(0)), b.graph.int32(-1));
  return compute(b, Op::kNegate, to_double(b, b.registers.input(0), seen));
}

Node* visit_conversion(Builder& b, Instruction& op) {
  Node* value = b.registers.input(0);
  if (op.opcode == Opcode::kToString) {
    if (value->type == kStringType) return value;
    return unbox(b, generic_on_primitives(b), kStringType, anchor(b));
  }
  if (op.opcode == Opcode::kToPropertyKey) {
    if ((op.types_seen & kSawObject) || !b.cursor.speculates()) return generic(b);
    if (op.types_seen == 0 && value->rep == Rep::kValue) return check(b, value, kInt32Type);
    guard(b, invert(b, has_type(b, value, kObjectType)), Reason::kType);
    return value;
  }
  if (is_within(value->type, kNumberType)) return value;
  if (!is_numeric(b, op.types_seen)) return generic_on_primitives(b);
  return op.types_seen == 0 || value->rep == Rep::kBool ? to_int32(b, value)
                                                        : to_double(b, value, op.types_seen);
}

}  // namespace tercel::ir
