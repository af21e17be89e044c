#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;
// Operands of roundsd, with the flag that keeps it from signalling.
constexpr int kRoundDown = 9;
constexpr int kRoundUp = 10;
constexpr int kRoundToZero = 11;

InstId integer_instruction(Op op) {
  switch (op) {
    case Op::kAdd:
    case Op::kCheckedAdd: return InstId::kIdAdd;
    case Op::kSubtract:
    case Op::kCheckedSubtract: return InstId::kIdSub;
    case Op::kMultiply:
    case Op::kCheckedMultiply: return InstId::kIdImul;
    case Op::kAnd: return InstId::kIdAnd;
    case Op::kOr: return InstId::kIdOr;
    case Op::kXor: return InstId::kIdXor;
    default: TERCEL_UNREACHABLE();
  }
}

InstId double_instruction(Op op) {
  switch (op) {
    case Op::kAdd: return InstId::kIdVaddsd;
    case Op::kSubtract: return InstId::kIdVsubsd;
    case Op::kMultiply: return InstId::kIdVmulsd;
    case Op::kDivide: return InstId::kIdVdivsd;
    default: TERCEL_UNREACHABLE();
  }
}

// Clearing the register first ends the instruction's wait for its old value.
void convert_to_double(asmjit::x86::Assembler& a, const Xmm& to, const Gp& from) {
  a.vxorps(to, to, to);
  a.vcvtsi2sd(to, to, from);
}

}  // namespace

Gp Emitter::read(const Node* node, const Gp& scratch) {
  const Spot spot = registers_.locate(node);
  if (spot.is_general()) return spot.general();
  registers_.move(Spot::in(scratch), spot);
  return scratch;
}

Xmm Emitter::read(const Node* node, const Xmm& scratch) {
  const Operand value = operand(node);
  if (value.isReg()) return value.as<Xmm>();
  a_.vmovsd(scratch, value.as<Mem>());
  return scratch;
}

Operand Emitter::operand(const Node* node) {
  const Spot spot = registers_.locate(node);
  if (node->rep == Rep::kDouble) {
    if (spot.is_vector()) return spot.vector();
    return spot.is_constant() ? pooled(spot.bits) : spot.memory();
  }
  if (spot.is_memory()) return spot.memory(is_wide(node) ? 8 : 4);
  if (spot.is_constant() && (!is_wide(node) || fits_int32(spot.bits)))
    return asmjit::Imm(static_cast<int32_t>(spot.bits));
  return sized(read(node, r10), node);
}

Mem Emitter::pooled(uint64_t bits) {
  Label& label = pool_[bits];
  if (!label.isValid()) label = a_.newLabel();
  return ptr(label);
}

Xmm Emitter::canonical(const Xmm& number) {
  if (!graph_.reads_foreign_doubles) return number;
  a_.vcmpsd(xmm14, number, number, asmjit::x86::VCmpImm::kUNORD_Q);
  a_.vblendvpd(xmm15, number, pooled(Value::kCanonicalNaN), xmm14);
  return xmm15;
}

void Emitter::emit_integer(const Node& node) {
  const InstId instruction = integer_instruction(node.op);
  const Node* left = node.inputs[0];
  const Node* right = node.inputs[1];
  const bool is_right_spare = registers_.dies_here(right) && registers_.locate(right).is_general();
  if (instruction != InstId::kIdSub &&
      (left->is_constant() || (is_right_spare && !registers_.dies_here(left))))
    std::swap(left, right);
  const bool checks_zero = node.is(Op::kCheckedMultiply) && node.bits;

  const Gp first = sized(registers_.use(left), &node);
  if (registers_.locate(right).is_general()) registers_.use(right);
  const Operand second = operand(right);
  const bool reuses = registers_.dies_here(left) && !checks_zero;
  const Gp result = sized((reuses ? registers_.define(left) : registers_.define_apart()).general(), &node);
  if (instruction == InstId::kIdImul && second.isImm()) {
    a_.emit(instruction, result, first, second);
  } else if (node.is(Op::kAdd) && result != first && !second.isMem()) {
    a_.lea(result, second.isImm() ? ptr(first.r64(), second.as<asmjit::Imm>().valueAs<int32_t>())
                                  : ptr(first.r64(), second.as<Gp>().r64()));
  } else {
    if (result != first) a_.mov(result, first);
    a_.emit(instruction, result, second);
  }
  if (!node.has(ir::kExits)) return;
  const Label exit = exit_for(node);
  a_.jo(exit);
  if (!checks_zero) return;
  const Label done = a_.newLabel();
  a_.test(result, result);
  a_.short_().jnz(done);
  a_.mov(r11d, first);
  a_.emit(InstId::kIdOr, r11d, second);
  a_.js(exit);
  a_.bind(done);
}

