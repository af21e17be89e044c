// Arithmetic and conversions.

#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

namespace {

Operation operation_of(Op op) {
  switch (op) {
    case Op::kAdd:
    case Op::kCheckedAdd: return Operation::kAdd;
    case Op::kSubtract:
    case Op::kCheckedSubtract: return Operation::kSubtract;
    case Op::kMultiply:
    case Op::kCheckedMultiply: return Operation::kMultiply;
    case Op::kDivide: return Operation::kDivide;
    case Op::kAnd: return Operation::kAnd;
    case Op::kOr: return Operation::kOr;
    case Op::kXor: return Operation::kXor;
    default: TERCEL_UNREACHABLE();
  }
}

masm::Shift shift_of(Op op) {
  return op == Op::kShiftLeft    ? masm::Shift::kLeft
         : op == Op::kShiftRight ? masm::Shift::kRight
                                 : masm::Shift::kRightUnsigned;
}

}  // namespace

Reg Emitter::read(const Node* node, Reg scratch) {
  const Spot spot = registers_.locate(node);
  if (spot.is_general()) return spot.general();
  registers_.move(Spot::in(scratch), spot);
  return scratch;
}

FloatReg Emitter::read(const Node* node, FloatReg scratch) {
  const Operand value = operand(node);
  if (value.is_float_reg()) return value.float_reg();
  masm_.move(scratch, value);
  return scratch;
}

Operand Emitter::operand(const Node* node) {
  const Spot spot = registers_.locate(node);
  if (node->rep == Rep::kDouble) return spot.is_constant() ? masm_.pooled(spot.bits) : spot.operand();
  if (spot.is_memory()) return spot.memory(is_wide(node) ? 8 : 4);
  if (spot.is_constant() && (!is_wide(node) || masm::fits_int32(spot.bits)))
    return static_cast<int32_t>(spot.bits);
  return sized(read(node, kSecondScratch), node);
}

void Emitter::emit_integer(const Node& node) {
  if (compare_in_place(node)) return;
  const Operation operation = operation_of(node.op);
  const bool commutes = operation != Operation::kSubtract;
  const Node* left = node.inputs[0];
  const Node* right = node.inputs[1];
  // A constant that must be loaded anyway, such as a tag, goes straight into the result.
  if (commutes && is_wide(&node) && right->is_constant() && !masm::fits_int32(right->constant_bits())) {
    const Spot result = registers_.define_apart();
    registers_.move(result, registers_.locate(right));
    return masm_.compute(operation, result.general(), result.general(), operand(left));
  }
  const bool is_right_spare = registers_.dies_here(right) && registers_.locate(right).is_general();
  if (commutes && (left->is_constant() || (is_right_spare && !registers_.dies_here(left))))
    std::swap(left, right);

  const Reg first = sized(registers_.use(left), &node);
  if (registers_.locate(right).is_general()) registers_.use(right);
  const Operand second = operand(right);
  const bool reuses = registers_.dies_here(left) && !node.exits_on_minus_zero();
  const Reg result = sized((reuses ? registers_.define(left) : registers_.define_apart()).general(), &node);
  if (!node.has(ir::kExits)) return masm_.compute(operation, result, first, second);
  const Label exit = exit_for(node);
  masm_.compute_checked(operation, result, first, second, exit);
  if (!node.exits_on_minus_zero()) return;
  const Label done = masm_.new_label();
  masm_.jump_if(result, Condition::kNotEqual, 0, done, Reach::kNear);
  masm_.compute(Operation::kOr, kScratch.narrow(), first, second);
  masm_.jump_if(kScratch.narrow(), Condition::kLess, 0, exit);
  masm_.bind(done);
}

