// Names, literals and parentheses.

#include "engine/syntax/parser.h"

namespace tercel::syntax {
namespace {

bool starts_key(const Lexeme& token) {
  return token.name || token.type == Token::String || token.type == Token::Number ||
         token.type == Token::BigInt || token.type == Token::LeftBracket;
}

}  // namespace

// Refuses a name that is reserved at this point.
void Parser::check_identifier(const Name* name, uint32_t position) {
  if (name->word == Word::None) [[likely]]
    return;
  const FunctionSummary& function = context_->function;
  if (name->is_strict_reserved && context_->is_strict) {
    fail(position, "Unexpected strict mode reserved word");
  } else if (name->word == Word::Yield && function.is_generator) {
    fail(position, "Unexpected identifier 'yield'");
  } else if (name->word == Word::Await) {
    if (module_ || function.is_async || function.kind == FunctionKind::StaticBlock) {
      fail(position, "Unexpected reserved word");
    }
    context_->last_await_name = position + name->text.length();
  }
}

// Reads a name without making it a reference.
Identifier* Parser::parse_identifier() {
  if (!at(Token::Identifier)) {
    fail_unexpected();
    return make_identifier(NodeKind::Identifier, names_[Word::DefaultExport], token_.start);
  }
  Identifier* node = make_identifier(NodeKind::Identifier, token_.name, token_.start);
  check_identifier(node->name, node->start);
  advance();
  return node;
}

void Parser::add_reference(Identifier* node) {
  if (node->name->word == Word::Arguments) {
    const FunctionKind owner = context_->receiver_owner->kind;
    if (owner == FunctionKind::ClassInitializer || owner == FunctionKind::StaticBlock) {
      fail(node->start,
           "'arguments' is not allowed in class field initializer or static initialization block");
    }
  }
  scopes_.reference(node);
}

Identifier* Parser::parse_reference() {
  Identifier* node = parse_identifier();
  add_reference(node);
  return node;
}

Node* Parser::parse_primary() {
  const uint32_t start = token_.start;
  switch (token_.type) {
    case Token::Identifier: return at(Word::Async) ? parse_async_prefixed() : parse_reference();
    case Token::This: advance(); return make_reference(NodeKind::This, names_[Word::This], start);
    case Token::Null: advance(); return make(NodeKind::Null, start);
    case Token::True: advance(); return make(NodeKind::True, start);
    case Token::False: advance(); return make(NodeKind::False, start);
    case Token::Number:
    case Token::BigInt:
    case Token::String: return parse_literal(keeps_tree());
    case Token::LeftParen: return parse_parenthesized(nullptr);
    case Token::LeftBracket: return parse_array();
    case Token::LeftBrace: return parse_object();
    case Token::Function: return parse_function_expression();
    case Token::Class: return parse_class(nullptr, false);
    case Token::New: return parse_new();
    case Token::Super: return parse_super(true);
    case Token::Import: return parse_import_expression(true);
    case Token::TemplatePart:
    case Token::TemplateEnd: return parse_template(nullptr);
    case Token::Slash: return parse_regexp();
    case Token::CompoundAssign: return token_.operation == Token::Slash ? parse_regexp() : fail_unexpected();
    default: return fail_unexpected();
  }
}

Node* Parser::parse_literal(bool needs_value) {
  if (token_.complaint && context_->is_strict) return fail(token_.start, token_.complaint);
  Node* node = nullptr;
  if (at(Token::Number)) {
    auto* number = make<Number>(NodeKind::Number, token_.start);
    if (keeps_tree()) number->value = lexer_.number_value(token_);
    node = number;
  } else if (at(Token::BigInt)) {
    node = make_string(token_.start, lexer_.bigint_digits(token_, arena_));
    node->kind = NodeKind::BigInt;
  } else {
    if (!reparsed_) note_property_name();
    node = make_string(token_.start, needs_value ? lexer_.string_value(token_, arena_) : Text());
  }
  advance();
  return node;
}

Node* Parser::parse_regexp() {
  const uint32_t slash = lexer_.rescan_regexp(token_);
  if (at(Token::Illegal)) return fail_unexpected();
  auto* node = make<RegExp>(NodeKind::RegExp, token_.start);
  node->pattern = program_.source_.slice(token_.start + 1, slash);
  node->flags = program_.source_.slice(slash + 1, token_.end);
  if (options_.check_regexp) {
    const auto error =
        options_.check_regexp(node->pattern.to_utf16(), node->flags.to_utf16(), options_.stack_limit);
    if (error) return fail(node->start, *error);
  }
  advance();
  return node;
}

Node* Parser::parse_template(Node* tag) {
  auto* node = make<Template>(tag ? NodeKind::TemplateObject : NodeKind::Template, token_.start);
  const size_t first_piece = pieces_.size();
  const size_t list = items_.size();
  if (tag) items_.push_back(node);
  while (!failed_) {
    if (at(Token::Illegal) || (token_.complaint && !tag)) {
      fail(token_.start, token_.complaint);
      break;
    }
    TemplatePiece& piece = pieces_.emplace_back();
    piece.is_cooked = !token_.complaint;
    if (keeps_tree() && piece.is_cooked) piece.cooked = lexer_.string_value(token_, arena_);
    if (keeps_tree() && tag) piece.raw = lexer_.raw_value(token_, arena_);
    if (eat(Token::TemplateEnd)) break;
    advance();
    items_.push_back(parse_enclosed_expression());
    if (at(Token::RightBrace)) {
      lexer_.scan_template(token_);
    } else {
      fail(previous_end_, "Missing } in template expression");
    }
  }
  node->pieces = arena_.copy<TemplatePiece>(std::span(pieces_).subspan(first_piece));
  pieces_.resize(first_piece);
  if (!tag) {
    node->substitutions = take_list(list);
    return node;
  }
  auto* call = make<Call>(NodeKind::Call, tag->start);
  call->callee = tag;
  call->position = node->start;
  call->is_tagged = true;
  complete_call(call, take_list(list));
  return call;
}

// An async function, the head of an async arrow, or a use of the name `async`.
Node* Parser::parse_async_prefixed() {
  const Lexeme next = peek();
  if (next.after_newline) return parse_reference();
  if (next.type == Token::Function) return parse_function_expression();
  if (next.type == Token::LeftParen) return parse_parenthesized(parse_identifier());
  if (next.type != Token::Identifier || peek(next).type != Token::Arrow) return parse_reference();
  auto* head = make<ArrowHead>(NodeKind::ArrowHead, token_.start);
  head->mark = scopes_.mark();
  head->sloppy_evals = context_->sloppy_evals;
  head->is_async = true;
  advance();
  head->parameters = single(parse_identifier());
  return head;
}

// An element of a list that may turn out to be a pattern.
Node* Parser::parse_element() {
  const uint32_t start = token_.start;
  if (!eat(Token::Ellipsis)) return parse_assignment_or_pattern();
  return make_unary(NodeKind::Spread, start, parse_assignment_or_pattern());
}

// The head of an arrow, or else an expression in parentheses or the arguments of a call to `async_name`.
Node* Parser::parse_parenthesized(Identifier* async_name) {
  const uint32_t start = token_.start;
  const ScopeBuilder::Mark mark = scopes_.mark();
  const uint32_t sloppy_evals = context_->sloppy_evals;
  const Override outer_error(cover_error_, {});
  const size_t list = items_.size();
  bool has_trailing_comma = false;
  uint32_t first_spread = 0;
  {
    const Override in(context_->allows_in, true);
    advance();
    while (before(Token::RightParen)) {
      if (at(Token::Ellipsis) && first_spread == 0) first_spread = token_.start;
      items_.push_back(parse_element());
      has_trailing_comma = eat(Token::Comma);
      if (!has_trailing_comma) break;
    }
  }
  const uint32_t closer = token_.start;
  expect(Token::RightParen);

  if (at(Token::Arrow)) {
    auto* head = make<ArrowHead>(NodeKind::ArrowHead, async_name ? async_name->start : start);
    head->parameters = take_list(list);
    head->mark = mark;
    head->sloppy_evals = sloppy_evals;
    head->is_async = async_name != nullptr;
    head->has_trailing_comma = has_trailing_comma;
    return head;
  }

  report_cover_error();
  const NodeList items = take_list(list);
  if (async_name) {
    add_reference(async_name);
    auto* call = make<Call>(NodeKind::Call, async_name->start);
    call->callee = async_name;
    call->position = start;
    complete_call(call, items);
    return call;
  }
  if (first_spread != 0) return fail(first_spread, "Unexpected token '...'");
  if (items.empty() || has_trailing_comma) return fail(closer, "Unexpected token ')'");
  Node* node = items[0];
  if (items.size() > 1) {
    node = make<Sequence>(NodeKind::Sequence, start);
    node->as<Sequence>()->expressions = items;
  }
  node->is_parenthesized = true;
  return node;
}

Node* Parser::parse_array() {
  auto* array = make<Array>(NodeKind::Array, token_.start);
  const Override in(context_->allows_in, true);
  const size_t list = items_.size();
  advance();
  while (before(Token::RightBracket)) {
    items_.push_back(at(Token::Comma) ? make(NodeKind::Hole, token_.start) : parse_element());
    array->has_trailing_comma = eat(Token::Comma);
    if (!array->has_trailing_comma) break;
  }
  expect(Token::RightBracket);
  array->elements = take_list(list);
  return array;
}

Node* Parser::parse_object() {
  auto* object = make<Object>(NodeKind::Object, token_.start);
  const Override in(context_->allows_in, true);
  const ScopeBuilder::Mark mark = scopes_.mark();
  const size_t list = items_.size();
  bool has_prototype = false;
  bool is_home = false;
  advance();
  while (before(Token::RightBrace)) {
    Property* property = parse_property();
    items_.push_back(property);
    if (property->form == Property::Form::Prototype) {
      if (has_prototype && !cover_error_.message) {
        cover_error_ = {"Duplicate __proto__ fields are not allowed in object literals", property->start};
      }
      has_prototype = true;
    } else if (property->is_function()) {
      is_home |= property->value->as<Function>()->summary->uses_home_object;
    }
    object->has_trailing_comma = eat(Token::Comma);
    if (!object->has_trailing_comma) break;
  }
  expect(Token::RightBrace);
  object->properties = take_list(list);
  if (is_home) {
    object->scope = scopes_.open(ScopeKind::Object, object->start, mark);
    scopes_.declare_hidden(names_[Word::Home]);
    scopes_.close();
  }
  return object;
}

Property* Parser::parse_property() {
  auto* property = make<Property>(NodeKind::Empty, token_.start);
  if (eat(Token::Ellipsis)) {
    property->form = Property::Form::Spread;
    property->value = parse_assignment_or_pattern();
    return property;
  }
  MemberHead head{property};
  parse_member_head(head, false);
  if (property->is_function()) {
    property->value = parse_method(head, FunctionKind::Method);
  } else if (eat(Token::Colon)) {
    if (property->is_named("__proto__")) property->form = Property::Form::Prototype;
    property->value = parse_assignment_or_pattern();
  } else if (head.key.type == Token::Identifier) {
    check_identifier(head.key.name, head.key.start);
    Identifier* name = make_identifier(NodeKind::Identifier, head.key.name, head.key.start);
    add_reference(name);
    property->value = name;
    if (at(Token::Assign)) {
      const CoverError error = cover_error_.message
                                   ? cover_error_
                                   : CoverError{"Invalid shorthand property initializer", token_.start};
      property->value = parse_assignment_rest(name);
      cover_error_ = error;
    }
  } else {
    property->value = fail_unexpected();
  }
  return property;
}

// Reads `async`, `*`, `get` or `set` and the key, and sets the form if the member is a function.
void Parser::parse_member_head(MemberHead& head, bool in_class) {
  Property* property = head.property;
  head.start = token_.start;
  if (at(Word::Async)) {
    const Lexeme next = peek();
    head.is_async = !next.after_newline && (starts_key(next) || next.type == Token::Star);
    if (head.is_async) advance();
  } else if ((at(Word::Get) || at(Word::Set)) && starts_key(peek())) {
    property->form = at(Word::Get) ? Property::Form::Getter : Property::Form::Setter;
    advance();
  }
  head.is_generator = eat(Token::Star);
  head.key = token_;
  parse_key(property, in_class);
  if (!property->is_function() && (head.is_async || head.is_generator || at(Token::LeftParen))) {
    property->form = Property::Form::Method;
  }
}

void Parser::parse_key(Property* property, bool in_class) {
  if (at(Token::PrivateName)) {
    property->key =
        in_class ? make_reference(NodeKind::PrivateName, token_.name, token_.start) : fail_unexpected();
    advance();
  } else if (token_.name) {
    if (token_.name->word != Word::None) note_property_name();
    property->key = make_string(token_.start, token_.name->text);
    advance();
  } else if (at(Token::String) || at(Token::Number) || at(Token::BigInt)) {
    property->is_computed = at(Token::BigInt);
    property->key = parse_literal(true);
  } else {
    const Override in(context_->allows_in, true);
    expect(Token::LeftBracket);
    property->is_computed = true;
    property->key = parse_assignment();
    expect(Token::RightBracket);
  }
}

}  // namespace tercel::syntax
