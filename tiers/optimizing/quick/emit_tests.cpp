// Conditions. They stay in the flags and in jumps, and become values only for the nodes that need one.

#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

namespace {

using asmjit::x86::negateCond;
using ir::Condition;

// One comparison of a value's tag, or of its distance from one of the specials.
struct TypeTest {
  ir::Type type;
  bool is_on_tag;
  int64_t operand;
  CondCode holds;
  int count = 1;
};

constexpr TypeTest kTypeTests[] = {
    {ir::kNumberType, true, kInt32Tag, CondCode::kBE},
    {ir::kDoubleType, true, kInt32Tag, CondCode::kB},
    {ir::kInt32Type, true, kInt32Tag, CondCode::kE},
    {ir::kObjectType, true, kObjectTag, CondCode::kE},
    {ir::kStringType, true, kStringTag, CondCode::kE},
    {ir::kSymbolType, true, kSymbolTag, CondCode::kE},
    {ir::kBigIntType, true, kBigIntTag, CondCode::kE},
    {ir::kCellType, true, kCellTag, CondCode::kE},
    {ir::kNullishType | ir::kBooleanType, false, Value::kUndefined, CondCode::kB, 4},
    {ir::kNullishType, false, Value::kUndefined, CondCode::kB, 2},
    {ir::kBooleanType, false, Value::kFalse, CondCode::kB, 2},
    {ir::kUndefinedType, false, Value::kUndefined, CondCode::kE},
    {ir::kNullType, false, Value::kNull, CondCode::kE},
    {ir::kHoleType, false, Value::kHole, CondCode::kE},
};

const TypeTest& first_test_for(ir::Type type) {
  const auto* test =
      std::ranges::find_if(kTypeTests, [&](const TypeTest& each) { return ir::is_within(each.type, type); });
  TERCEL_CHECK(test != std::end(kTypeTests));
  return *test;
}

void emit_type_test(asmjit::x86::Assembler& a, const TypeTest& test, const Gp& value, bool has_tag) {
  if (test.is_on_tag) {
    if (!has_tag) a.rorx(r11, value, 32);
    a.cmp(r11d, static_cast<int32_t>(test.operand));
  } else if (test.count == 1) {
    a.cmp(value, test.operand);
  } else {
    a.lea(r11, ptr(value, static_cast<int32_t>(-test.operand)));
    a.cmp(r11, test.count);
  }
}

CondCode condition_if(bool sense, CondCode holds) { return sense ? holds : negateCond(holds); }

bool compares_doubles(const Node* node) {
  return node->is(Op::kCompare) && node->inputs[0]->rep == Rep::kDouble;
}

}  // namespace

void Emitter::prepare(const Node* condition, int depth) {
  if (!is_inline_test(condition, depth)) return;
  const bool is_logical = !condition->is(Op::kCompare) && !condition->is(Op::kHasType);
  for (const Node* input : condition->inputs) is_logical ? prepare(input, depth + 1) : registers_.warm(input);
}

CondCode Emitter::compare_integers(const Node& node) {
  constexpr CondCode kCodes[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,
                                 CondCode::kLE, CondCode::kB,  CondCode::kBE};
  const bool is_swapped = registers_.locate(node.inputs[0]).is_constant();
  const Gp left = sized(read(node.inputs[is_swapped], r11), node.inputs[0]);
  const Operand right = operand(node.inputs[!is_swapped]);
  if (right.isImm() && right.as<asmjit::Imm>().value() == 0) {
    a_.test(left, left);
  } else {
    a_.emit(InstId::kIdCmp, left, right);
  }
  return is_swapped ? asmjit::x86::reverseCond(kCodes[node.bits]) : kCodes[node.bits];
}