// Also the other operations on the bits of one integer.
void Emitter::emit_shift(const Node& node) {
  const Reg value = sized(registers_.use(node.inputs[0]), &node);
  const Spot count = registers_.locate(node.inputs.back());
  if (node.inputs.size() == 2 && !count.is_constant()) {
    const Reg amount = sized(registers_.use(node.inputs[1]), &node);
    return masm_.shift(shift_of(node.op), sized(registers_.define().general(), &node), value, amount);
  }
  const Reg result = sized(registers_.define(node.inputs[0]).general(), &node);
  if (node.is(Op::kRotateRight)) return masm_.rotate_right(result, value, static_cast<int>(count.bits));
  if (!result.is(value)) masm_.move(result, value);
  switch (node.op) {
    case Op::kLeadingZeros: return masm_.leading_zeros(result, result);
    case Op::kSwapBytes: return masm_.swap_bytes(result);
    default: return masm_.shift(shift_of(node.op), result, static_cast<int>(count.bits));
  }
}

void Emitter::emit_remainder(const Node& node) {
  const Spot divisor = registers_.locate(node.inputs[1]);
  if (node.rep == Rep::kInt32 && node.is_unsigned() && divisor.is_constant() && divisor.bits > 0 &&
      divisor.bits <= INT32_MAX) {
    const Reg dividend = registers_.use(node.inputs[0]);
    const Reg result = registers_.define(node.inputs[0]).general().narrow();
    if (!result.is(dividend)) masm_.move(result, dividend.narrow());
    const auto modulus = static_cast<uint32_t>(divisor.bits);
    if (std::has_single_bit(modulus)) return masm_.bit_and(result, modulus - 1);
    // Below 2^31, multiplying by this reciprocal gives the exact quotient.
    const int shift = 31 + std::bit_width(modulus);
    masm_.move(kScratch, static_cast<int64_t>((uint64_t{1} << shift) / modulus + 1));
    masm_.compute(Operation::kMultiply, kScratch, kScratch, dividend);
    masm_.shift(masm::Shift::kRightUnsigned, kScratch, shift);
    masm_.compute(Operation::kMultiply, kScratch.narrow(), kScratch.narrow(), modulus);
    return masm_.subtract(result, kScratch.narrow());
  }
  const Spot dividend = registers_.locate(node.inputs[0]);
  registers_.clobber(set_of(masm::kDividend) | set_of(masm::kRemainder));
  registers_.move(Spot::in(kSecondScratch), divisor);
  registers_.move(Spot::in(masm::kDividend), dividend);
  masm_.remainder(sized(kSecondScratch, &node), true);
  registers_.define_in(masm::kRemainder.number);
}

void Emitter::emit_double(const Node& node) {
  const FloatReg first = node.inputs[0]->is_constant() ? read(node.inputs[0], kFloatScratch)
                                                       : registers_.use_float(node.inputs[0]);
  if (node.inputs.size() == 2) {
    registers_.warm(node.inputs[1]);
    const Operand second = operand(node.inputs[1]);
    return masm_.compute(operation_of(node.op), registers_.define().float_reg(), first, second);
  }
  const FloatReg result = registers_.define().float_reg();
  switch (node.op) {
    case Op::kNegate: return masm_.negate(result, first);
    case Op::kAbs: return masm_.absolute(result, first);
    case Op::kSqrt: return masm_.square_root(result, first);
    case Op::kFloor: return masm_.round(masm::Rounding::kDown, result, first);
    case Op::kCeil: return masm_.round(masm::Rounding::kUp, result, first);
    case Op::kTrunc: return masm_.round(masm::Rounding::kToZero, result, first);
    default: return masm_.round_to_float(result, first);
  }
}

void Emitter::emit_checked_to_int32(const Node& node) {
  const FloatReg number = registers_.use_float(node.inputs[0]);
  const Reg result = registers_.define_apart().general().narrow();
  const Label exit = exit_for(node);
  masm_.truncate(result, number);
  masm_.convert_to_double(kFloatScratch, result);
  if (!node.exits_on_minus_zero()) return masm_.jump_if_doubles_equal(false, kFloatScratch, number, exit);
  masm_.move(kSecondScratch, number);
  masm_.move(kScratch, kFloatScratch);
  masm_.jump_if(kSecondScratch, Condition::kNotEqual, kScratch, exit);
}

