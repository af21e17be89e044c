// Functions of every kind. An inner function is checked and dropped in the first parse, and skipped in a
// reparse.

#include "engine/syntax/parser.h"

namespace tercel::syntax {

FunctionSummary* Parser::make_summary(FunctionKind kind, uint32_t start, uint32_t head) {
  auto* function = program_.arena_.make<FunctionSummary>();
  function->kind = kind;
  function->start = start;
  function->head = head;
  function->created_at = start;
  function->is_strict = context_->is_strict;
  return function;
}

// In a reparse, moves past the inner function with this head and returns it. Otherwise returns null.
FunctionSummary* Parser::skip_function(uint32_t head) {
  FunctionSummary* function = reparsed_ ? reparsed_->find_function(head) : nullptr;
  if (function) seek(function->body_end);
  return function;
}

Node* Parser::make_function(FunctionSummary* function) {
  auto* node = make<Function>(NodeKind::Function, function->start);
  node->summary = function;
  return node;
}

bool Parser::at_async_function() const {
  if (!at(Word::Async)) return false;
  const Lexeme next = peek();
  return next.type == Token::Function && !next.after_newline;
}

// Parses from `function` or `async`. If `declared_name` is given, it receives the name, if there is one.
FunctionSummary* Parser::parse_function(bool is_expression, Identifier** declared_name) {
  const uint32_t start = token_.start;
  const bool is_async = eat(Word::Async);
  expect(Token::Function);
  const bool is_generator = eat(Token::Star);

  Identifier* name = nullptr;
  if (is_expression && at(Token::Identifier)) {
    // The name of an expression is inside the function, so the function's own kind decides what is reserved.
    name = make_identifier(NodeKind::Identifier, token_.name, token_.start);
    const Word word = name->name->word;
    if ((word == Word::Yield && is_generator) || (word == Word::Await && (is_async || module_)))
      fail_unexpected();
    advance();
  } else if (!at(Token::LeftParen)) {
    name = parse_identifier();
  }
  if (declared_name) *declared_name = name;
  if (FunctionSummary* known = skip_function(token_.start)) return known;

  FunctionSummary* function = make_summary(FunctionKind::Normal, start, token_.start);
  function->is_async = is_async;
  function->is_generator = is_generator;
  function->name = name ? name->name : nullptr;
  function->binds_own_name = is_expression && name;
  check_function(*function);
  if (name) check_binding_name(name->name, name->start, function->is_strict);
  return function;
}

Node* Parser::parse_function_expression() { return make_function(parse_function(true, nullptr)); }

Node* Parser::parse_function_declaration(bool is_default_export) {
  auto* node = make<FunctionDeclaration>(NodeKind::FunctionDeclaration, token_.start);
  const bool is_exported = std::exchange(is_exporting_, false);
  Identifier* name = nullptr;
  FunctionSummary* function = node->summary = parse_function(false, &name);
  if (!name) {
    if (!is_default_export) return fail(node->start, "Function statements require a function name");
    name = make_identifier(NodeKind::Identifier, names_[Word::DefaultExport], node->start);
  }

  const Scope* scope = scopes_.current();
  BindingKind kind = BindingKind::Function;
  if (scope->kind == ScopeKind::Block || scope->kind == ScopeKind::Switch ||
      scope->kind == ScopeKind::Module) {
    const bool is_plain = !context_->is_strict && !function->is_async && !function->is_generator;
    kind = is_plain ? BindingKind::SloppyBlockFunction : BindingKind::LexicalFunction;
  }
  const Override exporting(is_exporting_, is_exported);
  declare_name(name, kind, NameUse::Declare, 0);
  if (failed_) return node;
  if (is_default_export) add_local_export(names_[Word::Default], name->name, node->start);
  if (!reparsed_) function->created_at = scope->start;
  node->variable = name->variable;
  scopes_.hoist(node);
  return node;
}

// Starts at the parameters. `kind` is that of a member that is not an accessor.
Node* Parser::parse_method(const MemberHead& head, FunctionKind kind) {
  if (FunctionSummary* known = skip_function(token_.start)) return make_function(known);
  if (head.property->form == Property::Form::Getter) kind = FunctionKind::Getter;
  if (head.property->form == Property::Form::Setter) kind = FunctionKind::Setter;
  FunctionSummary* function = make_summary(kind, head.start, token_.start);
  function->is_async = head.is_async;
  function->is_generator = head.is_generator;
  function->is_static = head.property->is_static;
  check_function(*function);
  return make_function(function);
}

// Parses an inner function from its head for its errors and its summary, and frees its tree.
void Parser::check_function(FunctionSummary& function) {
  // A reparse gets here only after it has run out of stack.
  if (reparsed_) return;
  const Arena::Checkpoint checkpoint = arena_.checkpoint();
  const ScopeBuilder::Mark mark = scopes_.mark();
  const Context context(*this, function);
  FunctionBody body;
  body.scope = scopes_.open_function(function, mark);
  parse_function_proper(body);
  scopes_.close_function(function, body);
  scopes_.leave_function(function, mark);
  arena_.rewind(checkpoint);
}

// Parses the current function from its head to its end.
void Parser::parse_function_proper(FunctionBody& body) {
  const FunctionSummary& function = context_->function;
  if (function.kind == FunctionKind::Arrow) {
    if (function.is_async) advance();
    body.parameters = at(Token::LeftParen) ? parse_parameters() : single(parse_identifier());
  } else if (function.kind != FunctionKind::StaticBlock) {
    body.parameters = parse_parameters();
  }
  if (context_->last_suspension != 0) fail_suspension_in_parameters();
  declare_parameters(body);
  parse_body(body);
}

void Parser::fail_suspension_in_parameters() {
  const uint32_t start = context_->last_suspension - spelling(Word::Await).length();
  fail(start, program_.source_[start] == 'y'
                  ? "Yield expression not allowed in formal parameter"
                  : "Illegal await-expression in formal parameters of an async function");
}

NodeList Parser::parse_parameters() {
  const uint32_t required_end = std::exchange(required_parameters_end_, 0);
  const size_t list = items_.size();
  expect(Token::LeftParen);
  while (before(Token::RightParen)) {
    const uint32_t start = token_.start;
    const bool is_rest = eat(Token::Ellipsis);
    Node* parameter = parse_binding_target();
    if (at(Token::Assign)) {
      Binary* with_default = make_binary(NodeKind::Assign, Token::Assign, parameter, token_.start);
      advance();
      with_default->right = parse_assignment();
      parameter = with_default;
    }
    items_.push_back(is_rest ? make_unary(NodeKind::Spread, start, parameter) : parameter);
    if (is_rest && at(Token::Comma)) fail(start, "Rest parameter must be last formal parameter");
    if (!eat(Token::Comma)) break;
  }
  if (required_end != 0 && at(Token::RightParen) && token_.start != required_end) {
    fail(token_.start,
         token_.start < required_end ? "Arg string terminates parameters early" : "Unexpected end of input");
  }
  if (!eat(Token::RightParen)) fail(token_.start, "missing ) after formal parameters");
  return take_list(list);
}

// Declares the parameters that have just ended, and counts them.
void Parser::declare_parameters(FunctionBody& body) {
  FunctionSummary& function = context_->function;
  const NodeList parameters = body.parameters;
  if (parameters.size() > kMaxArguments) {
    fail(function.head, "Too many parameters in function definition (only 65535 allowed)");
  }
  context_->has_parameter_expressions = false;
  function.length = function.parameter_count = 0;
  for (size_t i = 0; i < parameters.size(); i++) {
    Node* target = parameters[i];
    const bool is_last = i + 1 == parameters.size();
    if (!target->is(NodeKind::Identifier)) function.has_simple_parameters = false;
    if (target->is(NodeKind::Spread)) {
      target = target->as<Unary>()->operand;
      if (!is_last) fail(target->start, "Rest parameter must be last formal parameter");
      if (target->is(NodeKind::Assign))
        fail(target->start, "Rest parameter may not have a default initializer");
    } else {
      if (function.length == i && !target->is(NodeKind::Assign)) function.length++;
      function.parameter_count++;
    }
    declare_target(target, BindingKind::Parameter, NameUse::Declare,
                   is_last ? previous_end_ : parameters[i + 1]->start);
  }

  if (context_->has_parameter_expressions) {
    body.scope->kind = ScopeKind::Parameters;
  } else {
    for (Variable* parameter = body.scope->variables; parameter; parameter = parameter->next) {
      parameter->initialized_at = 0;
    }
  }
  if (function.kind == FunctionKind::Getter && !parameters.empty()) {
    fail(function.head, "Getter must not have any formal parameters.");
  } else if (function.kind == FunctionKind::Setter && parameters.size() != 1) {
    fail(function.head, "Setter must have exactly one formal parameter.");
  } else if (function.kind == FunctionKind::Setter && function.parameter_count != 1) {
    fail(function.head, "Setter function argument must not be a rest parameter");
  }
}

// Starts at the opening brace, or at `=>`.
void Parser::parse_body(FunctionBody& body) {
  FunctionSummary& function = context_->function;
  const bool is_arrow = function.kind == FunctionKind::Arrow;
  if (is_arrow) advance();

  const bool is_separate = body.scope->kind == ScopeKind::Parameters;
  if (std::exchange(context_->sloppy_evals, 0) != 0) scopes_.make_dynamic();
  body.body_scope = is_separate ? scopes_.open(ScopeKind::Body, token_.start) : body.scope;
  if (is_arrow && !at(Token::LeftBrace)) {
    context_->allows_in = function.allows_in;
    const uint32_t start = token_.start;
    body.statements = single(make_unary(NodeKind::Return, start, parse_assignment()));
  } else {
    expect(Token::LeftBrace);
    body.statements = parse_directives_and_statements(Token::RightBrace);
    expect(Token::RightBrace);
  }
  function.end = function.body_end = previous_end_;
  if (context_->sloppy_evals != 0) scopes_.make_dynamic();
  if (is_separate) scopes_.close_body(function);
  check_parameters();
}

// Makes the checks that wait for the body to say whether it is strict.
void Parser::check_parameters() {
  const FunctionSummary& function = context_->function;
  if (context_->duplicate_parameter != 0 &&
      (function.is_strict || !function.has_simple_parameters || function.kind != FunctionKind::Normal)) {
    fail(context_->duplicate_parameter, "Duplicate parameter name not allowed in this context");
  }
  for (const Variable* variable = scopes_.current()->variables;
       variable && variable->kind == BindingKind::Parameter; variable = variable->next) {
    check_binding_name(variable->name, variable->position, function.is_strict);
  }
}

// Starts at `=>`. What was parsed as an expression becomes the start of the function.
Node* Parser::parse_arrow(Node* expression) {
  if (token_.after_newline || reparsed_) return fail_unexpected();
  cover_error_ = {};
  ArrowHead head;
  if (expression->is(NodeKind::ArrowHead)) {
    head = *expression->as<ArrowHead>();
  } else if (expression->is(NodeKind::Identifier)) {
    head.start = expression->start;
    head.parameters = single(expression);
    head.mark = scopes_.mark();
    head.mark.references--;
    head.sloppy_evals = context_->sloppy_evals;
  } else {
    return fail(expression->start, "Malformed arrow function parameter list");
  }
  if (context_->last_suspension > head.start) fail_suspension_in_parameters();
  if (head.is_async && context_->last_await_name > head.start) {
    fail(head.start, "'await' is not a valid identifier name in an async function");
  }
  if (head.has_trailing_comma && head.parameters.back()->is(NodeKind::Spread)) {
    fail(head.parameters.back()->start, "Rest parameter must be last formal parameter");
  }

  FunctionSummary* function = make_summary(FunctionKind::Arrow, head.start, head.start);
  function->is_async = head.is_async;
  function->allows_in = context_->allows_in;
  const uint32_t own_evals = std::exchange(context_->sloppy_evals, head.sloppy_evals) - head.sloppy_evals;
  {
    const Arena::Checkpoint checkpoint = arena_.checkpoint();
    Context context(*this, *function);
    context.sloppy_evals = own_evals;
    FunctionBody body;
    body.scope = scopes_.open_function(*function, head.mark);
    body.parameters = head.parameters;
    declare_parameters(body);
    parse_body(body);
    scopes_.close_function(*function, body);
    scopes_.leave_function(*function, head.mark);
    arena_.rewind(checkpoint);
  }
  return make_function(function);
}

}  // namespace tercel::syntax
