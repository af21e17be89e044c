// Statements and the directive prologue.

#include "engine/syntax/parser.h"

namespace tercel::syntax {
namespace {

using Form = Declaration::Form;

constexpr const char* kMisplacedDeclaration =
    "Lexical declaration cannot appear in a single-statement context";

}  // namespace

NodeList Parser::parse_directives_and_statements(Token closer) {
  const size_t list = items_.size();
  // A legacy escape in a directive is an error if a later directive makes the code strict.
  CoverError legacy_escape;
  while (at(Token::String)) {
    const Lexeme string = token_;
    Node* statement = parse_expression_statement();
    items_.push_back(statement);
    if (!statement->as<Unary>()->operand->is(NodeKind::String)) break;
    if (string.complaint) legacy_escape = {string.complaint, string.start};
    if (program_.source_.slice(string.start + 1, string.end - 1) != Text(std::string_view("use strict")))
      continue;
    if (!context_->function.has_simple_parameters) {
      fail(string.start, "Illegal 'use strict' directive in function with non-simple parameter list");
    }
    if (legacy_escape.message) fail(legacy_escape.position, legacy_escape.message);
    context_->is_strict = true;
    context_->function.is_strict = true;
  }
  while (before(closer)) items_.push_back(parse_statement(Placement::List));
  return take_list(list);
}

Node* Parser::parse_statement(Placement placement) {
  if (is_too_deep()) return fail_too_deep();
  const uint32_t start = token_.start;
  const bool is_listed = placement == Placement::List || placement == Placement::Case;
  switch (token_.type) {
    case Token::Identifier: return parse_word_statement(placement);
    case Token::LeftBrace: return parse_block();
    case Token::Semicolon: advance(); return make(NodeKind::Empty, start);
    case Token::Var: return parse_declaration_statement(Form::Var, placement);
    case Token::Const:
      return is_listed ? parse_declaration_statement(Form::Const, placement) : fail_unexpected();
    case Token::Class: return is_listed ? parse_class_declaration(false) : fail_unexpected();
    case Token::If: return parse_if();
    case Token::While: return parse_while();
    case Token::Do: return parse_do_while();
    case Token::For: return parse_for();
    case Token::Break:
    case Token::Continue: return parse_jump();
    case Token::Return: return parse_return();
    case Token::Throw: return parse_throw();
    case Token::Switch: return parse_switch();
    case Token::Try: return parse_try();
    case Token::With: return parse_with();
    case Token::Debugger:
      advance();
      expect_semicolon();
      return make(NodeKind::Debugger, start);
    case Token::Function:
      if (is_listed) return parse_function_declaration(false);
      if (context_->is_strict) {
        return fail(start,
                    "In strict mode code, functions can only be declared at top level or inside a block.");
      }
      if (placement == Placement::Nested) {
        return fail(
            start,
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as "
            "the body of an if statement.");
      }
      if (peek().type == Token::Star) {
        return fail(start, "Generators can only be declared at the top level or inside a block.");
      }
      return parse_function_declaration(false);
    default: return parse_expression_statement();
  }
}

// A statement that starts with an identifier, which may be a label or a contextual keyword.
Node* Parser::parse_word_statement(Placement placement) {
  const bool is_listed = placement == Placement::List || placement == Placement::Case;
  if (token_.word != Word::None) {
    if (at_async_function()) {
      if (is_listed) return parse_function_declaration(false);
      return fail(token_.start, "Async functions can only be declared at the top level or inside a block.");
    }
    if (const std::optional<Form> form = declaration_ahead(false)) {
      if (is_listed) return parse_declaration_statement(*form, placement);
      // Here `let` at the end of a line is a variable, unless a bracket follows.
      const Lexeme next = peek();
      if (!next.after_newline || next.type == Token::LeftBracket)
        return fail(token_.start, kMisplacedDeclaration);
    }
  }
  // Most names are followed at once by a character that rules out a label, which saves scanning ahead.
  const Text source = program_.source_;
  const char16_t following = token_.end < source.length() ? source[token_.end] : u';';
  const bool may_be_label = following != '.' && following != '(' && following != '=' && following != '[';
  return may_be_label && peek().type == Token::Colon ? parse_labeled(placement)
                                                     : parse_expression_statement();
}

// The kind of declaration that a contextual keyword starts here, if any.
std::optional<Form> Parser::declaration_ahead(bool in_for_head) const {
  const auto is_name_on_line = [](const Lexeme& token) {
    return token.type == Token::Identifier && !token.after_newline;
  };
  if (at(Word::Let)) {
    const Token next = peek().type;
    if (next == Token::Identifier || next == Token::LeftBracket || next == Token::LeftBrace ||
        next == Token::EscapedKeyword) {
      return Form::Let;
    }
  } else if (at(Word::Using)) {
    const Lexeme next = peek();
    const bool starts_for_of = in_for_head && next.word == Word::Of && peek(next).type != Token::Assign;
    if (is_name_on_line(next) && !starts_for_of) return Form::Using;
  } else if (at(Word::Await) && is_await_operator()) {
    const Lexeme next = peek();
    if (next.word == Word::Using && !next.after_newline && is_name_on_line(peek(next)))
      return Form::AwaitUsing;
  }
  return std::nullopt;
}

Node* Parser::parse_declaration_statement(Form form, Placement placement) {
  if (form == Form::Using || form == Form::AwaitUsing) {
    const ScopeKind scope = scopes_.current()->kind;
    if (placement == Placement::Case || scope == ScopeKind::Script || scope == ScopeKind::Eval) {
      return fail(token_.start,
                  "Using declarations are not allowed at the top level of a script or a case clause");
    }
  }
  Node* declaration = parse_declaration(form, false);
  expect_semicolon();
  return declaration;
}

Node* Parser::parse_expression_statement() {
  const uint32_t start = token_.start;
  Node* statement = make_unary(NodeKind::ExpressionStatement, start, parse_expression());
  expect_semicolon();
  return statement;
}

Node* Parser::parse_labeled(Placement placement) {
  Unary* node = make_unary(NodeKind::Labeled, token_.start, nullptr);
  Name* label = parse_identifier()->name;
  for (const JumpTarget* target = context_->targets; target; target = target->outer) {
    if (target->label == label) return fail(node->start, "Label '%' has already been declared", label->text);
  }
  advance();
  JumpTarget target{context_->targets, node, label, token_.start};
  const Override targets(context_->targets, &target);
  node->operand = parse_statement(placement == Placement::Nested ? placement : Placement::LabeledInList);
  return node;
}

Node* Parser::parse_block() {
  auto* block = make<Block>(NodeKind::Block, token_.start);
  block->scope = scopes_.open(ScopeKind::Block, token_.start);
  const size_t list = items_.size();
  expect(Token::LeftBrace);
  while (before(Token::RightBrace)) items_.push_back(parse_statement(Placement::List));
  expect(Token::RightBrace);
  block->statements = take_list(list);
  scopes_.close();
  return block;
}

Node* Parser::parse_condition() {
  expect(Token::LeftParen);
  Node* condition = parse_expression();
  expect(Token::RightParen);
  return condition;
}

Node* Parser::parse_if() {
  Node* first = nullptr;
  Node** link = &first;
  do {
    auto* node = make<Conditional>(NodeKind::If, token_.start);
    *link = node;
    link = &node->alternate;
    advance();
    node->test = parse_condition();
    node->consequent = parse_if_branch();
    if (!eat(Token::Else)) return first;
  } while (at(Token::If));
  *link = parse_if_branch();
  return first;
}

// Annex B lets a branch be a function declaration, as if it were in a block.
Node* Parser::parse_if_branch() {
  if (!at(Token::Function)) return parse_statement(Placement::Nested);
  auto* block = make<Block>(NodeKind::Block, token_.start);
  block->scope = scopes_.open(ScopeKind::Block, token_.start);
  block->statements = single(parse_statement(Placement::LabeledInList));
  scopes_.close();
  return block;
}

Node* Parser::parse_loop_body(Node* loop) {
  uint32_t start = loop->start;
  for (JumpTarget* label = context_->targets; label && label->label && label->labeled_start == start;
       label = label->outer) {
    label->loop = loop;
    start = label->statement->start;
  }
  JumpTarget target{.outer = context_->targets, .statement = loop, .loop = loop};
  const Override targets(context_->targets, &target);
  const Override depth(context_->loop_depth, context_->loop_depth + 1);
  return parse_statement(Placement::Nested);
}

Node* Parser::parse_while() {
  auto* loop = make<Loop>(NodeKind::While, token_.start);
  advance();
  loop->test = parse_condition();
  loop->body = parse_loop_body(loop);
  return loop;
}

Node* Parser::parse_do_while() {
  auto* loop = make<Loop>(NodeKind::DoWhile, token_.start);
  advance();
  loop->body = parse_loop_body(loop);
  expect(Token::While);
  loop->test = parse_condition();
  eat(Token::Semicolon);
  return loop;
}

Node* Parser::parse_for() {
  const uint32_t start = token_.start;
  advance();
  const bool is_await = at(Word::Await) && is_await_operator();
  if (is_await) {
    note_await();
    advance();
  }
  expect(Token::LeftParen);

  const std::optional<Form> form = at(Token::Var)     ? Form::Var
                                   : at(Token::Const) ? Form::Const
                                                      : declaration_ahead(true);
  Scope* scope = form && form != Form::Var ? scopes_.open(ScopeKind::Block, start) : nullptr;
  Node* head = nullptr;
  if (form) {
    const Override in(context_->allows_in, false);
    head = parse_declaration(*form, true);
  } else if (!at(Token::Semicolon)) {
    const Override in(context_->allows_in, false);
    const Override outer_error(cover_error_, {});
    const Lexeme first = token_;
    head = parse_assignment_or_pattern();
    if (at(Word::Of) && first.word == Word::Let) {
      fail(first.start, "The left-hand side of a for-of loop may not be 'let'.");
    } else if (at(Word::Of) && first.word == Word::Async && previous_end_ == first.end && !is_await) {
      fail(first.start, "The left-hand side of a for-of loop may not be 'async'.");
    } else if (at(Word::Of) || at(Token::In)) {
      mark_target(head, "Invalid left-hand side in for-loop", true);
    } else {
      report_cover_error();
      head = parse_sequence(head);
      if (!at(Token::Semicolon)) fail_unexpected();
    }
  }
  if (is_await && !at(Word::Of)) fail_unexpected();
  if (head && (at(Word::Of) || at(Token::In))) return parse_for_each(start, head, scope, is_await);

  auto* loop = make<Loop>(NodeKind::For, start);
  loop->scope = scope;
  loop->initializer = head;
  expect(Token::Semicolon);
  if (!at(Token::Semicolon)) loop->test = parse_expression();
  expect(Token::Semicolon);
  if (!at(Token::RightParen)) loop->update = parse_expression();
  expect(Token::RightParen);
  loop->body = parse_loop_body(loop);
  if (scope) scopes_.close();
  return loop;
}

// Starts at `in` or `of`.
Node* Parser::parse_for_each(uint32_t start, Node* target, Scope* scope, bool is_await) {
  const bool is_in = at(Token::In);
  auto* loop = make<ForEach>(is_in ? NodeKind::ForIn : NodeKind::ForOf, start);
  loop->scope = scope;
  loop->target = target;
  loop->is_await = is_await;
  const auto* declaration = target->is(NodeKind::Declaration) ? target->as<Declaration>() : nullptr;
  if (declaration) {
    const Text name = std::string_view(is_in ? "for-in" : "for-of");
    const auto* declarator = declaration->declarators[0]->as<Binary>();
    const bool allows_value = is_in && !context_->is_strict && declaration->form == Form::Var &&
                              declarator->left->is(NodeKind::Identifier);
    if (declaration->declarators.size() > 1) {
      fail(declarator->start, "Invalid left-hand side in % loop: Must have a single binding.", name);
    } else if (declarator->right && !allows_value) {
      fail(declarator->start, "% loop variable declaration may not have an initializer.", name);
    } else if (is_in && (declaration->form == Form::Using || declaration->form == Form::AwaitUsing)) {
      fail(declaration->start, "Invalid 'using' in for-in loop");
    }
  }
  advance();
  loop->subject = is_in ? parse_expression() : parse_assignment();
  if (declaration) declare_declarator(declaration, declaration->declarators[0]->as<Binary>(), true);
  expect(Token::RightParen);
  loop->body = parse_loop_body(loop);
  if (scope) scopes_.close();
  return loop;
}

Node* Parser::parse_jump() {
  const bool is_break = at(Token::Break);
  auto* jump = make<Jump>(is_break ? NodeKind::Break : NodeKind::Continue, token_.start);
  advance();
  const Identifier* label = at_statement_end() ? nullptr : parse_identifier();
  const JumpTarget* target = context_->targets;
  if (label) {
    while (target && target->label != label->name) target = target->outer;
    if (!target) return fail(label->start, "Undefined label '%'", label->name->text);
    if (!is_break && !target->loop) {
      return fail(label->start, "Illegal continue statement: '%' does not denote an iteration statement",
                  label->name->text);
    }
  } else {
    while (target && (target->label || (!is_break && !target->loop))) target = target->outer;
    if (!target) {
      return fail(jump->start, is_break ? "Illegal break statement"
                                        : "Illegal continue statement: no surrounding iteration statement");
    }
  }
  jump->target = is_break ? target->statement : target->loop;
  expect_semicolon();
  return jump;
}

Node* Parser::parse_return() {
  Unary* node = make_unary(NodeKind::Return, token_.start, nullptr);
  if (context_->function.is_top_level() || context_->function.kind == FunctionKind::StaticBlock) {
    return fail(token_.start, "Illegal return statement");
  }
  advance();
  if (!at_statement_end()) node->operand = parse_expression();
  expect_semicolon();
  return node;
}

Node* Parser::parse_throw() {
  const uint32_t start = token_.start;
  advance();
  if (token_.after_newline) return fail(start, "Illegal newline after throw");
  Node* node = make_unary(NodeKind::Throw, start, parse_expression());
  expect_semicolon();
  return node;
}

Node* Parser::parse_switch() {
  auto* node = make<Switch>(NodeKind::Switch, token_.start);
  advance();
  node->subject = parse_condition();
  node->scope = scopes_.open(ScopeKind::Switch, token_.start);
  JumpTarget target{context_->targets, node};
  const Override targets(context_->targets, &target);
  const size_t cases = items_.size();
  bool has_default = false;
  expect(Token::LeftBrace);
  while (before(Token::RightBrace)) {
    auto* clause = make<Case>(NodeKind::Empty, token_.start);
    if (eat(Token::Default)) {
      if (has_default) fail(clause->start, "More than one default clause in switch statement");
      has_default = true;
    } else {
      expect(Token::Case);
      clause->test = parse_expression();
    }
    expect(Token::Colon);
    const size_t list = items_.size();
    while (before(Token::RightBrace) && !at(Token::Case) && !at(Token::Default)) {
      items_.push_back(parse_statement(Placement::Case));
    }
    clause->statements = take_list(list);
    items_.push_back(clause);
  }
  expect(Token::RightBrace);
  node->cases = take_list(cases);
  scopes_.close();
  return node;
}

Node* Parser::parse_try() {
  auto* node = make<Try>(NodeKind::Try, token_.start);
  advance();
  node->block = parse_block();
  if (!at(Token::Catch) && !at(Token::Finally))
    return fail(token_.start, "Missing catch or finally after try");
  if (eat(Token::Catch)) {
    node->catch_scope = scopes_.open(ScopeKind::Catch, token_.start);
    if (eat(Token::LeftParen)) {
      node->parameter = parse_binding_target();
      const bool is_simple = node->parameter->is(NodeKind::Identifier);
      declare_target(node->parameter, is_simple ? BindingKind::SimpleCatch : BindingKind::Let,
                     NameUse::Declare, is_simple ? 0 : previous_end_);
      expect(Token::RightParen);
    }
    node->handler = parse_block();
    scopes_.close();
  }
  if (eat(Token::Finally)) node->finalizer = parse_block();
  return node;
}

Node* Parser::parse_with() {
  if (context_->is_strict) return fail(token_.start, "Strict mode code may not include a with statement");
  auto* node = make<With>(NodeKind::With, token_.start);
  advance();
  node->object = parse_condition();
  node->scope = scopes_.open(ScopeKind::With, node->start);
  scopes_.make_dynamic();
  node->body = parse_statement(Placement::Nested);
  scopes_.close();
  return node;
}

}  // namespace tercel::syntax