void Emitter::emit_convert(const Node& node) {
  const Node* input = node.inputs[0];
  if (input->rep == Rep::kDouble) {
    const FloatReg number = registers_.use_float(input);
    return masm_.truncate(sized(registers_.define().general(), &node), number);
  }
  if (const Spot from = registers_.locate(input);
      from.is_memory() && !is_wide(&node) && node.rep != Rep::kDouble)
    return masm_.move(registers_.define().general(), from.memory(sizeof(uint32_t)));
  const Reg integer = registers_.use(input);
  const Spot result = registers_.define(input);
  if (node.rep == Rep::kDouble)
    return masm_.convert_to_double(result.float_reg(),
                                   node.is(Op::kConvertUnsigned) ? integer : sized(integer, input));
  if (is_wide(&node) && !is_wide(input)) return masm_.load_signed(result.general(), integer.narrow());
  masm_.move(result.general(), sized(integer, &node));
}

// Any other than between a double and an integer needs no code.
void Emitter::emit_reinterpret(const Node& node) {
  const Spot from = registers_.locate(node.inputs[0]);
  registers_.move(registers_.define(), from);
}

void Emitter::emit_wrap(const Node& node) {
  const FloatReg number = registers_.use_float(node.inputs[0]);
  const Reg result = registers_.define().general();
  if (masm::has_wrapping_conversion()) return masm_.wrap_to_int32(result, number);
  const Label is_large = masm_.new_label();
  const Label done = masm_.new_label();
  masm_.truncate_or_jump(kScratch, number, is_large);
  masm_.bind(done);
  masm_.move(result, kScratch.narrow());

  const OutOfLine cold(masm_, is_large);
  masm_.move(kScratch, number);
  call_slow_path(graph_.slow_paths.wrap_to_int32);
  masm_.jump(done);
}

void Emitter::emit_box_double(const Node& node) {
  // No int32 needs these bits of a double, and nearly every fraction does.
  constexpr int32_t kLowBits = (1 << 22) - 1;
  const FloatReg number = registers_.use_float(node.inputs[0]);
  const Reg result = registers_.define().general();
  const Label may_be_int32 = masm_.new_label();
  const Label done = masm_.new_label();
  masm_.move(result, number);
  masm_.jump_if_none(result.narrow(), kLowBits, may_be_int32);
  masm_.bind(done);

  const OutOfLine cold(masm_, may_be_int32);
  masm_.truncate(kScratch.narrow(), number);
  masm_.convert_to_double(kFloatScratch, kScratch.narrow());
  masm_.move(kSecondScratch, kFloatScratch);
  masm_.jump_if(kSecondScratch, Condition::kNotEqual, result, done);
  masm_.move(result, static_cast<int64_t>(Value::int32(0).bits()));
  masm_.bit_or(result, kScratch);
  masm_.jump(done);
}

void Emitter::emit_unbox_double(const Node& node) {
  const Reg boxed = registers_.use(node.inputs[0]);
  const FloatReg result = registers_.define().float_reg();
  // The guard that has shown it to be a number has left the same comparison in the flags.
  const Node* test = previous_ && previous_->is(Op::kGuard) ? previous_->inputs[0] : nullptr;
  if (!test || !test->is(Op::kHasType) || test->tested_type() != ir::kNumberType ||
      test->inputs[0] != node.inputs[0]) {
    masm_.load_high_half(kScratch, boxed);
    masm_.compare(kScratch.narrow(), static_cast<int32_t>(kInt32Tag));
  }
  const Label is_int32 = masm_.new_label();
  const Label done = masm_.new_label();
  masm_.jump_if(Condition::kEqual, is_int32);
  masm_.move(result, boxed);
  masm_.bind(done);

  const OutOfLine cold(masm_, is_int32);
  masm_.convert_to_double(result, boxed.narrow());
  masm_.jump(done);
}

}  // namespace tercel::quick
