// The templates of tests and comparisons, which are all branches.

#include "engine/vm/operations/arithmetic.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Sets the flags to "equal" if the slot holds `odd` or the special just below it.
void compare_with_pair(Emitter& a, Register slot, int64_t odd) {
  a.load(kCell, slot);
  a.bit_or(kCell, 1);
  a.compare(kCell, odd);
}

// An object that acts as undefined is left to the handler.
void leave_undetectable(Emitter& a) { a.guard_invariant(Invariant::kNoUndetectableObjects, a.slow()); }

// For an object, a string or an int32 in kResult.
void branch_on_truth(Emitter& a, uint32_t tag) {
  if (tag == kObjectTag) {
    leave_undetectable(a);
    return a.branch_always(true);
  }
  if (tag == kStringTag) a.move(kCell32, kResult32);
  a.compare(tag == kStringTag ? Operand(a.field(kCell, MEMBER(Cell, word))) : kResult32, 0);
  a.branch(kNotEqual);
}

void compare_int32s(Emitter& a, Register left, Register right) {
  if (const std::optional<Value> constant = a.constant(right)) {
    if (a.is_in_result(left)) {
      a.compare(kResult32, constant->as_int32());
    } else {
      a.load_payload(kCell32, left);
      a.compare(kCell32, constant->as_int32());
    }
    return;
  }
  a.load_payload(kCell32, left);
  if (a.is_in_result(right)) {
    a.compare(kCell32, kResult32);
  } else {
    a.compare(kCell32, a.payload_of(right));
  }
}

Condition signed_condition(Opcode opcode) {
  switch (opcode) {
    case Opcode::kJumpIfLess: return kLess;
    case Opcode::kJumpIfLessEqual: return kLessEqual;
    case Opcode::kJumpIfGreater: return kGreater;
    case Opcode::kJumpIfGreaterEqual: return kGreaterEqual;
    default: return kEqual;
  }
}

void branch_on_doubles(Emitter& a, Opcode opcode) {
  const Condition relation = signed_condition(opcode);
  if (relation == kEqual) return a.jump_if_doubles_equal(a.sense(), kLeftDouble, kRightDouble, a.target());
  const bool is_less = relation == kLess || relation == kLessEqual;
  a.branch(is_less ? a.compare_doubles(kLeftDouble, relation, kRightDouble)
                   : a.compare_doubles(kRightDouble, mirror(relation), kLeftDouble));
}

// Goes to slow() unless the slot holds an int32, or one of the types in `seen`.
void guard_seen(Emitter& a, Register slot, uint8_t seen) {
  if (a.constant(slot) || a.known_tag(slot) == kInt32Tag) return;
  const Label passed = a.new_label();
  const auto accept = [&](uint8_t bit, uint32_t tag) {
    if (!(seen & bit)) return;
    a.compare_tag(slot, tag);
    a.jump_if(kEqual, passed, Reach::kNear);
  };
  accept(kSawString, kStringTag);
  accept(kSawObject, kObjectTag);
  accept(kSawSymbol, kSymbolTag);
  if ((seen & kSawNullish) && (seen & kSawBoolean)) {
    accept(kSawNullish, kSpecialTag);
  } else if (seen & (kSawNullish | kSawBoolean)) {
    compare_with_pair(a, slot, seen & kSawNullish ? Value::kNull : Value::kTrue);
    a.jump_if(kEqual, passed, Reach::kNear);
  }
  a.compare_tag(slot, kInt32Tag);
  a.jump_if(seen & kSawDouble ? kAbove : kNotEqual, a.slow());
  a.bind(passed);
}

void compare_bits(Emitter& a, Register left, Register right) {
  a.load(kCell, left);
  a.load(kIndex, right);
  a.compare(kCell, kIndex);
}

// Two different strings are in kCell and kIndex. Their text is left to the handler.
void branch_on_strings(Emitter& a, Register right) {
  const Label unknown = a.new_label();
  const std::optional<Value> constant = a.constant(right);
  a.move(kCell32, kCell32);
  a.move(kData32, a.field(kCell, MEMBER(Name, atom)));
  a.jump_if(kData32, kEqual, 0, unknown);
  if (constant && constant->is_string() && constant->as_string()->is_atom()) {
    a.compare(kData32, kIndex32);
  } else {
    a.move(kIndex32, kIndex32);
    a.move(kBits32, a.field(kIndex, MEMBER(Name, atom)));
    a.jump_if(kBits32, kEqual, 0, unknown);
    a.compare(kData32, kBits32);
  }
  a.branch(kEqual);

  const Emitter::OutOfLine cold(a, unknown);
  a.move(kIndex32, kIndex32);
  a.move(kData32, a.field(kCell, MEMBER(Cell, word)));
  a.jump_if(kData32, kNotEqual, a.field(kIndex, MEMBER(Cell, word)), a.outcome(false));
  a.jump(a.slow());
}

}  // namespace

