// Assignment targets, binding patterns and the declarations that use them.

#include "engine/syntax/parser.h"

namespace tercel::syntax {
namespace {

constexpr const char* kInvalidTarget = "Invalid destructuring assignment target";

bool is_pattern(const Node* node) { return node->is(NodeKind::Array) || node->is(NodeKind::Object); }

bool has_default(const Node* element) {
  return element->is(NodeKind::Assign) && element->operation == Token::Assign && !element->is_parenthesized;
}

bool is_eval_or_arguments(const Name* name) {
  return name->word == Word::Eval || name->word == Word::Arguments;
}

}  // namespace

void Parser::report_cover_error() {
  if (cover_error_.message) [[unlikely]]
    fail(cover_error_.position, cover_error_.message);
}

// Notes that a property is assigned or deleted.
void Parser::note_changed(Node* target) {
  Node* object = target->is(NodeKind::Member) ? target->as<Member>()->object : nullptr;
  if (object && object->is(NodeKind::Identifier)) object->as<Identifier>()->only_counts = false;
}

void Parser::mark_simple_target(Node* target, const char* message, bool allows_call) {
  switch (target->kind) {
    case NodeKind::Identifier:
      if (context_->is_strict && is_eval_or_arguments(target->as<Identifier>()->name)) {
        fail(target->start, "Unexpected eval or arguments in strict mode");
      }
      target->as<Identifier>()->access = NameUse::Write;
      return;
    case NodeKind::Member: return note_changed(target);
    case NodeKind::Index:
    case NodeKind::PrivateMember: return;
    case NodeKind::Call:
      // Annex B puts this error off until the code runs.
      if (allows_call && !context_->is_strict && !target->as<Call>()->is_tagged) return;
      break;
    default: break;
  }
  fail(target->start, message);
}

// Checks the shape of a pattern, and visits each target with its default, if it has one.
template <typename Visit>
void Parser::for_each_element(Node* pattern, Visit visit) {
  if (is_too_deep()) {
    fail_too_deep();
    return;
  }
  const auto visit_rest = [&](Node* target, bool is_last) {
    if (!is_last) fail(target->start, "Rest element must be last element");
    if (target->is(NodeKind::Assign)) fail(target->start, kInvalidTarget);
    visit(target);
  };
  if (pattern->is(NodeKind::Array)) {
    const auto* array = pattern->as<Array>();
    for (Node* element : array->elements) {
      if (element->is(NodeKind::Spread)) {
        visit_rest(element->as<Unary>()->operand,
                   element == array->elements.back() && !array->has_trailing_comma);
      } else if (!element->is(NodeKind::Hole)) {
        visit(element);
      }
    }
    return;
  }
  const auto* object = pattern->as<Object>();
  for (Node* node : object->properties) {
    const auto* property = node->as<Property>();
    if (property->is_computed) context_->has_parameter_expressions = true;
    if (property->form != Property::Form::Spread) {
      visit(property->value);
      continue;
    }
    if (is_pattern(property->value)) {
      fail(property->value->start,
           "`...` must be followed by an assignable reference in assignment contexts");
    }
    visit_rest(property->value, node == object->properties.back() && !object->has_trailing_comma);
  }
}

void Parser::mark_target(Node* target, const char* message, bool allows_call) {
  if (!is_pattern(target) || target->is_parenthesized)
    return mark_simple_target(target, message, allows_call);
  for_each_element(target, [&](Node* element) { mark_element(element); });
}

void Parser::mark_element(Node* element) {
  if (!has_default(element)) return mark_target(element, kInvalidTarget, false);
  // The target was marked when its `=` was read, under the looser rule for assignments.
  if (element->as<Binary>()->left->is(NodeKind::Call)) fail(element->start, kInvalidTarget);
}

Node* Parser::parse_binding_target() {
  if (!at(Token::LeftBracket) && !at(Token::LeftBrace)) return parse_identifier();
  const Override outer_error(cover_error_, {});
  return parse_primary();
}

void Parser::check_binding_name(const Name* name, uint32_t position, bool is_strict) {
  if (!is_strict) return;
  if (is_eval_or_arguments(name)) fail(position, "Unexpected eval or arguments in strict mode");
  if (name->is_strict_reserved) fail(position, "Unexpected strict mode reserved word");
}

void Parser::declare_name(Identifier* name, BindingKind kind, NameUse access, uint32_t initialized_at) {
  check_binding_name(name->name, name->start, context_->is_strict);
  name->access = access;
  Variable* variable = scopes_.declare(name->name, kind, name->start);
  if (!variable) {
    if (kind != BindingKind::Parameter) {
      fail(name->start, "Identifier '%' has already been declared", name->name->text);
      return;
    }
    if (context_->duplicate_parameter == 0) context_->duplicate_parameter = name->start;
    variable = scopes_.find_local(name->name);
  }
  if (access == NameUse::Declare) name->variable = variable;
  // A `case` can be jumped to past the declarations before it.
  const bool is_skippable = initialized_at != 0 && scopes_.current()->kind == ScopeKind::Switch;
  if (kind != BindingKind::Var) variable->initialized_at = is_skippable ? kNeverProven : initialized_at;
  if (is_exporting_) add_local_export(name->name, name->name, name->start);
}

void Parser::declare_target(Node* target, BindingKind kind, NameUse access, uint32_t initialized_at) {
  if (has_default(target)) {
    context_->has_parameter_expressions = true;
    target = target->as<Binary>()->left;
  }
  if (target->is_parenthesized) {
    fail(target->start, kInvalidTarget);
  } else if (is_pattern(target)) {
    for_each_element(target, [&](Node* element) { declare_target(element, kind, access, initialized_at); });
  } else if (target->is(NodeKind::Identifier)) {
    const bool is_let = target->as<Identifier>()->name->word == Word::Let;
    if (is_let && is_lexical(kind) && scopes_.current()->kind != ScopeKind::Catch) {
      fail(target->start, "let is disallowed as a lexically bound name");
    }
    declare_name(target->as<Identifier>(), kind, access, initialized_at);
  } else {
    const bool is_member = target->is(NodeKind::Member) || target->is(NodeKind::Index);
    fail(target->start, is_member ? "Illegal property in declaration context" : kInvalidTarget);
  }
}

// Declares the names of a declarator that has just ended. `is_each` is for the head of a for-in or for-of.
void Parser::declare_declarator(const Declaration* declaration, Binary* declarator, bool is_each) {
  Node* target = declarator->left;
  if (declaration->form != Declaration::Form::Var) {
    const BindingKind kind =
        declaration->form == Declaration::Form::Let ? BindingKind::Let : BindingKind::Const;
    return declare_target(target, kind, NameUse::Declare, previous_end_);
  }
  if (!declarator->right && !is_each) return declare_target(target, BindingKind::Var, NameUse::Declare, 0);
  // The value is assigned to whatever the name means here. The names in a pattern are references already.
  if (target->is(NodeKind::Identifier)) scopes_.reference(target->as<Identifier>());
  const bool repeats = is_each || context_->loop_depth > 0;
  declare_target(target, BindingKind::Var, repeats ? NameUse::Write : NameUse::VarInitializer, 0);
}

// In the head of a for-in or for-of, the caller declares the names once it has read the subject.
Declaration* Parser::parse_declaration(Declaration::Form form, bool in_for_head) {
  using Form = Declaration::Form;
  auto* declaration = make<Declaration>(NodeKind::Declaration, token_.start);
  declaration->form = form;
  const bool is_exported = std::exchange(is_exporting_, false);
  const bool is_using = form == Form::Using || form == Form::AwaitUsing;
  if (form == Form::AwaitUsing) {
    note_await();
    advance();
    scopes_.current()->disposal = Disposal::Async;
  } else if (is_using && scopes_.current()->disposal == Disposal::None) {
    scopes_.current()->disposal = Disposal::Sync;
  }
  advance();

  const size_t list = items_.size();
  do {
    Node* target = is_using ? parse_identifier() : parse_binding_target();
    Binary* declarator = make_binary(NodeKind::Assign, Token::Assign, target, token_.start);
    items_.push_back(declarator);
    if (eat(Token::Assign)) declarator->right = parse_assignment();
    if (in_for_head && (at(Token::In) || at(Word::Of))) break;
    if (!declarator->right && is_pattern(target)) {
      fail(target->start, "Missing initializer in destructuring declaration");
    } else if (!declarator->right && form != Form::Var && form != Form::Let) {
      fail(target->start, is_using ? "Missing initializer in using declaration"
                                   : "Missing initializer in const declaration");
    }
    const Override exporting(is_exporting_, is_exported);
    declare_declarator(declaration, declarator, false);
  } while (eat(Token::Comma));
  declaration->declarators = take_list(list);
  return declaration;
}

// Declares one name with a value that has just ended.
Declaration* Parser::make_declaration(Identifier* name, Node* value, Declaration::Form form) {
  auto* declaration = make<Declaration>(NodeKind::Declaration, value->start);
  Binary* declarator = make_binary(NodeKind::Assign, Token::Assign, name, value->start);
  declarator->right = value;
  declaration->form = form;
  declaration->declarators = single(declarator);
  declare_declarator(declaration, declarator, false);
  return declaration;
}

}  // namespace tercel::syntax
