// Expressions in general, and operators.

#include <algorithm>
#include <cmath>

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/operations.h"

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
             node->as<Identifier>()->access != ast::Access::Read;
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

Span FunctionCompiler::span_of(const Node* node) const {
  const uint32_t end = end_of(node);
  if (end == 0) return {};
  bool is_whole = end - node->start <= kMaxCulpritLength;
  for (const Node* link = previous_link(node); link && is_whole; link = previous_link(link)) {
    is_whole = !link->is_parenthesized;
  }
  return {is_whole || !is_member(node) ? node->start : node->as<Member>()->position, end};
}

void FunctionCompiler::throw_error(Failure failure, String* name) {
  out_.emit<op::ThrowError>() = {out_.keep(name), failure};
}

Register FunctionCompiler::constant_register(Value value) {
  const Register result = allocate();
  out_.load(result, value);
  return result;
}

std::optional<Value> FunctionCompiler::constant_of(const Node* node) {
  switch (node->kind) {
    case NodeKind::Null: return Value::null();
    case NodeKind::True: return Value::boolean(true);
    case NodeKind::False: return Value::boolean(false);
    case NodeKind::Hole: return Value::hole();
    case NodeKind::Number: return Value::number(node->as<ast::Number>()->value);
    case NodeKind::String: return Value(atom(node->as<ast::String>()->value));
    case NodeKind::Identifier: {
      // These globals can be neither changed nor hidden by a later script.
      const auto* name = node->as<Identifier>();
      if (name->variable || !is_static(name)) return std::nullopt;
      const StringView text = view_of(name->name->text);
      if (text == "undefined") return Value();
      if (text == "NaN") return Value::nan();
      if (text == "Infinity") return Value::number(INFINITY);
      return std::nullopt;
    }
    case NodeKind::Unary: {
      const Node* operand = node->as<Unary>()->operand;
      if (!operand->is(NodeKind::Number)) return std::nullopt;
      const double number = operand->as<ast::Number>()->value;
      switch (node->operation) {
        case Token::Minus: return Value::number(-number);
        case Token::Plus: return Value::number(number);
        case Token::BitNot: return Value::int32(~wrap_to_int32(number));
        case Token::Not: return Value::boolean(number == 0);
        case Token::Void: return Value();
        default: return std::nullopt;
      }
    }
    default: return std::nullopt;
  }
}

Register FunctionCompiler::operand(Node* node, Register spare) {
  if (const Register own = register_of(node); own != kNoRegister && !needs_check(node->as<Identifier>())) {
    return own;
  }
  return evaluate(node, scratch(spare));
}

Register FunctionCompiler::lasting_operand(Node* node) {
  const Register spare = allocate();
  const Register value = evaluate(node, spare);
  const Variable* variable = variable_in(value);
  if (variable && !variable->is_reassigned && variable->kind != BindingKind::Var) return value;
  out_.move(spare, value);
  return spare;
}

Register FunctionCompiler::protect(Register value, const Node* later) {
  const Variable* variable = variable_in(value);
  int budget = kAssignmentSearchBudget;
  if (!variable || !variable->is_reassigned || is_temporary(value) || !may_assign(later, variable, budget)) {
    return value;
  }
  const Register copy = allocate();
  out_.move(copy, value);
  return copy;
}