void emit_truthiness(Emitter& a, Instruction& op) {
  constexpr uint8_t kSawSpecial = kSawBoolean | kSawNullish;
  constexpr std::pair<uint8_t, uint32_t> kTagged[] = {
      {kSawObject, kObjectTag}, {kSawString, kStringTag}, {kSawInteger, kInt32Tag}};
  const Register value = op.input(0);
  uint8_t seen = op.types_seen & (kSawObject | kSawString | kSawInteger | kSawSpecial);
  if (a.known_tag(value) == kInt32Tag) {
    seen = kSawInteger;
    a.record(seen);
  }
  if (seen == 0) return a.jump(a.slow());
  a.load(kResult, value);
  for (const auto& [bit, tag] : kTagged) {
    if (!(seen & bit)) continue;
    seen &= ~bit;
    const Label other = seen == 0 ? a.slow() : a.new_label();
    a.guard_tag(value, tag, other);
    branch_on_truth(a, tag);
    if (seen == 0) return;
    a.jump(a.done());
    a.bind(other);
  }
  if (seen == kSawNullish) {
    compare_with_pair(a, value, Value::kNull);
    a.jump_if(kNotEqual, a.slow());
    return a.branch_always(false);
  }
  a.jump_if(kResult, kBelow, seen == kSawBoolean ? Value::kFalse : Value::kUndefined, a.slow());
  a.compare(kResult, Value::kTrue);
  a.branch(kEqual);
}

void emit_value_test(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  switch (op.opcode) {
    case Opcode::kJumpIfUndefined: a.compare_slot(value, Value::undefined()); break;
    case Opcode::kJumpIfHole: a.compare_slot(value, Value::hole()); break;
    case Opcode::kJumpIfObject: a.compare_tag(value, kObjectTag); break;
    case Opcode::kJumpIfLooselyNull: leave_undetectable(a); [[fallthrough]];
    default: compare_with_pair(a, value, Value::kNull);
  }
  a.branch(kEqual);
}

void emit_type_test(Emitter& a, Instruction& op) {
  const Register value = op.input(0);
  const TypeName type = op.payload_as<TypeTestPayload>().type;
  switch (type) {
    case TypeName::kUndefined:
      leave_undetectable(a);
      a.compare_slot(value, Value::undefined());
      break;
    case TypeName::kBoolean: compare_with_pair(a, value, Value::kTrue); break;
    case TypeName::kNumber: a.compare_tag(value, kInt32Tag); return a.branch(kBelowEqual);
    case TypeName::kString: a.compare_tag(value, kStringTag); break;
    case TypeName::kSymbol: a.compare_tag(value, kSymbolTag); break;
    case TypeName::kBigInt: a.compare_tag(value, kBigIntTag); break;
    case TypeName::kObject:
      a.compare_slot(value, Value::null());
      a.jump_if(kEqual, a.outcome(true));
      [[fallthrough]];
    case TypeName::kFunction:
      a.guard_tag(value, kObjectTag, a.outcome(false));
      a.load_payload(kCell32, value);
      a.move(kCell32, a.field(kCell, MEMBER(Cell, flags)));
      a.bit_and(kCell32, Object::kCallable | Object::kUndetectable);
      a.compare(kCell32, type == TypeName::kFunction ? Object::kCallable : 0);
      break;
  }
  a.branch(kEqual);
}

void emit_comparison(Emitter& a, Instruction& op) {
  const Register left = op.input(0);
  const Register right = op.input(1);
  if (op.types_seen & kSawDouble) {
    a.load_number(kLeftDouble, left);
    a.load_number(kRightDouble, right);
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
  const uint8_t seen = op.types_seen | (constant ? feedback_for(*constant) : 0);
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
  if (!(seen & kSawString) || (constant && !constant->is_string())) return a.branch(kEqual);
  a.jump_if(kEqual, a.outcome(true));
  if (!is_loose) {
    a.guard_tag(left, kStringTag, a.outcome(false));
    a.guard_tag(right, kStringTag, a.outcome(false));
  }
  branch_on_strings(a, right);
}

}  // namespace tercel::templates
