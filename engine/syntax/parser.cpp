// The start of a parse, and the handling of tokens and errors that all its parts share.

#include "engine/syntax/parser.h"

namespace tercel::syntax {

std::unique_ptr<Tree> Program::parse(const ParseOptions& options) {
  if (options.goal == Goal::Module) module_ = std::make_unique<ModuleSummary>();
  auto tree = std::make_unique<Tree>();
  Parser(*this, *tree, options, nullptr).parse_program();
  return tree;
}

std::unique_ptr<Tree> Program::reparse(const FunctionSummary& function, uintptr_t stack_limit,
                                       ProgressCheck may_go_on) {
  const ParseOptions options{.stack_limit = stack_limit, .may_go_on = may_go_on};
  auto tree = std::make_unique<Tree>();
  Parser(*this, *tree, options, &function).reparse_function();
  return tree;
}

Parser::Parser(Program& program, Tree& tree, const ParseOptions& options, const FunctionSummary* reparsed)
    : program_(program),
      tree_(tree),
      arena_(tree.arena),
      names_(program.names_),
      options_(options),
      reparsed_(reparsed),
      module_(program.module_.get()),
      lexer_(program.source_, names_, module_ != nullptr),
      scopes_(arena_, program.arena_, names_, reparsed) {}

Parser::Context::Context(Parser& parser, FunctionSummary& function)
    : parser(parser),
      outer(parser.context_),
      function(function),
      // An arrow's summary learns its parent only when that is finished.
      receiver_owner(outer && function.kind == FunctionKind::Arrow ? outer->receiver_owner
                                                                   : function.receiver_owner()),
      is_strict(function.is_strict) {
  parser.context_ = this;
}

void Parser::parse_program() {
  FunctionSummary& function = *program_.arena_.make<FunctionSummary>();
  function.kind = options_.goal == Goal::Eval ? FunctionKind::Eval : FunctionKind::Script;
  if (module_) function.kind = FunctionKind::Module;
  function.is_strict = options_.is_strict || module_;
  function.end = program_.source_.length();
  function.parent = options_.caller;
  function.outer = options_.caller_scope;

  const Context context(*this, function);
  FunctionBody& body = tree_.function;
  body.scope = body.body_scope = scopes_.open_function(function, scopes_.mark());
  seek(0);
  if (module_) {
    body.statements = parse_module_items();
  } else if (options_.goal == Goal::Function) {
    required_parameters_end_ = options_.parameters_end;
    FunctionSummary* made = parse_function(false, nullptr);
    body.statements = single(make_unary(NodeKind::ExpressionStatement, 0, make_function(made)));
  } else {
    body.statements = parse_directives_and_statements(Token::End);
  }
  if (!at(Token::End)) fail_unexpected();
  program_.source_url_ = lexer_.source_url();
  scopes_.close_function(function, body);
  if (module_) module_->environment = body.scope->environment;

  for (const Variable* variable = body.scope->variables; variable; variable = variable->next) {
    if (variable->location == Location::Caller && find_eval_conflict(function.outer, variable->name)) {
      fail(variable->position, "Identifier '%' has already been declared", variable->name->text);
    }
  }
  finish(function);
}

void Parser::reparse_function() {
  // Parsing writes again what it wrote the first time, so it gets a copy.
  FunctionSummary function = *reparsed_;
  const Context context(*this, function);
  FunctionBody& body = tree_.function;
  body.scope = body.body_scope = scopes_.open_function(function, scopes_.mark());
  if (function.kind == FunctionKind::ClassInitializer) {
    body.statements = reparse_fields();
  } else if (!function.is_default_constructor) {
    seek(function.head);
    parse_function_proper(body);
  }
  scopes_.close_function(function, body);
  finish(*reparsed_);
}

void Parser::finish(const FunctionSummary& function) {
  tree_.function.summary = &function;
  const ScopeBuilder::Undeclared undeclared = scopes_.bind_outer(function);
  if (undeclared.name) {
    fail(undeclared.position, "Private field '%' must be declared in an enclosing class",
         undeclared.name->text);
  }
}

void Parser::note_property_name() {
  for (const Word word : {Word::Arguments, Word::Caller, Word::GetFunction, Word::GetThis}) {
    const Text text = names_[word]->text;
    if (token_.name ? token_.name->word == word
                    : token_.end - token_.start == text.length() + 2 &&
                          program_.source_.slice(token_.start + 1, token_.end - 1) == text)
      (word == Word::Arguments ? program_.may_ask_arguments_ : program_.may_ask_identities_) = true;
  }
}

Lexeme Parser::peek(const Lexeme& after) const {
  Lexeme next;
  if (!failed_) lexer_.scan(after.end, next);
  return next;
}

bool Parser::at_statement_end() const {
  return at(Token::Semicolon) || at(Token::RightBrace) || at(Token::End) || token_.after_newline;
}

void Parser::expect_semicolon() {
  if (eat(Token::Semicolon) || at_statement_end()) return;
  if (context_->last_await_name == previous_end_) {
    fail(previous_end_ - spelling(Word::Await).length(),
         "await is only valid in async functions and the top level bodies of modules");
  }
  fail_unexpected();
}

Node* Parser::fail(uint32_t position, std::string_view message) {
  if (!failed_) tree_.error = ParseError{ParseError::Kind::Syntax, position, std::string(message)};
  failed_ = true;
  token_ = {.start = token_.start, .end = token_.start};
  return make(NodeKind::Null, position);
}

Node* Parser::fail(uint32_t position, std::string_view message, Text name) {
  if (failed_) return fail(position, message);
  std::string text(message);
  return fail(position, text.replace(text.find('%'), 1, name.to_utf8()));
}

void Parser::check_progress() {
  tokens_to_check_ = kTokensPerCheck;
  const size_t bytes = arena_.size() + items_.capacity() * sizeof(Node*) + (reparsed_ ? 0 : program_.size());
  if (failed_ || !options_.may_go_on || options_.may_go_on(bytes)) return;
  fail(token_.start, "");
  tree_.error = ParseError{ParseError::Kind::Stopped};
}

Node* Parser::fail_too_deep() {
  const bool is_first = !failed_;
  Node* node = fail(token_.start, "Maximum call stack size exceeded");
  if (is_first && tree_.error) tree_.error->kind = ParseError::Kind::TooDeep;
  return node;
}

Node* Parser::fail_unexpected() {
  const uint32_t start = token_.start;
  switch (token_.type) {
    case Token::End: return fail(start, "Unexpected end of input");
    case Token::Illegal: return fail(start, token_.complaint);
    case Token::Number:
    case Token::BigInt: return fail(start, "Unexpected number");
    case Token::String: return fail(start, "Unexpected string");
    case Token::TemplatePart:
    case Token::TemplateEnd: return fail(start, "Unexpected template string");
    case Token::EscapedKeyword: return fail(start, "Keyword must not contain escaped characters");
    case Token::Enum: return fail(start, "Unexpected reserved word");
    case Token::Identifier:
    case Token::PrivateName:
      if (token_.name->is_strict_reserved && context_->is_strict) {
        return fail(start, "Unexpected strict mode reserved word");
      }
      if (at(Word::Await)) return fail(start, "Unexpected reserved word");
      return fail(start, "Unexpected identifier '%'", token_.name->text);
    default: return fail(start, "Unexpected token '%'", program_.source_.slice(start, token_.end));
  }
}

Unary* Parser::make_unary(NodeKind kind, uint32_t start, Node* operand) {
  auto* node = make<Unary>(kind, start);
  node->operand = operand;
  return node;
}

Binary* Parser::make_binary(NodeKind kind, Token operation, Node* left, uint32_t position) {
  auto* node = make<Binary>(kind, left->start);
  node->operation = operation;
  node->left = left;
  node->position = position;
  return node;
}

String* Parser::make_string(uint32_t start, Text value) {
  auto* node = make<String>(NodeKind::String, start);
  node->value = value;
  return node;
}

Identifier* Parser::make_identifier(NodeKind kind, Name* name, uint32_t start) {
  auto* node = make<Identifier>(kind, start);
  node->name = name;
  return node;
}

Identifier* Parser::make_reference(NodeKind kind, Name* name, uint32_t start) {
  Identifier* node = make_identifier(kind, name, start);
  scopes_.reference(node);
  return node;
}

NodeList Parser::take_list(size_t first) {
  const NodeList list = arena_.copy<Node*>(std::span(items_).subspan(first));
  items_.resize(first);
  return list;
}

NodeList Parser::single(Node* node) { return arena_.copy<Node*>({&node, 1}); }

}  // namespace tercel::syntax
