// Expressions in general, and operators.

#include "engine/compiler/expressions.h"

#include <algorithm>
#include <cmath>

#include "engine/base/numbers.h"
#include "engine/compiler/arguments.h"
#include "engine/compiler/assignments.h"
#include "engine/compiler/calls.h"
#include "engine/compiler/classes.h"
#include "engine/compiler/conditions.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/literals.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using ast::Binary;
using ast::Identifier;
using ast::Member;
using ast::Unary;

// How many nodes are searched for an assignment before one is assumed. It keeps compiling linear.
constexpr int kAssignmentSearchBudget = 64;
// A chain of calls and accesses is compiled in pieces of this many links, each by recursion.
constexpr size_t kLinksPerPiece = 32;
// A longer expression would not help a message.
constexpr uint32_t kMaxCulpritLength = 80;

bool may_assign(const Node* node, const Variable* variable, int& budget) {
  if (!node) return false;
  if (--budget < 0) return true;
  const auto any = [&](NodeList nodes) {
    return std::any_of(nodes.begin(), nodes.end(),
                       [&](Node* item) { return may_assign(item, variable, budget); });
  };
  const auto either = [&](const Node* first, const Node* second) {
    return may_assign(first, variable, budget) || may_assign(second, variable, budget);
  };
  switch (node->kind) {
    case NodeKind::Identifier:
      return node->as<Identifier>()->variable == variable &&
             node->as<Identifier>()->access != ast::NameUse::Read;
    case NodeKind::Template: return any(node->as<ast::Template>()->substitutions);
    case NodeKind::Array: return any(node->as<ast::Array>()->elements);
    case NodeKind::Object: {
      const NodeList properties = node->as<ast::Object>()->properties;
      return std::any_of(properties.begin(), properties.end(), [&](Node* property) {
        return either(property->as<ast::Property>()->key, property->as<ast::Property>()->value);
      });
    }
    case NodeKind::Class: return true;
    case NodeKind::Member:
    case NodeKind::Index:
    case NodeKind::PrivateMember: return either(node->as<Member>()->object, node->as<Member>()->key);
    case NodeKind::Call:
    case NodeKind::New:
    case NodeKind::SuperCall:
    case NodeKind::ImportCall:
      return may_assign(node->as<ast::Call>()->callee, variable, budget) ||
             any(node->as<ast::Call>()->arguments);
    case NodeKind::Spread:
    case NodeKind::OptionalChain:
    case NodeKind::Unary:
    case NodeKind::Prefix:
    case NodeKind::Postfix:
    case NodeKind::Await:
    case NodeKind::Yield:
    case NodeKind::YieldStar: return may_assign(node->as<Unary>()->operand, variable, budget);
    case NodeKind::Binary:
    case NodeKind::Assign: return either(node->as<Binary>()->left, node->as<Binary>()->right);
    case NodeKind::Conditional: {
      const auto* choice = node->as<ast::Conditional>();
      return either(choice->test, choice->consequent) || may_assign(choice->alternate, variable, budget);
    }
    case NodeKind::Sequence: return any(node->as<ast::Sequence>()->expressions);
    default: return false;
  }
}

Opcode arithmetic_opcode(Token operation) {
  switch (operation) {
    case Token::Plus: return Opcode::kAdd;
    case Token::Minus: return Opcode::kSubtract;
    case Token::Star: return Opcode::kMultiply;
    case Token::Slash: return Opcode::kDivide;
    case Token::Percent: return Opcode::kRemainder;
    case Token::StarStar: return Opcode::kPower;
    case Token::BitAnd: return Opcode::kBitAnd;
    case Token::BitOr: return Opcode::kBitOr;
    case Token::BitXor: return Opcode::kBitXor;
    case Token::ShiftLeft: return Opcode::kShiftLeft;
    case Token::ShiftRight: return Opcode::kShiftRight;
    case Token::ShiftRightUnsigned: return Opcode::kShiftRightUnsigned;
    default: TERCEL_UNREACHABLE();
  }
}

// What a call or an access applies to; null for any other node.
Node* previous_link(const Node* node) {
  if (is_member(node)) return node->as<Member>()->object;
  return node->is(NodeKind::Call) ? node->as<ast::Call>()->callee : nullptr;
}