std::optional<CondCode> Emitter::set_flags(const Node* condition, int depth) {
  if (!is_inline_test(condition, depth)) {
    const Gp value = read(condition, r11).r32();
    a_.test(value, value);
    return CondCode::kNE;
  }
  const Node* first = condition->inputs[0];
  if (compares_doubles(condition)) {
    const auto relation = static_cast<Condition>(condition->bits);
    if (relation < Condition::kLess) return std::nullopt;
    // In this order NaN fails both.
    a_.emit(InstId::kIdVucomisd, read(condition->inputs[1], xmm15), operand(first));
    return relation == Condition::kLess ? CondCode::kA : CondCode::kAE;
  }
  if (condition->is(Op::kCompare)) return compare_integers(*condition);
  if (condition->is(Op::kXor)) {
    const std::optional<CondCode> holds = set_flags(first, depth + 1);
    return holds ? std::optional(condition_if(!condition->inputs[1]->bits, *holds)) : std::nullopt;
  }
  if (!condition->is(Op::kHasType)) return std::nullopt;
  if (first->rep != Rep::kValue) {
    const Gp reference = read(first, r11).r32();
    a_.test(reference, reference);
    return condition->bits & ir::kNullType ? CondCode::kE : CondCode::kNE;
  }
  const TypeTest& test = first_test_for(condition->bits);
  if (test.type != condition->bits) return std::nullopt;
  emit_type_test(a_, test, read(first, r10), false);
  return test.holds;
}

void Emitter::jump_if_type(const Node* value, ir::Type type, bool sense, const Label& target) {
  const Gp boxed = read(value, r10);
  const Label matched = sense ? target : a_.newLabel();
  // The tests of the tag come first.
  for (bool has_tag = false; type != 0; has_tag = true) {
    const TypeTest& test = first_test_for(type);
    type &= ~test.type;
    emit_type_test(a_, test, boxed, has_tag);
    type != 0 ? a_.j(test.holds, matched) : a_.j(condition_if(sense, test.holds), target);
  }
  if (!sense) a_.bind(matched);
}

void Emitter::jump_if(const Node* condition, bool sense, const Label& target, int depth) {
  if (condition->is_constant()) {
    if ((condition->bits != 0) == sense) a_.jmp(target);
    return;
  }
  if (const std::optional<CondCode> holds = set_flags(condition, depth)) {
    a_.j(condition_if(sense, *holds), target);
    return;
  }
  const Node* first = condition->inputs[0];
  if (condition->is(Op::kHasType)) return jump_if_type(first, condition->bits, sense, target);
  const Node* second = condition->inputs[1];
  if (condition->is(Op::kXor)) return jump_if(first, sense != (second->bits != 0), target, depth + 1);

  const Label otherwise = a_.newLabel();
  if (compares_doubles(condition)) {
    const bool wants_equal = sense == (static_cast<Condition>(condition->bits) == Condition::kEqual);
    a_.emit(InstId::kIdVucomisd, read(first, xmm15), operand(second));
    a_.jp(wants_equal ? otherwise : target);
    a_.j(condition_if(wants_equal, CondCode::kE), target);
  } else {
    // The first operand alone can make `or` true, and `and` false.
    const bool decides = condition->is(Op::kOr);
    jump_if(first, decides, decides == sense ? target : otherwise, depth + 1);
    jump_if(second, sense, target, depth + 1);
  }
  a_.bind(otherwise);
}

void Emitter::emit_test(const Node& node) {
  const Gp result = registers_.define_apart().general().r32();
  a_.xor_(result, result);
  if (const std::optional<CondCode> holds = set_flags(&node)) {
    a_.set(*holds, result.r8());
    return;
  }
  const Label done = a_.newLabel();
  jump_if(&node, false, done);
  a_.mov(result, 1);
  a_.bind(done);
}

void Emitter::emit_select(const Node& node) {
  const Spot result = registers_.define_apart();
  registers_.move(result, registers_.locate(node.inputs[2]));
  const std::optional<CondCode> holds = result.is_general() ? set_flags(node.inputs[0]) : std::nullopt;
  if (holds) {
    a_.cmov(*holds, result.general(), read(node.inputs[1], r11));
    return;
  }
  const Label done = a_.newLabel();
  jump_if(node.inputs[0], false, done);
  registers_.move(result, registers_.locate(node.inputs[1]));
  a_.bind(done);
}

}  // namespace tercel::quick
