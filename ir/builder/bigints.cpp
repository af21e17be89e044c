// An operator that has met only unsigned words works on them, and exits if the result is none. A short BigInt
// that is larger comes from a call that goes if its result is unused, and its lowest word is computed beside
// it. So `(a * b) & MASK` and `BigInt.asUintN(64, a * b)` are one multiplication.

#include "ir/builder/bigints.h"

#include "engine/value/bigint.h"
#include "ir/builder/branches.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/parts/words.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

using Operation = BigIntOperation;

constexpr uint64_t kWordBits = 64;
// A result of so many limbs is allocated inline, which cannot fail.
constexpr int32_t kMaxUnfailingLimbs = (kMaxInlineCellSize - sizeof(Cell)) / sizeof(uint64_t) - 1;
// The notes among the inputs of a CallMaker that combines BigInts.
constexpr size_t kLimbBoundNote = 3;
constexpr size_t kLowWordNote = 4;

std::optional<Operation> operation_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAdd: return Operation::kAdd;
    case Opcode::kSubtract: return Operation::kSubtract;
    case Opcode::kMultiply: return Operation::kMultiply;
    case Opcode::kDivide: return Operation::kDivide;
    case Opcode::kRemainder: return Operation::kRemainder;
    case Opcode::kBitAnd: return Operation::kAnd;
    case Opcode::kBitOr: return Operation::kOr;
    case Opcode::kBitXor: return Operation::kXor;
    case Opcode::kShiftLeft: return Operation::kShiftLeft;
    case Opcode::kShiftRight: return Operation::kShiftRight;
    default: return std::nullopt;
  }
}

// The node that gives the operation's lowest word, from those of its operands.
std::optional<Op> wrapping_op(Builder& b, Operation operation, Node* right) {
  switch (operation) {
    case Operation::kAdd: return Op::kAdd;
    case Operation::kSubtract: return Op::kSubtract;
    case Operation::kMultiply: return Op::kMultiply;
    case Operation::kAnd: return Op::kAnd;
    case Operation::kOr: return Op::kOr;
    case Operation::kXor: return Op::kXor;
    case Operation::kShiftLeft:
    case Operation::kShiftRight: {
      const Node* count = known_word(b, right);
      if (!count || !count->is_constant() || count->constant_bits() >= kWordBits) return std::nullopt;
      return operation == Operation::kShiftLeft ? Op::kShiftLeft : Op::kShiftRightUnsigned;
    }
    default: return std::nullopt;
  }
}

auto requirement(Builder& b) {
  return [&b](Node* condition) {
    return guard(b, condition, condition->is(Op::kHasType) ? Reason::kType : Reason::kOverflow,
                 condition->is(Op::kHasType) ? kBigIntType : 0);
  };
}

bool is_combination(const Node* value) { return value->is(Op::kCallMaker) && value->type == kBigIntType; }

int32_t limb_bound(Builder& b, Node* value) {
  if (known_word(b, value)) return 1;
  if (is_combination(value)) return value->inputs[kLimbBoundNote]->int32();
  Node* count = parts_of(b, value, requirement(b)).limb_count;
  guard(b, compare(b, Condition::kBelowEqual, count, b.graph.int32(kShortBigIntLimbs)), Reason::kOverflow);
  return kShortBigIntLimbs;
}

Node* remainder_of_words(Builder& b, Node* left, Node* right) {
  // The division is signed.
  Node* limit = b.graph.word(INT64_MAX);
  Node* token =
      guard(b,
            compute(b, Op::kAnd, compare(b, Condition::kBelowEqual, left, limit),
                    compare(b, Condition::kBelow, compute(b, Op::kSubtract, right, b.graph.word(1)), limit)),
            Reason::kOverflow);
  return emit(b, {.op = Op::kRemainder,
                  .rep = Rep::kWord,
                  .inputs = {left, right},
                  .detail = Sign::kSigned,
                  .token = token});
}

// Exits unless the result is an unsigned word too.
Node* combine_words(Builder& b, Op op, Node* left, Node* right) {
  Node* result = compute(b, op, left, right);
  const auto spare_bits = [&](Node* word) { return compute(b, Op::kLeadingZeros, word); };
  Node* fits = b.graph.boolean(true);
  if (op == Op::kAdd) fits = compare(b, Condition::kBelowEqual, left, result);
  if (op == Op::kSubtract) fits = compare(b, Condition::kBelowEqual, right, left);
  if (op == Op::kShiftLeft) fits = compare(b, Condition::kBelowEqual, right, spare_bits(left));
  if (op == Op::kMultiply)
    fits = compare(b, Condition::kBelowEqual, b.graph.word(kWordBits),
                   compute(b, Op::kAdd, spare_bits(left), spare_bits(right)));
  guard(b, fits, Reason::kOverflow);
  return result;
}