// Where the node ends, for the kinds where the tree tells; otherwise 0.
uint32_t end_of(const Node* node) {
  switch (node->kind) {
    case NodeKind::Identifier:
    case NodeKind::This: return node->start + node->as<Identifier>()->name->text.length();
    case NodeKind::Member:
    case NodeKind::PrivateMember:
      return node->as<Member>()->position + node->as<Member>()->name->text.length();
    default: return 0;
  }
}

// A call or an access, which may be the last of very many.
Register chain(Unit& unit, Node* node, Register to) {
  size_t length = 0;
  for (const Node* link = node; link && link != unit.finished_link && length <= 2 * kLinksPerPiece;
       link = previous_link(link)) {
    length++;
  }
  if (length > 2 * kLinksPerPiece) {
    std::vector<Node*> pieces;
    length = 0;
    for (Node* link = node; previous_link(link); link = previous_link(link)) {
      // A callee is not a place to cut, since the call needs its object too.
      Node* previous = previous_link(link);
      if (++length < kLinksPerPiece || !previous_link(previous)) continue;
      if (link->is(NodeKind::Call) && is_member(previous)) continue;
      pieces.push_back(previous);
      length = 0;
    }
    const Register value = unit.registers.allocate();
    for (size_t i = pieces.size(); i-- > 0;) {
      evaluate_into(unit, pieces[i], value);
      unit.finished_link = pieces[i];
      unit.finished_link_value = value;
    }
  }
  if (node->is(NodeKind::Call)) {
    call(unit, node->as<ast::Call>(), to);
  } else if (!read_arguments(unit, node, to)) {
    load(unit, reference(unit, node, nullptr, to), to);
  }
  return to;
}

void delete_reference(Unit& unit, Node* node, Register to) {
  if (node->is(NodeKind::Identifier)) return delete_variable(unit, node->as<Identifier>(), to);
  if (node->is(NodeKind::OptionalChain)) {
    return optional_chain(
        unit, [&] { delete_reference(unit, node->as<Unary>()->operand, to); },
        [&] { unit.out.load(to, Literal::boolean(true)); });
  }
  if (!is_member(node)) {
    discard(unit, node);
    return unit.out.load(to, Literal::boolean(true));
  }
  const Reference place = reference(unit, node);
  unit.out.set_position(node->as<Member>()->position);
  if (place.kind == Reference::Kind::kSuper) return throw_error(unit, Failure::kDeleteSuper);
  const Register key = place.name ? constant_register(unit, place.name) : place.key;
  unit.out.emit<op::DeleteElement>(to, place.object, key).count = unit.is_strict;
}

Register unary(Unit& unit, ast::Unary* node, Register to) {
  switch (node->operation) {
    case Token::Not:
      materialize(unit, to, [&](Label& if_false) { branch(unit, node, false, if_false); });
      break;
    case Token::Typeof: unit.out.emit<op::TypeOf>(to, type_of_operand(unit, node->operand, to)); break;
    case Token::Delete: delete_reference(unit, node->operand, to); break;
    case Token::Void:
      discard(unit, node->operand);
      unit.out.load(to, Literal::undefined());
      break;
    default: {
      const Register value = operand(unit, node->operand, to);
      const Opcode opcode = node->operation == Token::Minus  ? Opcode::kNegate
                            : node->operation == Token::Plus ? Opcode::kToNumber
                                                             : Opcode::kBitNot;
      unit.out.set_position(node->start);
      unit.out.emit(opcode, {to, value});
    }
  }
  return to;
}

