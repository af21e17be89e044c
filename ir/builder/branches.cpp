// Splits the path at a conditional jump, and tests the truth of a value by the types that it has had.

#include "ir/builder/branches.h"

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/walk.h"

namespace tercel::ir {

namespace {

std::optional<bool> boolean_loaded_by(const Instruction& op) {
  if (op.opcode != Opcode::kLoadConstant) return std::nullopt;
  const Value value = op.payload_as<ConstantPayload>().value();
  return value.is_boolean() ? std::optional(value == Value::boolean(true)) : std::nullopt;
}

// A test whose result is kept, as in `carry = +(a < b)`, is a branch to two constants in bytecode. A
// processor cannot predict such a one. False, with nothing done, for other branches and for results that are
// tested next.
bool keep_as_boolean(Builder& b, const Instruction& op, Node* condition) {
  const Instruction& near = *op.next();
  const Instruction& far = *op.jump_target();
  const std::optional<bool> if_taken = boolean_loaded_by(far);
  if (!if_taken || boolean_loaded_by(near) != !*if_taken || near.output() != far.output() ||
      near.next()->opcode != Opcode::kJump || near.next()->jump_target() != far.next())
    return false;
  Instruction* const join = near.next()->jump_target();
  if (join->info().branches || join->opcode == Opcode::kJump ||
      (join->opcode == Opcode::kReturn && b.cursor.body().outer))
    return false;
  b.registers.set(far.output(),
                  op.payload_as<BranchPayload>().sense == *if_taken ? condition : invert(b, condition));
  jump_to(b, join, b.flow.leave());
  return true;
}

// Of the present instruction's test being true.
Likelihood likelihood_of_test(Builder& b) {
  const Instruction& op = b.cursor.instruction();
  const bool sense = op.payload_as<BranchPayload>().sense;
  const auto given = [](bool seldom_true) {
    return seldom_true ? Likelihood::kUnlikely : Likelihood::kLikely;
  };
  return b.cursor.seldom_leads_to(op.jump_target()) ? given(sense)
         : b.cursor.seldom_leads_to(op.next())      ? given(!sense)
                                                    : Likelihood::kEven;
}

Type types_tested(uint8_t seen) {
  return (seen & kSawObject ? kObjectType : 0) | (seen & kSawString ? kStringType : 0) |
         (seen & kSawInteger ? kInt32Type : 0) | (seen & kSawBoolean ? kBooleanType : 0) |
         (seen & kSawNullish ? kNullishType : 0);
}

// The booleans are the greatest values that a script can see, and come right after the nullish ones.
Node* truth_of_special(Builder& b, Node* value, Type types) {
  if (types == kNullishType) {
    guard(b, has_type(b, value, types), Reason::kType, types);
    return b.graph.boolean(false);
  }
  Node* lowest = b.graph.boxed(types == kBooleanType ? Value::boolean(false) : Value::undefined());
  guard(b, compare(b, Condition::kBelowEqual, lowest, value), Reason::kType, types);
  return compare(b, Condition::kEqual, value, b.graph.boxed(Value::boolean(true)));
}

}  // namespace

void branch(Builder& b, Node* test) {
  if (!b.flow.is_reachable()) return;
  const Instruction& op = b.cursor.instruction();
  Node* condition = truthiness(b, test);
  if (keep_as_boolean(b, op, condition)) return;
  Path other = b.flow.split(condition, likelihood_of_test(b));
  if (op.payload_as<BranchPayload>().sense) b.flow.swap(other);
  jump_to(b, op.jump_target(), std::move(other));
}

// Each type that has been seen goes its own way, so what follows a true test often knows the type.
void visit_truthiness(Builder& b, Node* value) {
  constexpr Type kSpecialTypes = kBooleanType | kNullishType;
  const Instruction& op = b.cursor.instruction();
  Type types = types_tested(op.types_seen) & value->type;
  if (value->rep != Rep::kValue || is_within(value->type, kSpecialTypes) || value->is_constant() ||
      types == 0 || (op.types_seen & (kSawDouble | kSawBigInt | kSawSymbol)) || !b.cursor.speculates() ||
      ((types & kObjectType) && !b.assume(Invariant::kNoUndetectableObjects)))
    return branch(b, value);

  for (const Type type : {kObjectType, kStringType, kInt32Type}) {
    if (!(types & type)) continue;
    types &= ~type;
    if (types == 0) return branch(b, check(b, value, type));
    // Only objects are sure to be true, and only the nullish to be false.
    const bool decides = type == kObjectType && types == kNullishType;
    Path other = b.flow.split(has_type(b, value, type), decides ? likelihood_of_test(b) : Likelihood::kEven);
    branch(b, b.registers.refine(value, unbox(b, value, type, anchor(b))));
    jump_to(b, op.next(), b.flow.leave());
    b.flow.resume(std::move(other));
    if (!b.flow.is_reachable()) return;
  }
  branch(b, truth_of_special(b, value, types));
}

}  // namespace tercel::ir