// Null if no guess applies.
Node* combine_without_call(Builder& b, Operation operation, uint8_t seen, Node* left, Node* right) {
  const std::optional<Op> op = wrapping_op(b, operation, right);
  const bool stays_word = op == Op::kAnd || op == Op::kOr || op == Op::kXor || op == Op::kShiftRightUnsigned;
  const bool has_met_only_words = !(seen & kSawOverflow) && (op || operation == Operation::kRemainder);
  if (operation == Operation::kAnd && (known_word(b, left) || known_word(b, right))) {
    Node* first = low_word(b, left);
    return box_word(b, compute(b, Op::kAnd, first, low_word(b, right)));
  }
  if (has_met_only_words || (stays_word && known_word(b, left) && known_word(b, right))) {
    Node* first = to_word(b, left, requirement(b));
    Node* second = to_word(b, right, requirement(b));
    return box_word(b, op ? combine_words(b, *op, first, second) : remainder_of_words(b, first, second));
  }
  if (!op || op == Op::kShiftRightUnsigned || (seen & kSawLongBigInt)) return nullptr;
  const int32_t left_bound = limb_bound(b, left);
  const int32_t right_bound = limb_bound(b, right);
  const int32_t bound =
      op == Op::kMultiply ? left_bound + right_bound : std::max(left_bound, right_bound) + 1;
  if (bound > kMaxUnfailingLimbs) return nullptr;
  Node* first = low_word(b, left);
  Node* low = compute(b, *op, first, low_word(b, right));
  return emit(b, {.op = Op::kCallMaker,
                  .rep = Rep::kValue,
                  .type = kBigIntType,
                  .inputs = {box(b, left), box(b, right), b.graph.int32(static_cast<int>(operation)),
                             b.graph.int32(bound), low},
                  .detail = callee_of(combine_bigints)});
}

Node* combine(Builder& b, Operation operation, uint8_t seen, Node* left, Node* right) {
  // Later guards can then share a checkpoint that does not hold the result.
  b.checkpoints.current();
  if (Node* result =
          b.cursor.failures() == 0 ? combine_without_call(b, operation, seen, left, right) : nullptr)
    return result;
  check(b, left, kBigIntType);
  check(b, right, kBigIntType);
  Node* result = call_helper(b, combine_bigints, Rep::kValue, kAnyType,
                             {box(b, left), box(b, right), b.graph.int32(static_cast<int>(operation))});
  Node* token = guard(b, compare(b, Condition::kNotEqual, result, b.graph.boxed(Value::exception())),
                      Reason::kHelperFailed);
  return emit(
      b, {.op = Op::kRefine, .rep = Rep::kValue, .type = kBigIntType, .inputs = {result}, .token = token});
}

// The condition is kEqual, kLess or kLessEqual.
Node* relate(Builder& b, Condition condition, Node* left, Node* right) {
  const Condition unsigned_condition = condition == Condition::kLess        ? Condition::kBelow
                                       : condition == Condition::kLessEqual ? Condition::kBelowEqual
                                                                            : condition;
  Node* zero = b.graph.int32(0);
  Node* left_word = known_word(b, left);
  Node* right_word = known_word(b, right);
  if (left_word && right_word) return compare(b, unsigned_condition, left_word, right_word);
  if (!left_word && !right_word) {
    check(b, left, kBigIntType);
    check(b, right, kBigIntType);
    return compare(b, condition,
                   call_helper(b, order_of_bigints, Rep::kInt32, kInt32Type, {box(b, left), box(b, right)}),
                   zero);
  }
  // The other lies below all words, among them, or above them.
  const BigIntParts other = parts_of(b, left_word ? right : left, requirement(b));
  Node* is_wide = compare(b, Condition::kBelow, b.graph.int32(1), other.limb_count);
  Node* rank = select(b, other.is_negative, b.graph.int32(-1), convert(b, is_wide, Rep::kInt32));
  Node* as_words = left_word ? compare(b, unsigned_condition, left_word, other.lowest_limb)
                             : compare(b, unsigned_condition, other.lowest_limb, right_word);
  Node* by_rank = left_word ? compare(b, condition, zero, rank) : compare(b, condition, rank, zero);
  return select(b, equals(b, rank, 0), as_words, by_rank);
}

}  // namespace

Node* low_word(Builder& b, Node* value) {
  if (Node* word = known_word(b, value)) return word;
  if (is_combination(value)) return value->inputs[kLowWordNote];
  const BigIntParts parts = parts_of(b, value, requirement(b));
  return select(b, parts.is_negative, compute(b, Op::kSubtract, b.graph.word(0), parts.lowest_limb),
                parts.lowest_limb);
}

bool visit_on_bigints(Builder& b, const Instruction& op) {
  if ((op.types_seen & ~(kSawOverflow | kSawLongBigInt)) != kSawBigInt || op.info().inputs != 2 ||
      !b.cursor.speculates())
    return false;
  Node* left = b.registers.input(0);
  Node* right = b.registers.input(1);
  if (!(left->type & right->type & kBigIntType)) return false;
  switch (op.opcode) {
    case Opcode::kJumpIfEqual:
    case Opcode::kJumpIfStrictEqual: branch(b, relate(b, Condition::kEqual, left, right)); return true;
    case Opcode::kJumpIfLess: branch(b, relate(b, Condition::kLess, left, right)); return true;
    case Opcode::kJumpIfLessEqual: branch(b, relate(b, Condition::kLessEqual, left, right)); return true;
    case Opcode::kJumpIfGreater: branch(b, relate(b, Condition::kLess, right, left)); return true;
    case Opcode::kJumpIfGreaterEqual: branch(b, relate(b, Condition::kLessEqual, right, left)); return true;
    default: break;
  }
  const std::optional<Operation> operation = operation_of(op.opcode);
  if (operation) b.registers.set_output(combine(b, *operation, op.types_seen, left, right));
  return operation.has_value();
}

Node* wrap_bigint(Builder& b, const CallInfo& info) {
  const Node* bits = info.arguments[0];
  if (!bits->is_constant() || bits->rep != Rep::kInt32 || bits->constant_bits() - 1 >= kWordBits ||
      !(info.arguments[1]->type & kBigIntType))
    return nullptr;
  return box_word(b, compute(b, Op::kAnd, low_word(b, info.arguments[1]),
                             b.graph.word(UINT64_MAX >> (kWordBits - bits->constant_bits()))));
}

}  // namespace tercel::ir