void binary(Unit& unit, ast::Binary* node, Register to) {
  if (node->left->is(NodeKind::PrivateName)) return has_private(unit, node, to);
  // The operators down the left side, outermost first. One comparison is left to branch(), which knows more.
  std::vector<Binary*> outer;
  const auto continues = [](const Node* left) {
    return left->is(NodeKind::Binary) && !ast::is_short_circuit(left->operation) &&
           !left->as<Binary>()->left->is(NodeKind::PrivateName) &&
           (!is_comparison(left->operation) || left->as<Binary>()->left->is(NodeKind::Binary));
  };
  for (; continues(node->left); node = node->left->as<Binary>()) outer.push_back(node);
  if (outer.empty() && is_comparison(node->operation)) {
    return materialize(unit, to, [&](Label& if_false) { branch(unit, node, false, if_false); });
  }

  const Register partial = outer.empty() ? to : unit.registers.scratch(to);
  Register left = protect(unit, operand(unit, node->left, partial), node->right);
  for (;;) {
    const Temporaries temporaries(unit.registers);
    const Register right = operand(unit, node->right, left == partial ? kNoRegister : partial);
    operate(unit, node, outer.empty() ? to : partial, left, right);
    if (outer.empty()) return;
    node = outer.back();
    outer.pop_back();
    left = partial;
  }
}

void logical(Unit& unit, ast::Binary* node, Register to) {
  const Token operation = node->operation;
  std::vector<Node*> later;
  Node* first = node;
  for (; first->is(NodeKind::Binary) && first->operation == operation; first = first->as<Binary>()->left) {
    later.push_back(first->as<Binary>()->right);
  }
  // In `a = a || b`, the first write changes nothing.
  const Register result =
      later.size() == 1 && register_of(unit, first) == to ? to : unit.registers.scratch(to);
  Label done;
  evaluate_into(unit, first, result);
  for (size_t i = later.size(); i-- > 0;) {
    branch_if_short_circuit(unit, operation, result, done);
    evaluate_into(unit, later[i], result);
  }
  unit.out.bind(done);
  unit.out.move(to, result);
}

}  // namespace

bool is_primitive(const Node* node) {
  switch (node->kind) {
    case NodeKind::Number:
    case NodeKind::BigInt:
    case NodeKind::String:
    case NodeKind::Template:
    case NodeKind::PrivateName:
    case NodeKind::Unary:
    case NodeKind::Prefix:
    case NodeKind::Postfix: return true;
    case NodeKind::Binary: return !ast::is_short_circuit(node->operation);
    default: return false;
  }
}

Span span_of(const Node* node) {
  const uint32_t end = end_of(node);
  if (end == 0) return {};
  bool is_whole = end - node->start <= kMaxCulpritLength;
  for (const Node* link = previous_link(node); link && is_whole; link = previous_link(link)) {
    is_whole = !link->is_parenthesized;
  }
  return {is_whole || !is_member(node) ? node->start : node->as<Member>()->position, end};
}

void blame(Unit& unit, const Node* node) { unit.out.set_position(node->start, span_of(node)); }

void throw_error(Unit& unit, Failure failure, Pooled name) {
  unit.out.emit<op::ThrowError>() = {name, failure};
}

Register constant_register(Unit& unit, Literal value) {
  const Register result = unit.registers.allocate();
  unit.out.load(result, value);
  return result;
}

std::optional<Literal> constant_of(Unit& unit, const Node* node) {
  switch (node->kind) {
    case NodeKind::Null: return Literal::null();
    case NodeKind::True: return Literal::boolean(true);
    case NodeKind::False: return Literal::boolean(false);
    case NodeKind::Hole: return Literal::hole();
    case NodeKind::Number: return unit.constants.number(node->as<ast::Number>()->value);
    case NodeKind::String: return unit.constants.text(node->as<ast::String>()->value);
    case NodeKind::Identifier: {
      // These globals can be neither changed nor hidden by a later script.
      const auto* name = node->as<Identifier>();
      if (name->variable || !unit.scopes.is_static(name)) return std::nullopt;
      const ast::Text text = name->name->text;
      if (is_spelled(text, "undefined")) return Literal::undefined();
      if (is_spelled(text, "NaN")) return unit.constants.number(NAN);
      if (is_spelled(text, "Infinity")) return unit.constants.number(INFINITY);
      return std::nullopt;
    }
    case NodeKind::Unary: {
      const Node* operand = node->as<Unary>()->operand;
      if (!operand->is(NodeKind::Number)) return std::nullopt;
      const double number = operand->as<ast::Number>()->value;
      switch (node->operation) {
        case Token::Minus: return unit.constants.number(-number);
        case Token::Plus: return unit.constants.number(number);
        case Token::BitNot: return Literal::int32(~wrap_to_int32(number));
        case Token::Not: return Literal::boolean(number == 0);
        case Token::Void: return Literal::undefined();
        default: return std::nullopt;
      }
    }
    default: return std::nullopt;
  }
}

