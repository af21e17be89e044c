// Conditions. They stay in the flags and in jumps, and become values only for the nodes that need one.

#include "ir/type_tests.h"
#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

namespace {

using masm::negate_unless;

Condition condition_of(ir::Condition condition) {
  switch (condition) {
    case ir::Condition::kEqual: return Condition::kEqual;
    case ir::Condition::kNotEqual: return Condition::kNotEqual;
    case ir::Condition::kLess: return Condition::kLess;
    case ir::Condition::kLessEqual: return Condition::kLessEqual;
    case ir::Condition::kBelow: return Condition::kBelow;
    case ir::Condition::kBelowEqual: return Condition::kBelowEqual;
  }
  TERCEL_UNREACHABLE();
}

// With `has_tag`, an earlier test has left the tag in kScratch.
Condition emit_type_test(masm::MacroAssembler& masm, const ir::TypeTest& test, Reg value, bool has_tag) {
  if (test.is_on_tag) {
    if (!has_tag) masm.load_high_half(kScratch, value);
    masm.compare(kScratch.narrow(), static_cast<int32_t>(test.operand));
  } else {
    if (test.first != 0) masm.load_address(kScratch, at(value, -test.first));
    masm.compare(test.first != 0 ? kScratch : value, test.operand);
  }
  return condition_of(test.holds);
}

bool is_one_test_of_tag(const Node& test) {
  return test.inputs[0]->rep == Rep::kValue && ir::compares_only_tag(test.tested_type());
}

bool compares_doubles(const Node* node) {
  return node->is(Op::kCompare) && node->inputs[0]->rep == Rep::kDouble;
}

}  // namespace

void Emitter::prepare(const Node* condition, int depth) {
  if (!is_inline_test(condition, depth)) return;
  // A tag can be tested where it lies.
  if (condition->is(Op::kHasType) && is_one_test_of_tag(*condition)) return;
  const bool is_logical = !condition->is(Op::kCompare) && !condition->is(Op::kHasType);
  for (const Node* input : condition->inputs) is_logical ? prepare(input, depth + 1) : registers_.warm(input);
}

Condition Emitter::compare_integers(const Node& node) {
  const bool is_swapped = registers_.locate(node.inputs[0]).is_constant();
  const Reg left = sized(read(node.inputs[is_swapped], kScratch), node.inputs[0]);
  masm_.compare(left, operand(node.inputs[!is_swapped]));
  return is_swapped ? mirror(condition_of(node.condition())) : condition_of(node.condition());
}

bool Emitter::compare_in_place(const Node& node) {
  if (compared_.test) return true;
  const std::optional<Schedule::SoleTest> sole = schedule_.sole_test_of(node);
  if (!sole) return false;
  const Node& test = *sole->comparison;
  const Node* other = test.inputs[!sole->side];
  if (!other->is_constant()) registers_.use(other);
  const Operand left =
      node.is(Op::kLoad) ? Operand(address_of(node, 0)) : registers_.use(node.inputs[0]).narrow();
  Condition holds = condition_of(test.condition());
  if (sole->mask) {
    masm_.test_bits(left, operand(sole->mask));
    holds = negate_unless(other->constant_bits() == 0, holds);
  } else {
    masm_.compare(left, operand(other));
  }
  compared_ = {&test, sole->side == 0 ? holds : mirror(holds)};
  return true;
}

