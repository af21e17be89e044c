// The templates of arithmetic and conversion.

#include <bit>

#include "engine/value/number.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

using Id = asmjit::x86::Inst::Id;

// Whether the slot is certain to hold something other than an int32.
bool is_never_int32(const Emitter& a, Register slot) {
  const std::optional<Value> constant = a.constant(slot);
  return constant && !constant->is_int32();
}

// Puts the left int32 in eax, whose upper half is then unspecified, and returns the right one.
asmjit::Operand load_int32s(Emitter& a, Register left, Register right) {
  asmjit::Operand operand = ecx;
  if (const std::optional<Value> constant = a.constant(right)) {
    operand = Imm(constant->as_int32());
  } else if (a.is_in_rax(right)) {
    a.mov(ecx, eax);
  } else {
    operand = a.payload_of(right);
  }
  if (!a.is_in_rax(left)) a.load_payload(eax, left);
  a.forget_rax();
  return operand;
}

void compute_int32s(Emitter& a, const Instruction& op, const Label& overflow) {
  const Register left = op.input(0);
  const Register right = op.input(1);
  const asmjit::Operand operand = load_int32s(a, left, right);
  if (op.opcode != Opcode::kMultiply) {
    a.emit(op.opcode == Opcode::kAdd ? Id::kIdAdd : Id::kIdSub, eax, operand);
    a.jo(overflow);
    return a.box(rax, kInt32Tag);
  }
  a.emit(Id::kIdImul, eax, operand);
  a.jo(overflow);
  const auto is_positive = [&](Register slot) { return a.constant(slot).value_or(Value()).as_int32() > 0; };
  if (!is_positive(left) && !is_positive(right)) {
    // A zero is negative if a factor is.
    const Label nonzero = a.newLabel();
    a.test(eax, eax);
    a.short_().jnz(nonzero);
    a.load_payload(edx, left);
    a.emit(Id::kIdOr, edx, operand);
    a.js(overflow);
    a.bind(nonzero);
  }
  a.box(rax, kInt32Tag);
}

void compute_doubles(Emitter& a, Opcode opcode) {
  const Id id = opcode == Opcode::kAdd        ? Id::kIdAddsd
                : opcode == Opcode::kSubtract ? Id::kIdSubsd
                : opcode == Opcode::kMultiply ? Id::kIdMulsd
                                              : Id::kIdDivsd;
  a.emit(id, xmm0, xmm1);
  a.movq(rax, xmm0);
}

void load_int32_as_double(Emitter& a, const Xmm& to, Register from) {
  if (a.constant(from)) return a.load_number(to, from);
  a.convert_int32(to, from);
}

// The case of two int32s, with its overflow if that has been seen.
void emit_int32_case(Emitter& a, const Instruction& op) {
  if (op.seen == 0) {
    a.guess_result_tag(kInt32Tag);
    return compute_int32s(a, op, a.wrong_guess());
  }
  if (!(op.seen & kSawOverflow)) return compute_int32s(a, op, a.slow());
  const Label overflow = a.newLabel();
  compute_int32s(a, op, overflow);
  const Emitter::OutOfLine cold(a, overflow);
  load_int32_as_double(a, xmm0, op.input(0));
  load_int32_as_double(a, xmm1, op.input(1));
  compute_doubles(a, op.opcode);
  a.jmp(a.done());
}

void divide_int32s(Emitter& a, const Instruction& op) {
  load_int32_as_double(a, xmm0, op.input(0));
  load_int32_as_double(a, xmm1, op.input(1));
  compute_doubles(a, Opcode::kDivide);
  if (op.seen == 0) a.guess_result_tag(kInt32Tag);
  narrow_to_int32(a, op.seen & kSawOverflow ? a.done() : a.slow());
}

// Lays out the cases that have been seen. `on_int32s` emits the one of two int32s.
void emit_numbers(Emitter& a, Instruction& op, void (*on_int32s)(Emitter&, const Instruction&)) {
  const Register left = op.input(0);
  const Register right = op.input(1);
  const bool may_be_int32s = !is_never_int32(a, left) && !is_never_int32(a, right);
  if (may_be_int32s && !(op.seen & kSawDouble)) {
    a.pin(kInt32Tag);
    guess_int32s(a, op);
    return on_int32s(a, op);
  }
  if (!may_be_int32s) {
    a.load_number(xmm0, left);
    a.load_number(xmm1, right);
    a.record(kSawDouble);
    return compute_doubles(a, op.opcode);
  }
  // The operand that is tested first leads to the case of two int32s.
  const bool is_swapped = a.known_tag(left) == kInt32Tag;
  const Register first = is_swapped ? right : left;
  const Register second = is_swapped ? left : right;
  const Xmm first_double = is_swapped ? xmm1 : xmm0;
  const Label not_double = a.newLabel();
  const Label mixed = a.newLabel();
  const Label loaded = a.newLabel();
  a.compare_tag(first, kInt32Tag);
  a.jae(not_double);
  a.load(rdx, first);
  a.movq(first_double, rdx);
  a.bind(loaded);
  a.load_number(is_swapped ? xmm0 : xmm1, second);
  compute_doubles(a, op.opcode);

  const Emitter::OutOfLine cold(a, not_double);
  a.ja(a.slow());
  a.guard_tag(second, kInt32Tag, mixed);
  on_int32s(a, op);
  a.jmp(a.done());
  a.bind(mixed);
  load_int32_as_double(a, first_double, first);
  a.jmp(loaded);
}

