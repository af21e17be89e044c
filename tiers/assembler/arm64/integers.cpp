// The MacroAssembler on AArch64: moves, and operations on integers.

#include "tiers/assembler/arm64/target.h"

// This needs asmjit's core before it.
#include <asmjit/arm/a64utils.h>

namespace tercel::masm {

namespace {

uint32_t instruction_for(Operation operation) {
  switch (operation) {
    case Operation::kAdd: return Inst::kIdAdd;
    case Operation::kSubtract: return Inst::kIdSub;
    case Operation::kMultiply: return Inst::kIdMul;
    case Operation::kAnd: return Inst::kIdAnd;
    case Operation::kOr: return Inst::kIdOrr;
    case Operation::kXor: return Inst::kIdEor;
    case Operation::kDivide: break;
  }
  TERCEL_UNREACHABLE();
}

uint32_t instruction_for(Shift kind) {
  return kind == Shift::kLeft ? Inst::kIdLsl : kind == Shift::kRight ? Inst::kIdAsr : Inst::kIdLsr;
}

uint64_t low_bytes(int64_t constant, uint32_t size) { return constant & ~uint64_t{0} >> (64 - 8 * size); }

// The width of an operation.
uint32_t size_of(Operand first, Operand second) {
  if (first.is_reg()) return first.reg().size;
  return first.address().size != 0 ? first.address().size : second.reg().size;
}

// An address narrower than a register is read as unsigned, so a constant that meets it must be too.
Operand beside(uint32_t size, Operand operand) {
  return operand.is_constant() && size < 4 ? Operand(low_bytes(operand.constant(), size)) : operand;
}

// The constant, if a logical instruction can hold it.
std::optional<asmjit::Imm> as_bit_pattern(Operand operand, uint32_t size) {
  if (!operand.is_constant()) return std::nullopt;
  const uint64_t bits = low_bytes(operand.constant(), size);
  return a64::Utils::isLogicalImm(bits, 8 * size) ? std::optional(asmjit::Imm(bits)) : std::nullopt;
}

}  // namespace

void MacroAssembler::move(Operand to, Operand from) {
  Target& self = *target_;
  if (to.is_address() && from.is_float_reg()) {
    self.a.str(encode(from.float_reg()), self.memory(to.address(), sizeof(double)));
  } else if (to.is_address()) {
    const uint32_t size = size_of(to, from);
    const a64::Mem place = self.memory(to.address(), size);
    self.store(place, self.read(from, size), size);
  } else if (from.is_address()) {
    to.is_reg() ? self.load(to.reg(), from.address()) : self.load(encode(to.float_reg()), from.address());
  } else if (to.is_float_reg()) {
    from.is_reg() ? self.a.fmov(encode(to.float_reg()), encode(from.reg().wide()))
                  : self.a.fmov(encode(to.float_reg()), encode(from.float_reg()));
  } else if (from.is_float_reg()) {
    self.a.fmov(encode(to.reg().wide()), encode(from.float_reg()));
  } else if (from.is_constant()) {
    self.load_constant(to.reg(), from.constant());
  } else {
    const uint32_t size = std::min(to.reg().size, from.reg().size);
    const uint32_t id = size == 1 ? Inst::kIdUxtb : size == 2 ? Inst::kIdUxth : Inst::kIdMov;
    self.a.emit(id, encode(to.reg().sized(size)), encode(from.reg().sized(size)));
  }
}

void MacroAssembler::load_signed(Reg to, Operand from) {
  if (from.is_reg()) {
    const uint32_t size = from.reg().size;
    target_->a.emit(size == 1   ? Inst::kIdSxtb
                    : size == 2 ? Inst::kIdSxth
                                : Inst::kIdSxtw,
                    encode(to), encode(from.reg()));
    return;
  }
  const uint32_t size = from.address().size;
  target_->a.emit(size == 1   ? Inst::kIdLdrsb
                  : size == 2 ? Inst::kIdLdrsh
                              : Inst::kIdLdrsw,
                  encode(to), target_->memory(from.address(), size));
}

void MacroAssembler::load_address(Reg to, Address address) {
  if (address.base == Address::kAtLabel)
    return target_->load_label_address(to, {static_cast<uint32_t>(address.offset)});
  Reg base{address.base, to.size};
  if (address.has_index()) {
    target_->a.add(encode(to), encode(std::exchange(base, to)), encode(Reg{address.index, to.size}),
                   a64::lsl(address.scale));
    if (address.offset == 0) return;
  }
  target_->add_constant(to, base, address.offset);
}

void MacroAssembler::clear(Reg reg) { move(reg, 0); }

void MacroAssembler::compute(Operation operation, Operand to, Operand from) {
  if (to.is_reg()) return compute(operation, to.reg(), to.reg(), from);
  const uint32_t size = size_of(to, from);
  const Reg value = kValueTemporary.sized(std::max(size, 4U));
  const a64::Mem place = target_->memory(to.address(), size);
  target_->load(value, place, size);
  compute(operation, value, value, from);
  target_->store(place, encode(value), size);
}

void MacroAssembler::compute(Operation operation, Reg to, Reg left, Operand right) {
  const bool is_sum = operation == Operation::kAdd || operation == Operation::kSubtract;
  if (is_sum && right.is_constant())
    return target_->add_constant(to, left,
                                 operation == Operation::kAdd ? right.constant() : -right.constant());
  const std::optional<asmjit::Imm> pattern =
      operation == Operation::kMultiply ? std::nullopt : as_bit_pattern(right, to.size);
  const asmjit::Operand second = pattern ? asmjit::Operand(*pattern) : target_->read(right, to.size);
  target_->a.emit(instruction_for(operation), encode(to), encode(left.sized(to.size)), second);
}

void MacroAssembler::compute_checked(Operation operation, Reg to, Reg left, Operand right, Label overflow) {
  a64::Assembler& a = target_->a;
  const a64::Gp first = encode(left.sized(to.size));
  if (operation != Operation::kMultiply) {
    target_->add_for_flags(operation == Operation::kSubtract, to, first, right);
    return target_->branch(CondCode::kVS, overflow);
  }
  // A multiplication sets no flags. It has overflowed if the upper half of the product is more than a sign.
  const a64::Gp second = target_->read(right, to.size);
  const a64::Gp upper = encode(kAddressTemporary);
  if (to.size == 8) {
    a.smulh(upper, first, second);
    a.mul(encode(to), first, second);
    a.cmp(upper, encode(to), a64::asr(63));
  } else {
    a.smull(upper, first, second);
    a.mov(encode(to), upper.w());
    // asmjit wants the extended register by its wide name.
    a.cmp(upper, upper, a64::sxtw(0));
  }
  target_->branch(CondCode::kNE, overflow);
}

void MacroAssembler::count_down(Address counter, int32_t amount, Label if_negative) {
  const Reg value = kValueTemporary.sized(counter.size);
  const a64::Mem place = target_->memory(counter, counter.size);
  target_->load(value, place, counter.size);
  target_->add_for_flags(true, value, encode(value), amount);
  target_->store(place, encode(value), counter.size);
  target_->branch(CondCode::kMI, if_negative);
}

void MacroAssembler::negate(Reg reg) { target_->a.neg(encode(reg), encode(reg)); }

void MacroAssembler::bit_not(Reg reg) { target_->a.mvn(encode(reg), encode(reg)); }

void MacroAssembler::swap_bytes(Reg reg) { target_->a.rev(encode(reg), encode(reg)); }

void MacroAssembler::leading_zeros(Reg to, Reg from) { target_->a.clz(encode(to), encode(from)); }

void MacroAssembler::shift(Shift kind, Reg reg, int count) {
  count &= 8 * reg.size - 1;
  if (count == 0) return move(reg, reg);
  target_->a.emit(instruction_for(kind), encode(reg), encode(reg), count);
}

void MacroAssembler::shift(Shift kind, Reg reg) { shift(kind, reg, reg, kShiftCount); }

void MacroAssembler::shift(Shift kind, Reg to, Reg value, Reg count) {
  target_->a.emit(instruction_for(kind), encode(to), encode(value), encode(count.sized(to.size)));
}

void MacroAssembler::rotate_right(Reg to, Reg value, int count) {
  target_->a.ror(encode(to), encode(value), count);
}

void MacroAssembler::load_high_half(Reg to, Reg from) { target_->a.lsr(encode(to.wide()), encode(from), 32); }

void MacroAssembler::remainder(Reg divisor, bool is_signed) {
  const a64::Gp dividend = encode(kDividend.sized(divisor.size));
  const a64::Gp quotient = encode(kValueTemporary.sized(divisor.size));
  target_->a.emit(is_signed ? Inst::kIdSdiv : Inst::kIdUdiv, quotient, dividend, encode(divisor));
  target_->a.msub(encode(kRemainder.sized(divisor.size)), quotient, encode(divisor), dividend);
}

void MacroAssembler::compare(Operand left, Operand right) {
  const uint32_t size = size_of(left, right);
  if (left.is_reg() && left.reg().is(kStackPointer)) {
    // Only the extending form can name this register.
    target_->a.cmp(a64::sp, target_->read(right, size), a64::uxtx(0));
    return;
  }
  target_->add_for_flags(true, std::nullopt, target_->read(left, size), beside(size, right));
}

void MacroAssembler::test_bits(Operand left, Operand right) {
  const uint32_t size = size_of(left, right);
  const a64::Gp first = target_->read(left, size);
  const std::optional<asmjit::Imm> pattern = as_bit_pattern(right, first.size());
  target_->a.emit(Inst::kIdTst, first,
                  pattern ? asmjit::Operand(*pattern) : target_->read(right, first.size()));
}

}  // namespace tercel::masm
