// The templates of tests and comparisons, which are all branches.

#include "engine/vm/arithmetic.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Sets the flags to "equal" if the slot holds `odd` or the special just below it.
void compare_with_pair(Emitter& a, Register slot, int64_t odd) {
  a.load(rcx, slot);
  a.or_(rcx, 1);
  a.cmp(rcx, odd);
}

// An object that acts as undefined is left to the handler.
void leave_undetectable(Emitter& a) { a.guard_invariant(Invariant::kNoUndetectableObjects, a.slow()); }

void compare_int32s(Emitter& a, Register left, Register right) {
  if (const std::optional<Value> constant = a.constant(right)) {
    if (a.is_in_rax(left)) {
      a.cmp(eax, constant->as_int32());
    } else {
      a.load_payload(ecx, left);
      a.cmp(ecx, constant->as_int32());
    }
    return;
  }
  a.load_payload(ecx, left);
  if (a.is_in_rax(right)) {
    a.cmp(ecx, eax);
  } else {
    a.cmp(ecx, a.payload_of(right));
  }
}

CondCode signed_condition(Opcode opcode) {
  switch (opcode) {
    case Opcode::kJumpIfLess: return CondCode::kSignedLT;
    case Opcode::kJumpIfLessEqual: return CondCode::kSignedLE;
    case Opcode::kJumpIfGreater: return CondCode::kSignedGT;
    case Opcode::kJumpIfGreaterEqual: return CondCode::kSignedGE;
    default: return CondCode::kEqual;
  }
}

void branch_on_doubles(Emitter& a, Opcode opcode) {
  // An unordered result reads as "below and equal", so only the conditions for "above" are safe.
  const bool is_less = opcode == Opcode::kJumpIfLess || opcode == Opcode::kJumpIfLessEqual;
  a.ucomisd(is_less ? xmm1 : xmm0, is_less ? xmm0 : xmm1);
  if (signed_condition(opcode) == CondCode::kEqual) {
    a.jp(a.outcome(false));
    return a.branch(CondCode::kEqual);
  }
  const bool is_strict = opcode == Opcode::kJumpIfLess || opcode == Opcode::kJumpIfGreater;
  a.branch(is_strict ? CondCode::kA : CondCode::kAE);
}

// Goes to slow() unless the slot holds an int32, or one of the types in `seen`.
void guard_seen(Emitter& a, Register slot, uint8_t seen) {
  if (a.constant(slot) || a.known_tag(slot) == kInt32Tag) return;
  const Label passed = a.newLabel();
  const auto accept = [&](uint8_t bit, uint32_t tag) {
    if (!(seen & bit)) return;
    a.compare_tag(slot, tag);
    a.short_().je(passed);
  };
  accept(kSawString, kStringTag);
  accept(kSawObject, kObjectTag);
  accept(kSawSymbol, kSymbolTag);
  if ((seen & kSawNullish) && (seen & kSawBoolean)) {
    accept(kSawNullish, kSpecialTag);
  } else if (seen & (kSawNullish | kSawBoolean)) {
    compare_with_pair(a, slot, seen & kSawNullish ? Value::kNull : Value::kTrue);
    a.short_().je(passed);
  }
  a.compare_tag(slot, kInt32Tag);
  a.j(seen & kSawDouble ? CondCode::kA : CondCode::kNotEqual, a.slow());
  a.bind(passed);
}

void compare_bits(Emitter& a, Register left, Register right) {
  a.load(rcx, left);
  a.load(rdx, right);
  a.cmp(rcx, rdx);
}

// Two different strings are in rcx and rdx. Their text is left to the handler.
void branch_on_strings(Emitter& a, Register right) {
  const Label unknown = a.newLabel();
  const std::optional<Value> constant = a.constant(right);
  a.mov(ecx, ecx);
  a.mov(esi, a.field(rcx, MEMBER(Name, atom)));
  a.test(esi, esi);
  a.jz(unknown);
  if (constant && constant->is_string() && constant->as_string()->is_atom()) {
    a.cmp(esi, edx);
  } else {
    a.mov(edx, edx);
    a.mov(edi, a.field(rdx, MEMBER(Name, atom)));
    a.test(edi, edi);
    a.jz(unknown);
    a.cmp(esi, edi);
  }
  a.branch(CondCode::kEqual);

  const Emitter::OutOfLine cold(a, unknown);
  a.mov(edx, edx);
  a.mov(esi, a.field(rcx, MEMBER(Cell, word)));
  a.cmp(esi, a.field(rdx, MEMBER(Cell, word)));
  a.jne(a.outcome(false));
  a.jmp(a.slow());
}

}  // namespace