// Loads a number that is an integer, and not negative, into 63 bits.
void load_wide_integer(Emitter& a, const Gp& to, const Xmm& from) {
  a.cvttsd2si(to, from);
  a.xorps(xmm2, xmm2);
  a.cvtsi2sd(xmm2, to);
  a.movq(rdx, from);
  a.movq(rsi, xmm2);
  a.cmp(rdx, rsi);
  a.jne(a.slow());
  a.test(to, to);
}

// Hashes and multiple-precision arithmetic take remainders of integers past 32 bits.
void emit_wide_remainder(Emitter& a, const Instruction& op) {
  a.load_number(xmm0, op.input(0));
  a.load_number(xmm1, op.input(1));
  load_wide_integer(a, rcx, xmm1);
  a.jle(a.slow());
  load_wide_integer(a, rax, xmm0);
  a.js(a.slow());
  a.xor_(edx, edx);
  a.div(rdx, rax, rcx);
  a.cmp(rdx, INT32_MAX);
  a.ja(a.slow());
  a.mov(eax, edx);
  a.box(rax, kInt32Tag);
}

Id bitwise_instruction(Opcode opcode) {
  switch (opcode) {
    case Opcode::kBitAnd: return Id::kIdAnd;
    case Opcode::kBitOr: return Id::kIdOr;
    case Opcode::kBitXor: return Id::kIdXor;
    case Opcode::kShiftLeft: return Id::kIdShl;
    case Opcode::kShiftRight: return Id::kIdSar;
    default: return Id::kIdShr;
  }
}

}  // namespace

void guess_int32s(Emitter& a, const Instruction& op) {
  if (op.seen & ~kSawOverflow) a.stop_guessing();
  for (int i = 0; i < op.info().inputs; ++i) {
    if (is_never_int32(a, op.input(i))) a.stop_guessing();
  }
  for (int i = 0; i < op.info().inputs; ++i) a.guess_tag(op.input(i), kInt32Tag);
}

void narrow_to_int32(Emitter& a, const Label& otherwise) {
  a.cvttsd2si(ecx, xmm0);
  a.cvtsi2sd(xmm0, ecx);
  // Comparing bits tells -0 from 0.
  a.movq(rdx, xmm0);
  a.cmp(rax, rdx);
  a.jne(otherwise);
  a.mov(eax, ecx);
  a.box(rax, kInt32Tag);
}

void box_uint32(Emitter& a, bool may_be_double) {
  if (!may_be_double) {
    a.test(eax, eax);
    a.js(a.slow());
    return a.box(rax, kInt32Tag);
  }
  // Hashes are as often large as small, so this does not branch.
  a.xorps(xmm0, xmm0);
  a.cvtsi2sd(xmm0, rax);
  a.movq(rdx, xmm0);
  a.box(rax, kInt32Tag);
  a.test(eax, eax);
  a.cmovs(rax, rdx);
}

void emit_arithmetic(Emitter& a, Instruction& op) {
  const bool joins_strings = a.known_tag(op.input(0)) == kStringTag || a.known_tag(op.input(1)) == kStringTag;
  if (joins_strings || (op.seen & (kSawString | kSawBigInt))) return a.run_handler();
  emit_numbers(a, op, emit_int32_case);
}

void emit_divide(Emitter& a, Instruction& op) { emit_numbers(a, op, divide_int32s); }

void emit_remainder(Emitter& a, Instruction& op) {
  if (op.seen & kSawBigInt) return a.run_handler();
  const Value divisor = a.constant(op.input(1)).value_or(Value());
  a.pin(kInt32Tag);
  if (op.seen & kSawDouble) return emit_wide_remainder(a, op);
  guess_int32s(a, op);
  if (op.seen == 0) a.guess_result_tag(kInt32Tag);
  a.load_payload(ecx, op.input(1));
  a.load_payload(eax, op.input(0));
  a.test(eax, eax);
  a.js(a.slow());
  if (divisor.as_int32() > 0 && std::has_single_bit(divisor.payload())) {
    a.and_(eax, divisor.as_int32() - 1);
  } else {
    a.test(ecx, ecx);
    a.jle(a.slow());
    a.xor_(edx, edx);
    a.div(edx, eax, ecx);
    a.mov(eax, edx);
  }
  a.box(rax, kInt32Tag);
}