Register FunctionCompiler::evaluate(Node* node, Register to) {
  if (node == finished_link_) return finished_link_value_;
  if (!can_descend()) return to;
  if (const std::optional<Value> constant = constant_of(node)) {
    out_.load(to, *constant);
    return to;
  }
  const Temporaries temporaries(*this);
  // Gives `to` a result that may be in a temporary that is about to be freed.
  const auto deliver = [&](Register value) {
    if (!is_temporary(value)) return value;
    out_.move(to, value);
    return to;
  };
  switch (node->kind) {
    case NodeKind::BigInt: bigint_literal(node->as<ast::String>(), to); break;
    case NodeKind::RegExp: regexp_literal(node->as<ast::RegExp>(), to); break;
    case NodeKind::Template: template_literal(node->as<ast::Template>(), to); break;
    case NodeKind::TemplateObject: template_object(node->as<ast::Template>(), to); break;
    case NodeKind::Identifier:
      return load_variable_from(find_holder(node->as<Identifier>()), node->as<Identifier>(), to);
    case NodeKind::This:
    case NodeKind::Super:
    case NodeKind::NewTarget:
    case NodeKind::PrivateName: return load_variable(node->as<Identifier>(), to);
    case NodeKind::ImportMeta: out_.emit<op::ImportMeta>(to).script = script_; break;
    case NodeKind::Array: array_literal(node->as<ast::Array>()->elements, to); break;
    case NodeKind::Object: object_literal(node->as<ast::Object>(), to); break;
    case NodeKind::Function: closure(to, *node->as<ast::Function>()->summary, nullptr); break;
    case NodeKind::Class: class_literal(node->as<ast::Class>(), to, nullptr); break;
    case NodeKind::Member:
    case NodeKind::Index:
    case NodeKind::PrivateMember:
    case NodeKind::Call: return chain(node, to);
    case NodeKind::New: construct(node->as<ast::Call>(), to); break;
    case NodeKind::SuperCall: super_call(node->as<ast::SuperCall>(), to); break;
    case NodeKind::ImportCall: import_call(node->as<ast::Call>(), to); break;
    case NodeKind::OptionalChain:
      optional_chain([&] { evaluate_into(node->as<Unary>()->operand, to); }, [&] { out_.load(to, Value()); });
      break;
    case NodeKind::Unary: return unary(node->as<Unary>(), to);
    case NodeKind::Prefix:
    case NodeKind::Postfix: return deliver(update(node->as<Unary>(), to));
    case NodeKind::Await: {
      const Register value = operand(node->as<Unary>()->operand, to);
      out_.set_position(node->start);
      await(to, value);
      break;
    }
    case NodeKind::Yield:
    case NodeKind::YieldStar: yield(node->as<Unary>(), to); break;
    case NodeKind::Binary:
      ast::is_short_circuit(node->operation) ? logical(node->as<Binary>(), to)
                                             : binary(node->as<Binary>(), to);
      break;
    case NodeKind::Assign: return deliver(assign(node->as<Binary>(), to));
    case NodeKind::Conditional: conditional(node, [&](Node* arm) { evaluate_into(arm, to); }); break;
    case NodeKind::Sequence: {
      const NodeList expressions = node->as<ast::Sequence>()->expressions;
      for (Node* expression : expressions.first(expressions.size() - 1)) discard(expression);
      return evaluate(expressions.back(), to);
    }
    default: TERCEL_UNREACHABLE();
  }
  return to;
}

void FunctionCompiler::discard(Node* node) {
  if (!can_descend() || node->is(NodeKind::String) || constant_of(node)) return;
  const Temporaries temporaries(*this);
  if (node->is(NodeKind::Prefix) || node->is(NodeKind::Postfix)) {
    update(node->as<Unary>(), kNoRegister);
  } else if (node->is(NodeKind::Sequence)) {
    for (Node* expression : node->as<ast::Sequence>()->expressions) discard(expression);
  } else if (node->is(NodeKind::Conditional)) {
    conditional(node, [&](Node* arm) { discard(arm); });
  } else if (node->is(NodeKind::Binary) && (node->operation == Token::And || node->operation == Token::Or)) {
    Label done;
    branch(node->as<Binary>()->left, node->operation == Token::Or, done);
    discard(node->as<Binary>()->right);
    out_.bind(done);
  } else if (node->is(NodeKind::Unary) && (node->operation == Token::Void || node->operation == Token::Not)) {
    discard(node->as<Unary>()->operand);
  } else {
    operand(node);
  }
}

// A call or an access, which may be the last of very many.
Register FunctionCompiler::chain(Node* node, Register to) {
  size_t length = 0;
  for (const Node* link = node; link && link != finished_link_ && length <= 2 * kLinksPerPiece;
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
    const Register value = allocate();
    for (size_t i = pieces.size(); i-- > 0;) {
      evaluate_into(pieces[i], value);
      finished_link_ = pieces[i];
      finished_link_value_ = value;
    }
  }
  if (node->is(NodeKind::Call)) {
    call(node->as<ast::Call>(), to);
  } else if (!read_arguments(node, to)) {
    load(reference(node, nullptr, to), to);
  }
  return to;
}

void FunctionCompiler::optional_chain(Action chain, Action if_skipped) {
  Label skipped;
  Label done;
  {
    const Override end(chain_end_, &skipped);
    chain();
  }
  out_.jump(done);
  out_.bind(skipped);
  if_skipped();
  out_.bind(done);
}

Register FunctionCompiler::type_of_operand(Node* node, Register spare) {
  if (!node->is(NodeKind::Identifier) || register_of(node) != kNoRegister) return operand(node, spare);
  const Register value = scratch(spare);
  return load_variable_from(find_holder(node->as<Identifier>()), node->as<Identifier>(), value, true);
}