Register operand(Unit& unit, Node* node, Register spare) {
  if (const Register own = register_of(unit, node);
      own != kNoRegister && !unit.checks.is_needed(node->as<Identifier>())) {
    return own;
  }
  return evaluate(unit, node, unit.registers.scratch(spare));
}

void evaluate_into(Unit& unit, Node* node, Register to) { unit.out.move(to, evaluate(unit, node, to)); }

Register lasting_operand(Unit& unit, Node* node) {
  const Register spare = unit.registers.allocate();
  const Register value = evaluate(unit, node, spare);
  const Variable* variable = unit.registers.variable_in(value);
  if (variable && !variable->is_reassigned && variable->kind != BindingKind::Var) return value;
  unit.out.move(spare, value);
  return spare;
}

Register protect(Unit& unit, Register value, const Node* later) {
  const Variable* variable = unit.registers.variable_in(value);
  int budget = kAssignmentSearchBudget;
  if (!variable || !variable->is_reassigned || unit.registers.is_temporary(value) ||
      !may_assign(later, variable, budget)) {
    return value;
  }
  const Register copy = unit.registers.allocate();
  unit.out.move(copy, value);
  return copy;
}

Register evaluate(Unit& unit, Node* node, Register to) {
  if (node == unit.finished_link) return unit.finished_link_value;
  if (!unit.limits.can_descend()) return to;
  if (const std::optional<Literal> constant = constant_of(unit, node)) {
    unit.out.load(to, *constant);
    return to;
  }
  const Temporaries temporaries(unit.registers);
  // Gives `to` a result that may be in a temporary that is about to be freed.
  const auto deliver = [&](Register value) {
    if (!unit.registers.is_temporary(value)) return value;
    unit.out.move(to, value);
    return to;
  };
  switch (node->kind) {
    case NodeKind::BigInt: unit.out.load(to, unit.constants.bigint(node->as<ast::String>()->value)); break;
    case NodeKind::RegExp: regexp_literal(unit, node->as<ast::RegExp>(), to); break;
    case NodeKind::Template: template_literal(unit, node->as<ast::Template>(), to); break;
    case NodeKind::TemplateObject: template_object(unit, node->as<ast::Template>(), to); break;
    case NodeKind::Identifier:
      return load_variable_from(unit, find_holder(unit, node->as<Identifier>()), node->as<Identifier>(), to);
    case NodeKind::This:
    case NodeKind::Super:
    case NodeKind::NewTarget:
    case NodeKind::PrivateName: return load_variable(unit, node->as<Identifier>(), to);
    case NodeKind::ImportMeta: unit.out.emit<op::ImportMeta>(to); break;
    case NodeKind::Array: array_literal(unit, node->as<ast::Array>()->elements, to); break;
    case NodeKind::Object: object_literal(unit, node->as<ast::Object>(), to); break;
    case NodeKind::Function: closure(unit, to, *node->as<ast::Function>()->summary, {}); break;
    case NodeKind::Class: class_literal(unit, node->as<ast::Class>(), to, {}); break;
    case NodeKind::Member:
    case NodeKind::Index:
    case NodeKind::PrivateMember:
    case NodeKind::Call: return chain(unit, node, to);
    case NodeKind::New: construct(unit, node->as<ast::Call>(), to); break;
    case NodeKind::SuperCall: super_call(unit, node->as<ast::SuperCall>(), to); break;
    case NodeKind::ImportCall: import_call(unit, node->as<ast::Call>(), to); break;
    case NodeKind::OptionalChain:
      optional_chain(
          unit, [&] { evaluate_into(unit, node->as<Unary>()->operand, to); },
          [&] { unit.out.load(to, Literal::undefined()); });
      break;
    case NodeKind::Unary: return unary(unit, node->as<Unary>(), to);
    case NodeKind::Prefix:
    case NodeKind::Postfix: return deliver(update(unit, node->as<Unary>(), to));
    case NodeKind::Await: {
      const Register value = operand(unit, node->as<Unary>()->operand, to);
      unit.out.set_position(node->start);
      await(unit, to, value);
      break;
    }
    case NodeKind::Yield:
    case NodeKind::YieldStar: yield(unit, node->as<Unary>(), to); break;
    case NodeKind::Binary:
      ast::is_short_circuit(node->operation) ? logical(unit, node->as<Binary>(), to)
                                             : binary(unit, node->as<Binary>(), to);
      break;
    case NodeKind::Assign: return deliver(assign(unit, node->as<Binary>(), to));
    case NodeKind::Conditional:
      conditional(unit, node, [&](Node* arm) { evaluate_into(unit, arm, to); });
      break;
    case NodeKind::Sequence: {
      const NodeList expressions = node->as<ast::Sequence>()->expressions;
      for (Node* expression : expressions.first(expressions.size() - 1)) discard(unit, expression);
      return evaluate(unit, expressions.back(), to);
    }
    default: TERCEL_UNREACHABLE();
  }
  return to;
}