void load_truncated(Emitter& a, const Gp& to, Register from, bool with_doubles) {
  if (!with_doubles || a.known_tag(from) != 0) {
    a.guard_tag(from, kInt32Tag);
    return a.load_payload(to, from);
  }
  const Label not_int32 = a.newLabel();
  const Label loaded = a.newLabel();
  a.guard_tag(from, kInt32Tag, not_int32);
  a.load_payload(to, from);
  a.bind(loaded);
  const Emitter::OutOfLine cold(a, not_int32);
  // Every other value is a NaN, and a conversion that fails gives the one number from which 1 cannot be
  // taken.
  a.load(to.r64(), from);
  a.movq(xmm0, to.r64());
  a.cvttsd2si(to.r64(), xmm0);
  a.cmp(to.r64(), 1);
  a.jo(a.slow());
  a.mov(to.r32(), to.r32());
  a.jmp(loaded);
}

void emit_bitwise(Emitter& a, Instruction& op) {
  if (op.seen & kSawBigInt) return a.run_handler();
  const bool with_doubles = op.seen & kSawDouble;
  const Register left = op.input(0);
  a.pin(kInt32Tag);
  if (!(op.seen & ~kSawOverflow) && !is_never_int32(a, op.input(op.info().inputs - 1))) {
    guess_int32s(a, op);
    if (op.seen == 0) a.guess_result_tag(kInt32Tag);
  }
  if (op.opcode == Opcode::kBitNot) {
    load_truncated(a, eax, left, with_doubles);
    a.not_(eax);
    return a.box(rax, kInt32Tag);
  }
  const Register right = op.input(1);
  const Id id = bitwise_instruction(op.opcode);
  const bool is_shift = id == Id::kIdShl || id == Id::kIdSar || id == Id::kIdShr;
  Value constant = a.constant(right).value_or(Value());
  if (constant.is_double()) {
    a.record(kSawDouble);
    constant = Value::int32(wrap_to_int32(constant.as_double()));
  }
  // With one operand a number, the other cannot be a BigInt.
  const bool is_int32 =
      a.known_tag(left) == kInt32Tag || a.known_tag(right) == kInt32Tag || constant.is_int32();
  if (!constant.is_int32()) load_truncated(a, ecx, right, with_doubles);
  load_truncated(a, eax, left, with_doubles);
  const int32_t immediate = is_shift ? constant.as_int32() & 31 : constant.as_int32();
  if (!constant.is_int32()) {
    a.emit(id, eax, is_shift ? Gp(cl) : Gp(ecx));
  } else if (immediate != 0 || id == Id::kIdAnd) {
    a.emit(id, eax, Imm(immediate));
  }
  if (id == Id::kIdShr && (!constant.is_int32() || immediate == 0))
    return box_uint32(a, op.seen & kSawOverflow);
  a.box(rax, kInt32Tag);
  if (is_int32) a.set_result_tag(kInt32Tag);
}

void emit_step(Emitter& a, Instruction& op) {
  a.pin(kInt32Tag);
  if (op.seen != 0) a.stop_guessing();
  a.guess_tag(op.input(0), kInt32Tag);
  a.guess_result_tag(kInt32Tag);
  a.load_payload(eax, op.input(0));
  a.add(eax, op.opcode == Opcode::kIncrement ? 1 : -1);
  a.jo(a.wrong_guess());
  a.box(rax, kInt32Tag);
}

void emit_negate(Emitter& a, Instruction& op) {
  if (op.seen & kSawDouble) {
    a.compare_tag(op.input(0), kInt32Tag);
    a.jae(a.slow());
    a.load(rax, op.input(0));
    a.btc(rax, 63);
    return;
  }
  a.pin(kInt32Tag);
  a.guard_tag(op.input(0), kInt32Tag);
  a.load_payload(eax, op.input(0));
  a.test(eax, INT32_MAX);
  a.jz(a.slow());
  a.neg(eax);
  a.box(rax, kInt32Tag);
}

void emit_conversion(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  const bool takes_strings = op.opcode == Opcode::kToString || op.opcode == Opcode::kToPropertyKey;
  if (op.opcode == Opcode::kToString || (takes_strings && (op.seen & kSawString))) {
    a.guard_tag(value, kStringTag);
    a.record(kSawString);
  } else if (op.seen & kSawDouble) {
    a.compare_tag(value, kInt32Tag);
    a.ja(a.slow());
  } else {
    guess_int32s(a, op);
    a.guess_result_tag(kInt32Tag);
  }
  a.load(rax, value);
}

}  // namespace tercel::templates