// Also the other operations on the bits of one integer.
void Emitter::emit_shift(const Node& node) {
  const Gp value = sized(registers_.use(node.inputs[0]), &node);
  const bool is_unary = node.inputs.size() == 1;
  const Spot count = registers_.locate(node.inputs.back());
  if (!is_unary && !count.is_constant()) {
    const Gp amount = sized(registers_.use(node.inputs[1]), &node);
    const InstId instruction = node.is(Op::kShiftLeft)    ? InstId::kIdShlx
                               : node.is(Op::kShiftRight) ? InstId::kIdSarx
                                                          : InstId::kIdShrx;
    a_.emit(instruction, sized(registers_.define().general(), &node), value, amount);
    return;
  }
  const Gp result = sized(registers_.define(node.inputs[0]).general(), &node);
  if (result != value) a_.mov(result, value);
  switch (node.op) {
    case Op::kLeadingZeros: a_.lzcnt(result, result); break;
    case Op::kSwapBytes: a_.bswap(result); break;
    case Op::kShiftLeft: a_.shl(result, count.bits); break;
    case Op::kShiftRight: a_.sar(result, count.bits); break;
    default: a_.shr(result, count.bits);
  }
}

void Emitter::emit_remainder(const Node& node) {
  const Spot divisor = registers_.locate(node.inputs[1]);
  if (node.rep == Rep::kInt32 && node.bits && divisor.is_constant() && divisor.bits > 0 &&
      divisor.bits <= INT32_MAX) {
    const Gp dividend = registers_.use(node.inputs[0]);
    const Gp result = registers_.define(node.inputs[0]).general().r32();
    if (result.id() != dividend.id()) a_.mov(result, dividend.r32());
    const auto modulus = static_cast<uint32_t>(divisor.bits);
    if (std::has_single_bit(modulus)) {
      a_.and_(result, modulus - 1);
      return;
    }
    // Below 2^31, multiplying by this reciprocal gives the exact quotient.
    const int shift = 31 + std::bit_width(modulus);
    a_.mov(r11, (uint64_t{1} << shift) / modulus + 1);
    a_.imul(r11, dividend);
    a_.shr(r11, shift);
    a_.imul(r11d, r11d, modulus);
    a_.sub(result, r11d);
    return;
  }
  const Spot dividend = registers_.locate(node.inputs[0]);
  registers_.clobber(set_of(rax.id()) | set_of(rdx.id()));
  registers_.move(Spot::in(r10), divisor);
  registers_.move(Spot::in(rax), dividend);
  a_.emit(is_wide(&node) ? InstId::kIdCqo : InstId::kIdCdq);
  a_.idiv(sized(r10, &node));
  registers_.define_in(rdx.id());
}

void Emitter::emit_double(const Node& node) {
  const Xmm first =
      node.inputs[0]->is_constant() ? read(node.inputs[0], xmm15) : registers_.use_vector(node.inputs[0]);
  if (node.inputs.size() == 2) {
    registers_.warm(node.inputs[1]);
    const Operand second = operand(node.inputs[1]);
    a_.emit(double_instruction(node.op), registers_.define().vector(), first, second);
    return;
  }
  const Xmm result = registers_.define().vector();
  switch (node.op) {
    case Op::kNegate: a_.vxorpd(result, first, pooled(kSignBit)); break;
    case Op::kAbs: a_.vandpd(result, first, pooled(~kSignBit)); break;
    case Op::kSqrt: a_.vsqrtsd(result, first, first); break;
    case Op::kFloor: a_.vroundsd(result, first, first, kRoundDown); break;
    case Op::kCeil: a_.vroundsd(result, first, first, kRoundUp); break;
    case Op::kTrunc: a_.vroundsd(result, first, first, kRoundToZero); break;
    default: a_.vcvtsd2ss(result, first, first); a_.vcvtss2sd(result, result, result);
  }
}