void discard(Unit& unit, Node* node) {
  if (!unit.limits.can_descend() || node->is(NodeKind::String) || constant_of(unit, node)) return;
  const Temporaries temporaries(unit.registers);
  if (node->is(NodeKind::Prefix) || node->is(NodeKind::Postfix)) {
    update(unit, node->as<Unary>(), kNoRegister);
  } else if (node->is(NodeKind::Sequence)) {
    for (Node* expression : node->as<ast::Sequence>()->expressions) discard(unit, expression);
  } else if (node->is(NodeKind::Conditional)) {
    conditional(unit, node, [&](Node* arm) { discard(unit, arm); });
  } else if (node->is(NodeKind::Binary) && (node->operation == Token::And || node->operation == Token::Or)) {
    Label done;
    branch(unit, node->as<Binary>()->left, node->operation == Token::Or, done);
    discard(unit, node->as<Binary>()->right);
    unit.out.bind(done);
  } else if (node->is(NodeKind::Unary) && (node->operation == Token::Void || node->operation == Token::Not)) {
    discard(unit, node->as<Unary>()->operand);
  } else {
    operand(unit, node);
  }
}

void optional_chain(Unit& unit, Action links, Action if_skipped) {
  Label skipped;
  Label done;
  {
    const Override end(unit.chain_end, &skipped);
    links();
  }
  unit.out.jump(done);
  unit.out.bind(skipped);
  if_skipped();
  unit.out.bind(done);
}

Register type_of_operand(Unit& unit, Node* node, Register spare) {
  if (!node->is(NodeKind::Identifier) || register_of(unit, node) != kNoRegister)
    return operand(unit, node, spare);
  const Register value = unit.registers.scratch(spare);
  return load_variable_from(unit, find_holder(unit, node->as<Identifier>()), node->as<Identifier>(), value,
                            true);
}

void operate(Unit& unit, const Binary* node, Register to, Register left, Register right) {
  unit.out.set_position(node->position);
  if (is_comparison(node->operation)) {
    materialize(unit, to,
                [&](Label& if_false) { branch_on_comparison(unit, node, left, right, false, if_false); });
  } else if (node->operation == Token::In) {
    init_cache(unit, unit.out.emit<op::HasElement>(to, right, left));
  } else if (node->operation == Token::Instanceof) {
    unit.out.set_position(node->position, span_of(node->right));
    unit.out.emit<op::InstanceOf>(to, left, right);
  } else {
    unit.out.emit(arithmetic_opcode(node->operation), {to, left, right});
  }
}

void conditional(Unit& unit, Node* node, absl::FunctionRef<void(Node*)> arm) {
  const NodeKind kind = node->kind;
  Label done;
  for (; node && node->is(kind); node = node->as<ast::Conditional>()->alternate) {
    const auto* choice = node->as<ast::Conditional>();
    if (Label* target = plain_jump_target(unit, choice->consequent)) {
      branch(unit, choice->test, true, *target);
      continue;
    }
    Label otherwise;
    branch(unit, choice->test, false, otherwise);
    arm(choice->consequent);
    if (choice->alternate) unit.out.jump(done);
    unit.out.bind(otherwise);
  }
  if (node) arm(node);
  unit.out.bind(done);
}

}  // namespace tercel::compile