Register FunctionCompiler::unary(Unary* node, Register to) {
  switch (node->operation) {
    case Token::Not: materialize(to, [&](Label& if_false) { branch(node, false, if_false); }); break;
    case Token::Typeof: out_.emit<op::TypeOf>(to, type_of_operand(node->operand, to)); break;
    case Token::Delete: delete_reference(node->operand, to); break;
    case Token::Void:
      discard(node->operand);
      out_.load(to, Value());
      break;
    default: {
      const Register value = operand(node->operand, to);
      const Opcode opcode = node->operation == Token::Minus  ? Opcode::kNegate
                            : node->operation == Token::Plus ? Opcode::kToNumber
                                                             : Opcode::kBitNot;
      out_.set_position(node->start);
      out_.emit(opcode, {to, value});
    }
  }
  return to;
}

void FunctionCompiler::delete_reference(Node* node, Register to) {
  if (node->is(NodeKind::Identifier)) return delete_variable(node->as<Identifier>(), to);
  if (node->is(NodeKind::OptionalChain)) {
    return optional_chain([&] { delete_reference(node->as<Unary>()->operand, to); },
                          [&] { out_.load(to, Value::boolean(true)); });
  }
  if (!is_member(node)) {
    discard(node);
    return out_.load(to, Value::boolean(true));
  }
  const Reference place = reference(node);
  out_.set_position(node->as<Member>()->position);
  if (place.kind == Reference::Kind::kSuper) return throw_error(Failure::kDeleteSuper);
  const Register key = place.name ? constant_register(place.name) : place.key;
  out_.emit<op::DeleteElement>(to, place.object, key).count = is_strict_;
}

void FunctionCompiler::operate(const Binary* node, Register to, Register left, Register right) {
  out_.set_position(node->position);
  if (is_comparison(node->operation)) {
    materialize(to, [&](Label& if_false) { branch_on_comparison(node, left, right, false, if_false); });
  } else if (node->operation == Token::In) {
    init_cache(out_.emit<op::HasElement>(to, right, left));
  } else if (node->operation == Token::Instanceof) {
    out_.set_position(node->position, span_of(node->right));
    out_.emit<op::InstanceOf>(to, left, right);
  } else {
    out_.emit(arithmetic_opcode(node->operation), {to, left, right});
  }
}

void FunctionCompiler::binary(Binary* node, Register to) {
  if (node->left->is(NodeKind::PrivateName)) return has_private(node, to);
  // The operators down the left side, outermost first. One comparison is left to branch(), which knows more.
  std::vector<Binary*> outer;
  const auto continues = [](const Node* left) {
    return left->is(NodeKind::Binary) && !ast::is_short_circuit(left->operation) &&
           !left->as<Binary>()->left->is(NodeKind::PrivateName) &&
           (!is_comparison(left->operation) || left->as<Binary>()->left->is(NodeKind::Binary));
  };
  for (; continues(node->left); node = node->left->as<Binary>()) outer.push_back(node);
  if (outer.empty() && is_comparison(node->operation)) {
    return materialize(to, [&](Label& if_false) { branch(node, false, if_false); });
  }

  const Register partial = outer.empty() ? to : scratch(to);
  Register left = protect(operand(node->left, partial), node->right);
  for (;;) {
    const Temporaries temporaries(*this);
    const Register right = operand(node->right, left == partial ? kNoRegister : partial);
    operate(node, outer.empty() ? to : partial, left, right);
    if (outer.empty()) return;
    node = outer.back();
    outer.pop_back();
    left = partial;
  }
}

void FunctionCompiler::logical(Binary* node, Register to) {
  const Token operation = node->operation;
  std::vector<Node*> later;
  Node* first = node;
  for (; first->is(NodeKind::Binary) && first->operation == operation; first = first->as<Binary>()->left) {
    later.push_back(first->as<Binary>()->right);
  }
  // In `a = a || b`, the first write changes nothing.
  const Register result = later.size() == 1 && register_of(first) == to ? to : scratch(to);
  Label done;
  evaluate_into(first, result);
  for (size_t i = later.size(); i-- > 0;) {
    branch_if_short_circuit(operation, result, done);
    evaluate_into(later[i], result);
  }
  out_.bind(done);
  out_.move(to, result);
}

// A chain of `?:` or of `else if`.
void FunctionCompiler::conditional(Node* node, absl::FunctionRef<void(Node*)> arm) {
  const NodeKind kind = node->kind;
  Label done;
  for (; node && node->is(kind); node = node->as<ast::Conditional>()->alternate) {
    const auto* choice = node->as<ast::Conditional>();
    if (Label* target = plain_jump_target(choice->consequent)) {
      branch(choice->test, true, *target);
      continue;
    }
    Label otherwise;
    branch(choice->test, false, otherwise);
    arm(choice->consequent);
    if (choice->alternate) out_.jump(done);
    out_.bind(otherwise);
  }
  if (node) arm(node);
  out_.bind(done);
}

}  // namespace tercel::compile