void emit_truthiness(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  if (a.known_tag(value) == kInt32Tag) {
    a.load_payload(eax, value);
    a.test(eax, eax);
    return a.branch(CondCode::kNotZero);
  }
  const Label other = a.newLabel();
  const Label has_number = a.newLabel();
  a.load(rax, value);
  a.cmp(rax, Value::kTrue);
  a.je(a.outcome(true));
  a.cmp(rax, Value::kUndefined);
  a.jae(a.outcome(false));
  a.guard_tag(value, kObjectTag, other);
  leave_undetectable(a);
  a.branch_always(true);

  const Emitter::OutOfLine cold(a, other);
  a.mov(eax, eax);
  a.compare_tag(value, kInt32Tag);
  a.short_().je(has_number);
  a.guard_tag(value, kStringTag);
  a.mov(eax, a.field(rax, MEMBER(Cell, word)));
  a.bind(has_number);
  a.test(eax, eax);
  a.branch(CondCode::kNotZero);
  a.jmp(a.done());
}

void emit_value_test(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  switch (op.opcode) {
    case Opcode::kJumpIfUndefined: a.compare(value, Value::undefined()); break;
    case Opcode::kJumpIfHole: a.compare(value, Value::hole()); break;
    case Opcode::kJumpIfObject: a.compare_tag(value, kObjectTag); break;
    case Opcode::kJumpIfLooselyNull: leave_undetectable(a); [[fallthrough]];
    default: compare_with_pair(a, value, Value::kNull);
  }
  a.branch(CondCode::kEqual);
}

void emit_type_test(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  const TypeName type = op.payload_as<TypeTestPayload>().type;
  switch (type) {
    case TypeName::kUndefined:
      leave_undetectable(a);
      a.compare(value, Value::undefined());
      break;
    case TypeName::kBoolean: compare_with_pair(a, value, Value::kTrue); break;
    case TypeName::kNumber: a.compare_tag(value, kInt32Tag); return a.branch(CondCode::kBE);
    case TypeName::kString: a.compare_tag(value, kStringTag); break;
    case TypeName::kSymbol: a.compare_tag(value, kSymbolTag); break;
    case TypeName::kBigInt: a.compare_tag(value, kBigIntTag); break;
    case TypeName::kObject:
      a.compare(value, Value::null());
      a.je(a.outcome(true));
      [[fallthrough]];
    case TypeName::kFunction:
      a.guard_tag(value, kObjectTag, a.outcome(false));
      a.load_payload(ecx, value);
      a.movzx(ecx, a.field(rcx, MEMBER(Cell, flags)));
      a.and_(ecx, Object::kCallable | Object::kUndetectable);
      if (type == TypeName::kFunction) a.cmp(ecx, Object::kCallable);
      break;
  }
  a.branch(CondCode::kEqual);
}

void emit_comparison(Emitter& a, Instruction& op) {
  const Register left = op.input(0);
  const Register right = op.input(1);
  if (op.seen & kSawDouble) {
    a.load_number(xmm0, left);
    a.load_number(xmm1, right);
    return branch_on_doubles(a, op.opcode);
  }
  guess_int32s(a, op);
  compare_int32s(a, left, right);
  a.branch(signed_condition(op.opcode));
}

void emit_equality(Emitter& a, Instruction& op) {
  Register left = op.input(0);
  Register right = op.input(1);
  if (a.constant(left)) std::swap(left, right);
  const std::optional<Value> constant = a.constant(right);
  const uint8_t seen = op.seen | (constant ? feedback_for(*constant) : 0);
  if (seen & kSawBigInt) return a.run_handler();
  const bool may_compare_numbers = !constant || constant->is_number();
  if (seen == 0 || ((seen & kSawDouble) && may_compare_numbers)) return emit_comparison(a, op);

  const bool is_loose = op.opcode == Opcode::kJumpIfEqual;
  if (is_loose) {
    if (!(seen & (kSawString | kSawObject))) return emit_comparison(a, op);
    a.guard_tag(left, seen & kSawString ? kStringTag : kObjectTag);
    a.guard_tag(right, seen & kSawString ? kStringTag : kObjectTag);
  } else {
    guard_seen(a, left, seen);
    guard_seen(a, right, seen);
  }
  a.record(seen);
  compare_bits(a, left, right);
  if (!(seen & kSawString) || (constant && !constant->is_string())) return a.branch(CondCode::kEqual);
  a.je(a.outcome(true));
  if (!is_loose) {
    a.guard_tag(left, kStringTag, a.outcome(false));
    a.guard_tag(right, kStringTag, a.outcome(false));
  }
  branch_on_strings(a, right);
}

}  // namespace tercel::templates
