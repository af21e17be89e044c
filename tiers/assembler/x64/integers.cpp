// The MacroAssembler on x86-64: moves, and operations on integers.

#include "tiers/assembler/x64/common_forms.h"

namespace tercel::masm {

namespace {

uint32_t instruction_for(Operation operation) {
  switch (operation) {
    case Operation::kAdd: return Inst::kIdAdd;
    case Operation::kSubtract: return Inst::kIdSub;
    case Operation::kMultiply: return Inst::kIdImul;
    case Operation::kAnd: return Inst::kIdAnd;
    case Operation::kOr: return Inst::kIdOr;
    case Operation::kXor: return Inst::kIdXor;
    case Operation::kDivide: break;
  }
  TERCEL_UNREACHABLE();
}

CommonForms::Arithmetic common_form_of(Operation operation) {
  switch (operation) {
    case Operation::kAdd: return CommonForms::Arithmetic::kAdd;
    case Operation::kSubtract: return CommonForms::Arithmetic::kSubtract;
    case Operation::kAnd: return CommonForms::Arithmetic::kAnd;
    case Operation::kOr: return CommonForms::Arithmetic::kOr;
    case Operation::kXor: return CommonForms::Arithmetic::kXor;
    default: TERCEL_UNREACHABLE();
  }
}

uint32_t instruction_for(Shift kind) {
  return kind == Shift::kLeft ? Inst::kIdShl : kind == Shift::kRight ? Inst::kIdSar : Inst::kIdShr;
}

}  // namespace

void MacroAssembler::move(Operand to, Operand from) {
  uint32_t id = Inst::kIdMov;
  if (to.is_float_reg() || from.is_float_reg()) {
    id = to.is_reg() || from.is_reg() ? Inst::kIdMovq
         : to.kind() == from.kind()   ? Inst::kIdMovaps
                                      : Inst::kIdMovsd;
  } else if (to.is_address()) {
    if (from.is_reg() && to.address().size != 0) from = from.reg().sized(to.address().size);
  } else if (from.is_constant()) {
    if (from.constant() >> 32 == 0) to = to.reg().narrow();
  } else if (const uint32_t size = from.is_reg() ? from.reg().size : from.address().size;
             size != 0 && size < 8) {
    to = to.reg().narrow();
    if (size < 4) id = Inst::kIdMovzx;
  }
  if (id == Inst::kIdMov && CommonForms(target_->a).move(to, from)) return;
  target_->emit(id, encode(to), encode(from));
}

void MacroAssembler::load_signed(Reg to, Operand from) {
  const uint32_t size = from.is_reg() ? from.reg().size : from.address().size;
  target_->emit(size == 4 ? Inst::kIdMovsxd : Inst::kIdMovsx, encode(to), encode(from));
}

void MacroAssembler::load_address(Reg to, Address address) {
  if (!CommonForms(target_->a).load_address(to, address))
    target_->emit(Inst::kIdLea, encode(to), encode(address.sized(0)));
}

void MacroAssembler::clear(Reg reg) { compute(Operation::kXor, reg.narrow(), reg.narrow()); }

void MacroAssembler::compute(Operation operation, Operand to, Operand from) {
  if (operation != Operation::kMultiply &&
      CommonForms(target_->a).compute(common_form_of(operation), to, from))
    return;
  target_->emit(instruction_for(operation), encode(to), encode(from));
}

void MacroAssembler::compute(Operation operation, Reg to, Reg left, Operand right) {
  if (operation == Operation::kMultiply && right.is_constant())
    return target_->emit(Inst::kIdImul, encode(to), encode(left), encode(right));
  if (operation == Operation::kAdd && !to.is(left) && !right.is_address())
    return load_address(to, right.is_reg() ? at(left, right.reg()) : at(left, right.constant()));
  if (!to.is(left)) move(to, left);
  compute(operation, to, right);
}

void MacroAssembler::compute_checked(Operation operation, Reg to, Reg left, Operand right, Label overflow) {
  // The three-operand form of an addition sets no flags.
  if (operation == Operation::kAdd && !to.is(left)) move(to, std::exchange(left, to));
  compute(operation, to, left, right);
  target_->emit(Inst::kIdJo, encode(overflow));
}

void MacroAssembler::count_down(Address counter, int32_t amount, Label if_negative) {
  subtract(counter, amount);
  target_->emit(Inst::kIdJs, encode(if_negative));
}

void MacroAssembler::negate(Reg reg) { target_->emit(Inst::kIdNeg, encode(reg)); }

void MacroAssembler::bit_not(Reg reg) { target_->emit(Inst::kIdNot, encode(reg)); }

void MacroAssembler::swap_bytes(Reg reg) { target_->emit(Inst::kIdBswap, encode(reg)); }

void MacroAssembler::leading_zeros(Reg to, Reg from) {
  target_->emit(Inst::kIdLzcnt, encode(to), encode(from));
}

void MacroAssembler::shift(Shift kind, Reg reg, int count) {
  target_->emit(instruction_for(kind), encode(reg), asmjit::Imm(count));
}

void MacroAssembler::shift(Shift kind, Reg reg) {
  target_->emit(instruction_for(kind), encode(reg), x86::cl);
}

void MacroAssembler::shift(Shift kind, Reg to, Reg value, Reg count) {
  const uint32_t id = kind == Shift::kLeft    ? Inst::kIdShlx
                      : kind == Shift::kRight ? Inst::kIdSarx
                                              : Inst::kIdShrx;
  target_->emit(id, encode(to), encode(value), encode(count));
}

void MacroAssembler::rotate_right(Reg to, Reg value, int count) {
  target_->emit(Inst::kIdRorx, encode(to), encode(value), asmjit::Imm(count));
}

void MacroAssembler::load_high_half(Reg to, Reg from) { rotate_right(to.wide(), from, 32); }

void MacroAssembler::remainder(Reg divisor, bool is_signed) {
  is_signed ? target_->emit(divisor.size == 8 ? Inst::kIdCqo : Inst::kIdCdq, Target::kNone)
            : clear(kRemainder);
  target_->emit(is_signed ? Inst::kIdIdiv : Inst::kIdDiv, encode(divisor));
}

void MacroAssembler::compare(Operand left, Operand right) {
  if (left.is_reg() && right.is_constant() && right.constant() == 0) return test_bits(left, left);
  if (!CommonForms(target_->a).compute(CommonForms::Arithmetic::kCompare, left, right))
    target_->emit(Inst::kIdCmp, encode(left), encode(right));
}

void MacroAssembler::test_bits(Operand left, Operand right) {
  target_->emit(Inst::kIdTest, encode(left), encode(right));
}

}  // namespace tercel::masm