std::optional<Condition> Emitter::set_flags(const Node* condition, int depth) {
  if (condition == compared_.test) return std::exchange(compared_, {}).holds;
  if (!is_inline_test(condition, depth)) {
    masm_.compare(read(condition, kScratch).narrow(), 0);
    return Condition::kNotEqual;
  }
  const Node* first = condition->inputs[0];
  if (compares_doubles(condition)) {
    const Condition relation = condition_of(condition->condition());
    if (relation == Condition::kEqual || relation == Condition::kNotEqual) return std::nullopt;
    const FloatReg left = read(first, kFloatScratch);
    return masm_.compare_doubles(left, relation, read(condition->inputs[1], masm::kSecondFloatScratch));
  }
  if (condition->is(Op::kCompare)) return compare_integers(*condition);
  if (condition->is(Op::kXor)) {
    const std::optional<Condition> holds = set_flags(first, depth + 1);
    return holds ? std::optional(negate_unless(!condition->inputs[1]->constant_bits(), *holds))
                 : std::nullopt;
  }
  if (!condition->is(Op::kHasType)) return std::nullopt;
  if (first->rep != Rep::kValue) {
    masm_.compare(read(first, kScratch).narrow(), 0);
    return negate_unless(condition->tested_type() & ir::kNullType, Condition::kEqual);
  }
  const ir::TypeTest& test = ir::first_test_for(condition->tested_type());
  if (test.type != condition->tested_type()) return std::nullopt;
  if (const Spot spot = registers_.locate(first); spot.is_memory() && test.is_on_tag) {
    Address tag = spot.memory(sizeof(uint32_t));
    tag.offset += sizeof(uint32_t);
    masm_.compare(tag, static_cast<int32_t>(test.operand));
    return condition_of(test.holds);
  }
  return emit_type_test(masm_, test, read(first, kSecondScratch), false);
}

void Emitter::jump_if_type(const Node* value, ir::Type type, bool sense, Label target) {
  const Reg boxed = read(value, kSecondScratch);
  const Label matched = sense ? target : masm_.new_label();
  for (bool has_tag = false; type != 0; has_tag = true) {
    const ir::TypeTest& test = ir::first_test_for(type);
    type &= ~test.type;
    const Condition holds = emit_type_test(masm_, test, boxed, has_tag);
    type != 0 ? masm_.jump_if(holds, matched) : masm_.jump_if(negate_unless(sense, holds), target);
  }
  if (!sense) masm_.bind(matched);
}

void Emitter::jump_if(const Node* condition, bool sense, Label target, int depth) {
  if (condition->is_constant()) {
    if ((condition->constant_bits() != 0) == sense) masm_.jump(target);
    return;
  }
  if (const std::optional<Condition> holds = set_flags(condition, depth))
    return masm_.jump_if(negate_unless(sense, *holds), target);
  const Node* first = condition->inputs[0];
  if (condition->is(Op::kHasType)) return jump_if_type(first, condition->tested_type(), sense, target);
  const Node* second = condition->inputs[1];
  if (condition->is(Op::kXor))
    return jump_if(first, sense != (second->constant_bits() != 0), target, depth + 1);
  if (compares_doubles(condition)) {
    const bool wants_equal = sense == (condition->condition() == ir::Condition::kEqual);
    return masm_.jump_if_doubles_equal(wants_equal, read(first, kFloatScratch), operand(second), target);
  }
  // The first operand alone can make `or` true, and `and` false.
  const bool decides = condition->is(Op::kOr);
  const Label otherwise = masm_.new_label();
  jump_if(first, decides, decides == sense ? target : otherwise, depth + 1);
  jump_if(second, sense, target, depth + 1);
  masm_.bind(otherwise);
}

void Emitter::emit_test(const Node& node) {
  const Reg result = registers_.define_apart().general();
  if (const std::optional<Condition> holds = set_flags(&node)) return masm_.load_condition(result, *holds);
  const Label done = masm_.new_label();
  masm_.clear(result);
  jump_if(&node, false, done);
  masm_.move(result, 1);
  masm_.bind(done);
}

void Emitter::emit_select(const Node& node) {
  const Node* if_true = node.inputs[1];
  const Node* if_false = node.inputs[2];
  const std::optional<Condition> holds = node.rep == Rep::kDouble ? std::nullopt : set_flags(node.inputs[0]);
  if (holds && registers_.dies_here(if_false) && registers_.locate(if_false).is_general()) {
    const Reg chosen = read(if_true, kScratch);
    return masm_.move_if(*holds, registers_.define(if_false).general(), chosen);
  }
  const Spot result = registers_.define_apart();
  registers_.move(result, registers_.locate(if_false));
  if (holds) return masm_.move_if(*holds, result.general(), read(if_true, kScratch));
  const Label done = masm_.new_label();
  jump_if(node.inputs[0], false, done);
  registers_.move(result, registers_.locate(if_true));
  masm_.bind(done);
}

}  // namespace tercel::quick
