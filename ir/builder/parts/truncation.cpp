// Finds the integer arithmetic that gives the same low bits as an expression on doubles.

#include "ir/builder/parts/truncation.h"

#include <bit>
#include <cmath>

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {

namespace {

// How far truncation looks into an expression.
constexpr int kMaxTruncationDepth = 5;
// A product of two int32s is guessed to be less than this, which leaves room to add more int32s exactly.
constexpr uint64_t kMaxGuessedProduct = (uint64_t{1} << 53) - (uint64_t{1} << 40);
// A greater constant factor is that of a hash, whose products do lose bits.
constexpr double kMaxGuessedFactor = 1 << 22;

Op unchecked(Op op) {
  switch (op) {
    case Op::kCheckedAdd: return Op::kAdd;
    case Op::kCheckedSubtract: return Op::kSubtract;
    case Op::kCheckedMultiply: return Op::kMultiply;
    default: return op;
  }
}

// Whether a node computes a script's sum, difference or product, rather than one that wraps.
bool is_exact_arithmetic(const Node* node) {
  const Op op = unchecked(node->op);
  return (op == Op::kAdd || op == Op::kSubtract || op == Op::kMultiply) &&
         (node->rep == Rep::kDouble || node->has(kExits));
}

// The greatest size that an expression on integers can have, were its overflow checks not there.
double magnitude(const Node* node, int depth) {
  if (depth == 0 || !is_exact_arithmetic(node)) return std::max(-node->range.min, node->range.max);
  const double left = magnitude(node->inputs[0], depth - 1);
  const double right = magnitude(node->inputs[1], depth - 1);
  if (!(left < 0x1p53 && right < 0x1p53)) return INFINITY;
  return unchecked(node->op) == Op::kMultiply ? left * right : left + right;
}

bool is_int32_in_double(const Node* node) {
  return node->is_constant() ? Value::number(node->number()).is_int32()
                             : node->is(Op::kConvert) && node->inputs[0]->rep == Rep::kInt32;
}

// How many products a sum of int32s and of their products has. Nothing for any other expression.
std::optional<int> count_products(const Node* node, int depth) {
  if (is_int32_in_double(node)) return 0;
  if (depth == 0 || !is_exact_arithmetic(node)) return std::nullopt;
  if (node->is(Op::kMultiply)) {
    const bool is_apt = std::ranges::all_of(node->inputs, [](const Node* factor) {
      return is_int32_in_double(factor) &&
             (!factor->is_constant() || std::abs(factor->number()) <= kMaxGuessedFactor);
    });
    return is_apt ? std::optional(1) : std::nullopt;
  }
  const std::optional<int> left = count_products(node->inputs[0], depth - 1);
  const std::optional<int> right = count_products(node->inputs[1], depth - 1);
  return left && right ? std::optional(*left + *right) : std::nullopt;
}

Node* compute_in_word(Builder& b, Node* node) {
  if (node->is_constant()) return b.graph.word(static_cast<int64_t>(node->number()));
  if (node->is(Op::kConvert)) return convert(b, node->inputs[0], Rep::kWord);
  Node* left = compute_in_word(b, node->inputs[0]);
  Node* result = compute(b, node->op, left, compute_in_word(b, node->inputs[1]));
  if (node->is(Op::kMultiply) && !node->range.is_exact()) {
    Node* raised = compute(b, Op::kAdd, result, b.graph.word(kMaxGuessedProduct));
    guard(b, compare(b, Condition::kBelow, raised, b.graph.word(2 * kMaxGuessedProduct)), Reason::kOverflow);
  }
  return result;
}

// Arithmetic on big numbers splits `a * b + carry` by a mask and a division by a power of two. It keeps that
// small enough for a double, and a word is then both exact and far quicker. Null for other numbers.
Node* integer_part_in_word(Builder& b, Node* number) {
  int shift = 0;
  if (number->is(Op::kDivide) && number->inputs[1]->is_constant()) {
    const Value divisor = Value::number(number->inputs[1]->number());
    if (!divisor.is_int32() || divisor.as_int32() < 2 || !std::has_single_bit(divisor.payload()))
      return nullptr;
    shift = std::countr_zero(divisor.payload());
    number = number->inputs[0];
  }
  if (number->rep != Rep::kDouble || b.cursor.failures() > 0 ||
      count_products(number, kMaxTruncationDepth) != 1)
    return nullptr;
  Node* word = compute_in_word(b, number);
  if (shift == 0) return word;
  // A shift rounds down, and so a negative number is raised first.
  Node* sign = compute(b, Op::kShiftRight, word, b.graph.word(63));
  Node* raised =
      compute(b, Op::kAdd, word, compute(b, Op::kShiftRightUnsigned, sign, b.graph.word(64 - shift)));
  return compute(b, Op::kShiftRight, raised, b.graph.word(shift));
}

}  // namespace

// See Granlund and Montgomery, "Division by invariant integers using multiplication".
Node* integer_quotient(Builder& b, Node* number, Op rounding) {
  if (!number->is(Op::kDivide) || !number->inputs[0]->is(Op::kConvert) || !number->inputs[1]->is_constant())
    return nullptr;
  Node* dividend = number->inputs[0]->inputs[0];
  const Value exact = Value::number(number->inputs[1]->number());
  if (dividend->rep != Rep::kInt32 || !exact.is_int32() || exact.as_int32() < 2) return nullptr;
  const uint32_t divisor = exact.as_int32();
  const int shift = 31 + std::bit_width(divisor - 1);
  const auto divide = [&](Node* integer) {
    Node* product = compute(b, Op::kMultiply, convert(b, integer, Rep::kWord),
                            b.graph.word((uint64_t{1} << shift) / divisor + 1));
    return convert(b, compute(b, Op::kShiftRight, product, b.graph.word(shift)), Rep::kInt32);
  };
  Node* sign = compute(b, Op::kShiftRight, dividend, b.graph.int32(31));
  const Range range = {std::floor(kInt32Range.min / divisor), std::floor(kInt32Range.max / divisor)};
  return rounding == Op::kTrunc
             ? compute(b, Op::kSubtract, divide(dividend), sign, range)
             : compute(b, Op::kXor, divide(compute(b, Op::kXor, dividend, sign)), sign, range);
}

// Where doubles would hold every step of an expression exactly, integers that wrap give the same
// bits, and the first computation then usually goes unused.
Node* truncate(Builder& b, Node* value, uint8_t seen) {
  if (value->rep == Rep::kBool ||
      (value->rep == Rep::kValue && !(seen & (kSawDouble | kSawBoolean | kSawNullish))))
    return to_int32(b, value);
  // Through a double, undefined would be NaN, which is slow to truncate.
  if (value->rep == Rep::kValue && (seen & (kSawBoolean | kSawNullish)) &&
      !is_within(value->type, kNumberType)) {
    const Type numbers = seen & kSawDouble ? kNumberType : kInt32Type;
    return choose(
        b, has_type(b, value, numbers), [&] { return truncate(b, unbox(b, value, numbers, anchor(b)), 0); },
        [&] { return special_to_int32(b, value); });
  }
  if (value->rep != Rep::kInt32) value = to_double(b, value, seen);
  const auto wrap = [&](const auto& self, Node* node, int depth) -> Node* {
    if (depth > 0 && is_exact_arithmetic(node)) {
      Node* left = self(self, node->inputs[0], depth - 1);
      return compute(b, unchecked(node->op), left, self(self, node->inputs[1], depth - 1));
    }
    if (node->rep == Rep::kInt32) return node;
    if (node->is(Op::kConvertUnsigned)) return node->inputs[0];
    if (node->is(Op::kConvert)) return convert(b, node->inputs[0], Rep::kInt32);
    if (Node* quotient = integer_quotient(b, node, Op::kTrunc)) return quotient;
    return emit(b, {.op = Op::kWrapToInt32, .rep = Rep::kInt32, .type = kInt32Type, .inputs = {node}});
  };
  int depth = kMaxTruncationDepth;
  while (depth > 0 && !(magnitude(value, depth) < 0x1p53)) --depth;
  Node* word = depth == 0 ? integer_part_in_word(b, value) : nullptr;
  return word ? convert(b, word, Rep::kInt32) : wrap(wrap, value, depth);
}

}  // namespace tercel::ir
