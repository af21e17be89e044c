// Expressions that are needed only for their truth, which become branches.

#include "engine/compiler/conditions.h"

#include "engine/compiler/expressions.h"

namespace tercel::compile {
namespace {

using ast::Binary;

bool is_negated(Token operation) {
  return operation == Token::NotEqual || operation == Token::StrictNotEqual;
}

std::optional<TypeName> type_named(const Node* node) {
  static constexpr std::pair<const char*, TypeName> kTypes[] = {
      {"undefined", TypeName::kUndefined}, {"object", TypeName::kObject},     {"boolean", TypeName::kBoolean},
      {"number", TypeName::kNumber},       {"string", TypeName::kString},     {"symbol", TypeName::kSymbol},
      {"bigint", TypeName::kBigInt},       {"function", TypeName::kFunction},
  };
  if (!node->is(NodeKind::String)) return std::nullopt;
  for (const auto& [name, type] : kTypes) {
    if (is_spelled(node->as<ast::String>()->value, name)) return type;
  }
  return std::nullopt;
}

Opcode comparison_opcode(Token operation) {
  switch (operation) {
    case Token::Equal:
    case Token::NotEqual: return Opcode::kJumpIfEqual;
    case Token::Less: return Opcode::kJumpIfLess;
    case Token::LessEqual: return Opcode::kJumpIfLessEqual;
    case Token::Greater: return Opcode::kJumpIfGreater;
    case Token::GreaterEqual: return Opcode::kJumpIfGreaterEqual;
    default: return Opcode::kJumpIfStrictEqual;
  }
}

void branch_on_logical(Unit& unit, ast::Binary* node, bool sense, Label& target) {
  // The truth of an operand that settles the whole.
  const bool decisive = node->operation == Token::Or;
  std::vector<Node*> operands;
  Node* first = node;
  for (; first->is(NodeKind::Binary) && first->operation == node->operation;
       first = first->as<Binary>()->left) {
    operands.push_back(first->as<Binary>()->right);
  }
  operands.push_back(first);
  Label past;
  for (size_t i = operands.size() - 1; i > 0; i--)
    branch(unit, operands[i], decisive, sense == decisive ? target : past);
  branch(unit, operands[0], sense, target);
  unit.out.bind(past);
}

// Comparisons with undefined, null and the names of types. False if this is none of those.
bool branch_on_special_equality(Unit& unit, ast::Binary* node, bool sense, Label& target) {
  const Opcode opcode = comparison_opcode(node->operation);
  if (opcode != Opcode::kJumpIfEqual && opcode != Opcode::kJumpIfStrictEqual) return false;
  sense ^= is_negated(node->operation);
  for (const auto& [subject, other] :
       {std::pair(node->left, node->right), std::pair(node->right, node->left)}) {
    if (subject->is(NodeKind::Unary) && subject->operation == Token::Typeof) {
      if (const std::optional<TypeName> type = type_named(other)) {
        const Register value = type_of_operand(unit, subject->as<ast::Unary>()->operand, kNoRegister);
        unit.out.branch<op::JumpIfTypeOf>(sense, target, value).type = *type;
        return true;
      }
    }
    const std::optional<Literal> constant =
        other->is(NodeKind::String) ? std::nullopt : constant_of(unit, other);
    if (constant && constant->is_nullish() && opcode == Opcode::kJumpIfEqual) {
      unit.out.branch<op::JumpIfLooselyNull>(sense, target, operand(unit, subject));
      return true;
    }
    if (constant && constant->is_undefined()) {
      unit.out.branch<op::JumpIfUndefined>(sense, target, operand(unit, subject));
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_comparison(Token operation) {
  return operation == Token::StrictEqual || operation == Token::StrictNotEqual ||
         comparison_opcode(operation) != Opcode::kJumpIfStrictEqual;
}

void branch(Unit& unit, Node* node, bool sense, Label& target) {
  if (!unit.limits.can_descend()) return;
  if (const std::optional<Literal> constant = constant_of(unit, node)) {
    if (unit.constants.is_truthy(*constant) == sense) unit.out.jump(target);
    return;
  }
  const Temporaries temporaries(unit.registers);
  if (node->is(NodeKind::Unary) && node->operation == Token::Not) {
    return branch(unit, node->as<ast::Unary>()->operand, !sense, target);
  }
  if (node->is(NodeKind::Sequence)) {
    const NodeList expressions = node->as<ast::Sequence>()->expressions;
    for (Node* expression : expressions.first(expressions.size() - 1)) discard(unit, expression);
    return branch(unit, expressions.back(), sense, target);
  }
  if (node->is(NodeKind::Conditional))
    return conditional(unit, node, [&](Node* arm) { branch(unit, arm, sense, target); });
  if (node->is(NodeKind::Binary) && (node->operation == Token::And || node->operation == Token::Or)) {
    return branch_on_logical(unit, node->as<Binary>(), sense, target);
  }
  if (node->is(NodeKind::Binary) && is_comparison(node->operation)) {
    auto* comparison = node->as<Binary>();
    if (branch_on_special_equality(unit, comparison, sense, target)) return;
    const Register left = protect(unit, operand(unit, comparison->left), comparison->right);
    return branch_on_comparison(unit, comparison, left, operand(unit, comparison->right), sense, target);
  }
  unit.out.branch<op::JumpIfTruthy>(sense, target, operand(unit, node));
}

void branch_on_comparison(Unit& unit, const Binary* node, Register left, Register right, bool sense,
                          Label& target) {
  unit.out.set_position(node->position);
  unit.out.branch(comparison_opcode(node->operation), sense != is_negated(node->operation), target,
                  {left, right});
}

void branch_if_short_circuit(Unit& unit, Token operation, Register value, Label& target) {
  if (operation == Token::Coalesce) {
    unit.out.branch<op::JumpIfNullish>(false, target, value);
  } else {
    unit.out.branch<op::JumpIfTruthy>(operation == Token::Or, target, value);
  }
}

void materialize(Unit& unit, Register to, absl::FunctionRef<void(Label& if_false)> test) {
  Label if_false;
  Label done;
  test(if_false);
  unit.out.load(to, Literal::boolean(true));
  unit.out.jump(done);
  unit.out.bind(if_false);
  unit.out.load(to, Literal::boolean(false));
  unit.out.bind(done);
}

}  // namespace tercel::compile
