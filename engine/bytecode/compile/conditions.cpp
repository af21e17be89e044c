// Expressions that are needed only for their truth, which become branches.

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/operations.h"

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
    if (view_of(node->as<ast::String>()->value) == name) return type;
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

}  // namespace

bool is_comparison(Token operation) { return operation >= Token::Equal && operation <= Token::GreaterEqual; }

void FunctionCompiler::branch(Node* node, bool sense, Label& target) {
  if (!can_descend()) return;
  if (const std::optional<Value> constant = constant_of(node)) {
    if (to_boolean(*constant) == sense) out_.jump(target);
    return;
  }
  const Temporaries temporaries(*this);
  if (node->is(NodeKind::Unary) && node->operation == Token::Not) {
    return branch(node->as<ast::Unary>()->operand, !sense, target);
  }
  if (node->is(NodeKind::Sequence)) {
    const NodeList expressions = node->as<ast::Sequence>()->expressions;
    for (Node* expression : expressions.first(expressions.size() - 1)) discard(expression);
    return branch(expressions.back(), sense, target);
  }
  if (node->is(NodeKind::Conditional))
    return conditional(node, [&](Node* arm) { branch(arm, sense, target); });
  if (node->is(NodeKind::Binary) && (node->operation == Token::And || node->operation == Token::Or)) {
    return branch_on_logical(node->as<Binary>(), sense, target);
  }
  if (node->is(NodeKind::Binary) && is_comparison(node->operation)) {
    auto* comparison = node->as<Binary>();
    if (branch_on_special_equality(comparison, sense, target)) return;
    const Register left = protect(operand(comparison->left), comparison->right);
    return branch_on_comparison(comparison, left, operand(comparison->right), sense, target);
  }
  out_.branch<op::JumpIfTruthy>(sense, target, operand(node));
}

void FunctionCompiler::branch_on_logical(Binary* node, bool sense, Label& target) {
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
    branch(operands[i], decisive, sense == decisive ? target : past);
  branch(operands[0], sense, target);
  out_.bind(past);
}

// Comparisons with undefined, null and the names of types. False if this is none of those.
bool FunctionCompiler::branch_on_special_equality(Binary* node, bool sense, Label& target) {
  const Opcode opcode = comparison_opcode(node->operation);
  if (opcode != Opcode::kJumpIfEqual && opcode != Opcode::kJumpIfStrictEqual) return false;
  sense ^= is_negated(node->operation);
  for (const auto& [subject, other] :
       {std::pair(node->left, node->right), std::pair(node->right, node->left)}) {
    if (subject->is(NodeKind::Unary) && subject->operation == Token::Typeof) {
      if (const std::optional<TypeName> type = type_named(other)) {
        const Register value = type_of_operand(subject->as<ast::Unary>()->operand, kNoRegister);
        out_.branch<op::JumpIfTypeOf>(sense, target, value).type = *type;
        return true;
      }
    }
    const std::optional<Value> constant = other->is(NodeKind::String) ? std::nullopt : constant_of(other);
    if (constant && constant->is_nullish() && opcode == Opcode::kJumpIfEqual) {
      out_.branch<op::JumpIfLooselyNull>(sense, target, operand(subject));
      return true;
    }
    if (constant && constant->is_undefined()) {
      out_.branch<op::JumpIfUndefined>(sense, target, operand(subject));
      return true;
    }
  }
  return false;
}

void FunctionCompiler::branch_on_comparison(const Binary* node, Register left, Register right, bool sense,
                                            Label& target) {
  out_.set_position(node->position);
  out_.branch(comparison_opcode(node->operation), sense != is_negated(node->operation), target,
              {left, right});
}

void FunctionCompiler::branch_if_short_circuit(Token operation, Register value, Label& target) {
  if (operation == Token::Coalesce) {
    out_.branch<op::JumpIfNullish>(false, target, value);
  } else {
    out_.branch<op::JumpIfTruthy>(operation == Token::Or, target, value);
  }
}

void FunctionCompiler::materialize(Register to, absl::FunctionRef<void(Label& if_false)> test) {
  Label if_false;
  Label done;
  test(if_false);
  out_.load(to, Value::boolean(true));
  out_.jump(done);
  out_.bind(if_false);
  out_.load(to, Value::boolean(false));
  out_.bind(done);
}

}  // namespace tercel::compile
