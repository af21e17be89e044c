// Operators, calls and member accesses.

#include <algorithm>

#include "engine/syntax/parser.h"

namespace tercel::syntax {
namespace {

bool is_bare_literal(const Node* node) {
  return (node->is(NodeKind::Array) || node->is(NodeKind::Object)) && !node->is_parenthesized;
}

// Whether `??` would meet `&&` or `||` without parentheses.
bool mixes_coalesce(Token operation, const Node* operand) {
  return operand->is(NodeKind::Binary) && !operand->is_parenthesized &&
         is_short_circuit(operand->operation) &&
         (operation == Token::Coalesce) != (operand->operation == Token::Coalesce);
}

}  // namespace

Node* Parser::parse_expression() { return parse_sequence(parse_assignment()); }

Node* Parser::parse_sequence(Node* first) {
  if (!at(Token::Comma)) return first;
  const size_t list = items_.size();
  items_.push_back(first);
  while (eat(Token::Comma)) items_.push_back(parse_assignment());
  auto* sequence = make<Sequence>(NodeKind::Sequence, first->start);
  sequence->expressions = take_list(list);
  return sequence;
}

// An expression in brackets of some kind, where `in` is always an operator.
Node* Parser::parse_enclosed_expression() {
  const Override in(context_->allows_in, true);
  return parse_expression();
}

Node* Parser::parse_assignment() {
  const Override outer_error(cover_error_, {});
  Node* node = parse_assignment_or_pattern();
  report_cover_error();
  return node;
}

// Leaves `cover_error_` set if the result is a literal that is valid only as a pattern. With `is_condition`,
// stops before a `?` and says so, which lets a chain of conditionals be parsed in a loop.
Node* Parser::parse_assignment_or_pattern(bool* is_condition) {
  if (is_too_deep()) return fail_too_deep();
  if (at(Word::Yield) && context_->function.is_generator) return parse_yield();
  if (reparsed_ && (at(Token::LeftParen) || at(Token::Identifier))) {
    if (FunctionSummary* arrow = skip_function(token_.start)) return make_function(arrow);
  }

  const CoverError earlier = std::exchange(cover_error_, {});
  Node* node = parse_binary(1);
  if (!is_bare_literal(node)) report_cover_error();
  switch (token_.type) {
    case Token::Arrow: node = parse_arrow(node); break;
    case Token::Assign:
    case Token::CompoundAssign: node = parse_assignment_rest(node); break;
    case Token::Question:
      report_cover_error();
      if (is_condition) {
        *is_condition = true;
      } else {
        node = parse_conditional(node);
      }
      break;
    default: break;
  }
  if (earlier.message) cover_error_ = earlier;
  return node;
}

Node* Parser::parse_assignment_rest(Node* target) {
  constexpr const char* kInvalid = "Invalid left-hand side in assignment";
  const Token operation = at(Token::Assign) ? Token::Assign : token_.operation;
  if (operation == Token::Assign) {
    cover_error_ = {};
    mark_target(target, kInvalid, true);
  } else {
    mark_simple_target(target, kInvalid, !is_short_circuit(operation));
  }
  Binary* node = make_binary(NodeKind::Assign, operation, target, token_.start);
  advance();
  node->right = parse_assignment();
  return node;
}

Node* Parser::parse_conditional(Node* test) {
  Node* first = nullptr;
  Node** link = &first;
  for (bool is_condition = true; is_condition;) {
    auto* node = make<Conditional>(NodeKind::Conditional, test->start);
    *link = node;
    link = &node->alternate;
    node->test = test;
    advance();
    {
      const Override in(context_->allows_in, true);
      node->consequent = parse_assignment();
    }
    expect(Token::Colon);
    is_condition = false;
    test = parse_assignment_or_pattern(&is_condition);
    report_cover_error();
  }
  *link = test;
  return first;
}

Node* Parser::parse_yield() {
  Unary* node = make_unary(NodeKind::Yield, token_.start, nullptr);
  context_->last_suspension = token_.end;
  advance();
  if (at_statement_end() || at(Token::RightParen) || at(Token::RightBracket) || at(Token::Comma) ||
      at(Token::Colon) || at(Token::In)) {
    return node;
  }
  if (eat(Token::Star)) node->kind = NodeKind::YieldStar;
  node->operand = parse_assignment();
  return node;
}

Node* Parser::parse_private_in(int least_precedence) {
  if (least_precedence > precedence(Token::In) || !context_->allows_in || peek().type != Token::In) {
    return fail_unexpected();
  }
  Node* name = make_reference(NodeKind::PrivateName, token_.name, token_.start);
  advance();
  return name;
}

Node* Parser::parse_binary(int least_precedence) {
  Node* left = at(Token::PrivateName) ? parse_private_in(least_precedence) : parse_unary();
  for (;;) {
    const Token operation = token_.type;
    const int level = precedence(operation);
    if (level < least_precedence || (operation == Token::In && !context_->allows_in)) return left;
    if (operation == Token::StarStar) {
      if (is_too_deep()) return fail_too_deep();
      if ((left->is(NodeKind::Unary) || left->is(NodeKind::Await)) && !left->is_parenthesized) {
        return fail(
            left->start,
            "Unary operator used immediately before exponentiation expression. Parenthesis must be used "
            "to disambiguate operator precedence");
      }
    }
    if (is_short_circuit(operation) && mixes_coalesce(operation, left)) return fail_unexpected();
    Binary* node = make_binary(NodeKind::Binary, operation, left, token_.start);
    advance();
    // The right operand of `??` stops before `&&` and `||`, so that the next round refuses them.
    const int right_level = operation == Token::Coalesce ? precedence(Token::BitOr) : level + 1;
    node->right = parse_binary(operation == Token::StarStar ? level : right_level);
    left = node;
  }
}

bool Parser::is_await_operator() const {
  return context_->function.is_async || context_->function.kind == FunctionKind::Module;
}

void Parser::note_await() {
  context_->last_suspension = token_.end;
  context_->function.is_async = true;
}

Node* Parser::parse_unary() {
  switch (token_.type) {
    case Token::Not:
    case Token::BitNot:
    case Token::Plus:
    case Token::Minus:
    case Token::Typeof:
    case Token::Void:
    case Token::Delete:
    case Token::Increment:
    case Token::Decrement: return parse_prefixed();
    default: break;
  }
  if (at(Word::Await) && is_await_operator()) return parse_prefixed();

  Node* operand = parse_subscripts(parse_primary(), true);
  if ((!at(Token::Increment) && !at(Token::Decrement)) || token_.after_newline) return operand;
  mark_simple_target(operand, "Invalid left-hand side expression in postfix operation", true);
  Unary* node = make_unary(NodeKind::Postfix, operand->start, operand);
  node->operation = token_.type;
  advance();
  return node;
}

Node* Parser::parse_prefixed() {
  if (is_too_deep()) return fail_too_deep();
  Unary* node = make_unary(NodeKind::Unary, token_.start, nullptr);
  node->operation = token_.type;
  if (at(Word::Await)) {
    node->kind = NodeKind::Await;
    note_await();
  }
  advance();
  Node* operand = node->operand = parse_unary();
  if (node->operation == Token::Increment || node->operation == Token::Decrement) {
    node->kind = NodeKind::Prefix;
    mark_simple_target(operand, "Invalid left-hand side expression in prefix operation", true);
  } else if (node->operation == Token::Delete) {
    if (operand->is(NodeKind::OptionalChain)) operand = operand->as<Unary>()->operand;
    note_changed(operand);
    if (operand->is(NodeKind::PrivateMember))
      return fail(operand->start, "Private fields can not be deleted");
    if (operand->is(NodeKind::Identifier) && context_->is_strict) {
      return fail(operand->start, "Delete of an unqualified identifier in strict mode.");
    }
  }
  return node;
}

Node* Parser::parse_subscripts(Node* base, bool allows_calls) {
  bool is_chain = false;
  const auto result = [&] {
    return is_chain ? make_unary(NodeKind::OptionalChain, base->start, base) : base;
  };
  for (;;) {
    switch (token_.type) {
      case Token::Dot:
        advance();
        base = parse_member(base, false);
        break;
      case Token::LeftBracket: base = parse_index(base, false); break;
      case Token::LeftParen:
        if (!allows_calls) return base;
        base = parse_call(base, false);
        break;
      case Token::QuestionDot:
        if (!allows_calls) return fail(token_.start, "Invalid optional chain from new expression");
        is_chain = true;
        advance();
        if (at(Token::LeftParen)) {
          base = parse_call(base, true);
        } else if (at(Token::LeftBracket)) {
          base = parse_index(base, true);
        } else if (!at(Token::TemplatePart) && !at(Token::TemplateEnd)) {
          base = parse_member(base, true);
        }
        break;
      case Token::TemplatePart:
      case Token::TemplateEnd:
        if (is_chain) return fail(token_.start, "Invalid tagged template on optional chain");
        base = parse_template(base);
        break;
      default: return result();
    }
  }
}

// Starts after the dot.
Node* Parser::parse_member(Node* object, bool is_optional) {
  if (!token_.name) return fail_unexpected();
  auto* node = make<Member>(NodeKind::Member, object->start);
  node->object = object;
  node->name = token_.name;
  node->position = token_.start;
  node->is_optional = is_optional;
  if (node->name->word != Word::None) note_property_name();
  if (node->name->word == Word::Length && object->is(NodeKind::Identifier)) {
    object->as<Identifier>()->only_counts = object->as<Identifier>()->name->word == Word::Arguments;
  }
  if (at(Token::PrivateName)) {
    if (object->is(NodeKind::Super)) return fail(token_.start, "Unexpected private field");
    node->kind = NodeKind::PrivateMember;
    node->key = make_reference(NodeKind::PrivateName, token_.name, token_.start);
  }
  advance();
  return node;
}

Node* Parser::parse_index(Node* object, bool is_optional) {
  auto* node = make<Member>(NodeKind::Index, object->start);
  node->object = object;
  node->position = token_.start;
  node->is_optional = is_optional;
  advance();
  node->key = parse_enclosed_expression();
  expect(Token::RightBracket);
  return node;
}

Node* Parser::parse_call(Node* callee, bool is_optional) {
  auto* call = make<Call>(NodeKind::Call, callee->start);
  call->callee = callee;
  call->is_optional = is_optional;
  parse_arguments(call);
  if (callee->is(NodeKind::Identifier) && callee->as<Identifier>()->name->word == Word::Eval &&
      !is_optional) {
    call->may_be_eval = true;
    scopes_.note_eval(*context_->receiver_owner);
    if (!context_->is_strict) context_->sloppy_evals++;
    note_home_object_use();
  }
  return call;
}

void Parser::parse_arguments(Call* call) {
  const Override in(context_->allows_in, true);
  const size_t list = items_.size();
  call->position = token_.start;
  advance();
  while (before(Token::RightParen)) {
    const uint32_t start = token_.start;
    const bool is_spread = eat(Token::Ellipsis);
    Node* argument = parse_assignment();
    items_.push_back(is_spread ? make_unary(NodeKind::Spread, start, argument) : argument);
    if (!eat(Token::Comma)) break;
  }
  if (!eat(Token::RightParen)) {
    at(Token::Illegal) ? fail_unexpected() : fail(previous_end_, "missing ) after argument list");
  }
  complete_call(call, take_list(list));
}

void Parser::complete_call(Call* call, NodeList arguments) {
  if (arguments.size() > kMaxArguments) {
    fail(call->position, "Too many arguments in function call (only 65535 allowed)");
  }
  call->arguments = arguments;
  call->has_spread = std::any_of(arguments.begin(), arguments.end(),
                                 [](const Node* node) { return node->is(NodeKind::Spread); });
}

Node* Parser::parse_new() {
  if (is_too_deep()) return fail_too_deep();
  const uint32_t start = token_.start;
  advance();
  if (eat(Token::Dot)) {
    expect(Word::Target);
    if (context_->receiver_owner->is_top_level())
      return fail(start, "new.target expression is not allowed here");
    return make_reference(NodeKind::NewTarget, names_[Word::NewTarget], start);
  }
  auto* node = make<Call>(NodeKind::New, start);
  Node* base = at(Token::Super)                          ? parse_super(false)
               : at(Token::Import)                       ? parse_import_expression(false)
               : at(Word::Async) && !at_async_function() ? parse_reference()
                                                         : parse_primary();
  node->callee = parse_subscripts(base, false);
  node->position = previous_end_;
  if (at(Token::LeftParen)) parse_arguments(node);
  return node;
}

// Tells the method around this point, if this parse made it, to keep its home object.
void Parser::note_home_object_use() {
  Context* context = context_;
  while (context && context->function.borrows_receiver()) context = context->outer;
  if (context) context->function.uses_home_object = true;
}

Node* Parser::parse_super(bool allows_call) {
  const uint32_t start = token_.start;
  const FunctionSummary& owner = *context_->receiver_owner;
  advance();
  if (at(Token::LeftParen) && allows_call && owner.kind == FunctionKind::DerivedConstructor) {
    auto* call = make<SuperCall>(NodeKind::SuperCall, start);
    call->callee = make_reference(NodeKind::Identifier, names_[Word::Callee], start);
    call->receiver = make_reference(NodeKind::This, names_[Word::This], start);
    call->new_target = make_reference(NodeKind::NewTarget, names_[Word::NewTarget], start);
    parse_arguments(call);
    return call;
  }
  if ((at(Token::Dot) || at(Token::LeftBracket)) && !owner.is_top_level() &&
      owner.kind != FunctionKind::Normal) {
    note_home_object_use();
    return make_reference(NodeKind::Super, names_[Word::This], start);
  }
  return fail(start, "'super' keyword unexpected here");
}

Node* Parser::parse_import_expression(bool allows_call) {
  const uint32_t start = token_.start;
  advance();
  if (eat(Token::Dot)) {
    expect(Word::Meta);
    return module_ ? make(NodeKind::ImportMeta, start)
                   : fail(start, "Cannot use 'import.meta' outside a module");
  }
  if (!at(Token::LeftParen)) {
    return module_ ? fail_unexpected() : fail(start, "Cannot use import statement outside a module");
  }
  if (!allows_call) return fail(start, "Cannot use new with import");
  auto* call = make<Call>(NodeKind::ImportCall, start);
  const Override in(context_->allows_in, true);
  const size_t list = items_.size();
  call->position = token_.start;
  advance();
  if (at(Token::RightParen)) return fail(token_.start, "import() requires a specifier");
  do {
    items_.push_back(parse_assignment());
  } while (eat(Token::Comma) && before(Token::RightParen) && items_.size() - list < 2);
  expect(Token::RightParen);
  call->arguments = take_list(list);
  return call;
}

}  // namespace tercel::syntax