void Emitter::emit_checked_to_int32(const Node& node) {
  const Xmm number = registers_.use_vector(node.inputs[0]);
  const Gp result = registers_.define_apart().general().r32();
  const Label exit = exit_for(node);
  a_.vcvttsd2si(result, number);
  convert_to_double(a_, xmm15, result);
  if (node.bits) {
    a_.vmovq(r10, number);
    a_.vmovq(r11, xmm15);
    a_.cmp(r10, r11);
  } else {
    a_.vucomisd(xmm15, number);
    a_.jp(exit);
  }
  a_.jne(exit);
}

void Emitter::emit_convert(const Node& node) {
  const Node* input = node.inputs[0];
  if (input->rep == Rep::kDouble) {
    const Xmm number = registers_.use_vector(input);
    a_.vcvttsd2si(registers_.define().general(), number);
    return;
  }
  const Gp integer = registers_.use(input);
  const Spot result = registers_.define(input);
  if (node.rep == Rep::kDouble) {
    convert_to_double(a_, result.vector(), node.is(Op::kConvertUnsigned) ? integer : sized(integer, input));
  } else if (!is_wide(&node)) {
    a_.mov(result.general().r32(), integer.r32());
  } else if (!is_wide(input)) {
    a_.movsxd(result.general(), integer.r32());
  } else {
    a_.mov(result.general(), integer);
  }
}

void Emitter::emit_wrap(const Node& node) {
  const Xmm number = registers_.use_vector(node.inputs[0]);
  const Gp result = registers_.define().general();
  const Label done = a_.newLabel();
  a_.vcvttsd2si(r11, number);
  // Only the least integer, which stands for failure, overflows here.
  a_.cmp(r11, 1);
  a_.jo(rarely([this, number, done] {
    a_.vmovq(r11, number);
    call_slow_path(graph_.slow_paths.wrap_to_int32);
    a_.jmp(done);
  }));
  a_.bind(done);
  a_.mov(result.r32(), r11d);
}

// For an integer, or a reference that is not null. `to` does not hold it.
void Emitter::box_into(const Gp& to, const Node* raw) {
  const uint64_t tag = uint64_t{raw->rep == Rep::kInt32 ? kInt32Tag : ir::tag_for(raw->type)} << 32;
  const Spot spot = registers_.locate(raw);
  a_.mov(to, spot.is_constant() ? tag | spot.bits : tag);
  if (!spot.is_constant()) spot.is_general() ? a_.or_(to, spot.general()) : a_.or_(to, spot.memory());
}

void Emitter::emit_box(const Node& node) {
  const Node* raw = node.inputs[0];
  const Gp result = registers_.define_apart().general();
  if (raw->rep == Rep::kBool) {
    a_.lea(result, ptr(read(raw, r11), static_cast<int32_t>(Value::kFalse)));
    return;
  }
  if (raw->rep != Rep::kDouble) {
    box_into(result, raw);
    if (is_inline_box(&node)) return;
    a_.mov(r11, Value::kNull);
    a_.test(result.r32(), result.r32());
    a_.cmovz(result, r11);
    return;
  }
  // Other code has seen integers as int32s, and would slow down if they came back as doubles.
  const Xmm number = canonical(read(raw, xmm15));
  a_.vmovq(result, number);
  a_.vcvttsd2si(r11d, number);
  convert_to_double(a_, xmm14, r11d);
  a_.vmovq(r10, xmm14);
  a_.or_(r11, pooled(uint64_t{kInt32Tag} << 32));
  a_.cmp(r10, result);
  a_.cmove(result, r11);
}

void Emitter::emit_unbox(const Node& node) {
  const Gp boxed = registers_.use(node.inputs[0]);
  const Spot result = registers_.define(node.inputs[0]);
  if (node.rep == Rep::kDouble) {
    const Label done = a_.newLabel();
    a_.rorx(r11, boxed, 32);
    a_.vmovq(result.vector(), boxed);
    a_.cmp(r11d, static_cast<int32_t>(kInt32Tag));
    a_.short_().jne(done);
    a_.vcvtsi2sd(result.vector(), result.vector(), boxed.r32());
    a_.bind(done);
    return;
  }
  const Gp low = result.general().r32();
  if (node.rep == Rep::kBool) {
    a_.lea(low, ptr(boxed, static_cast<int32_t>(-Value::kFalse)));
  } else if (node.type & ir::kNullType) {
    a_.xor_(r11d, r11d);
    a_.cmp(boxed, Value::kNull);
    a_.cmovne(r11d, boxed.r32());
    a_.mov(low, r11d);
  } else {
    a_.mov(low, boxed.r32());
  }
}

}  // namespace tercel::quick
