// Classes. The values of fields and the static blocks go into two functions of their own, the initializers.

#include "engine/syntax/parser.h"

namespace tercel::syntax {

// If `declared_name` is given, it receives a node for the binding outside the class, or null.
Class* Parser::parse_class(Identifier** declared_name, bool needs_name) {
  auto* node = make<Class>(NodeKind::Class, token_.start);
  if (is_too_deep()) fail_too_deep();
  const Override strict(context_->is_strict, true);
  advance();
  node->name_scope = scopes_.open(ScopeKind::ClassName, node->start);
  if (needs_name || (!at(Token::Extends) && !at(Token::LeftBrace))) {
    Identifier* name = parse_identifier();
    if (declared_name) *declared_name = make_identifier(NodeKind::Identifier, name->name, name->start);
    declare_name(name, BindingKind::Const, NameUse::Declare, kNeverProven);
    node->binding = name->variable;
  }
  if (eat(Token::Extends)) {
    const Override outer_error(cover_error_, {});
    node->heritage = parse_subscripts(parse_primary(), true);
    report_cover_error();
  }

  ClassState state{node, token_.start};
  node->body_scope = scopes_.open(ScopeKind::ClassBody, token_.start);
  const size_t list = items_.size();
  expect(Token::LeftBrace);
  while (before(Token::RightBrace)) {
    if (!eat(Token::Semicolon)) parse_class_member(state);
  }
  expect(Token::RightBrace);
  node->members = take_list(list);
  finish_class(state);
  scopes_.close();
  scopes_.close();
  return node;
}

Node* Parser::parse_class_declaration(bool is_default_export) {
  const bool is_exported = std::exchange(is_exporting_, false);
  Identifier* name = nullptr;
  Class* node = parse_class(&name, !is_default_export);
  if (!name) name = make_identifier(NodeKind::Identifier, names_[Word::DefaultExport], node->start);
  if (is_default_export) add_local_export(names_[Word::Default], name->name, node->start);
  const Override exporting(is_exporting_, is_exported);
  return make_declaration(name, node, Declaration::Form::Let);
}

void Parser::parse_class_member(ClassState& state) {
  auto* property = make<Property>(NodeKind::Empty, token_.start);
  if (at(Word::Static)) {
    const Token next = peek().type;
    property->is_static = next != Token::LeftParen && next != Token::Assign && next != Token::Semicolon &&
                          next != Token::RightBrace;
    if (property->is_static) advance();
    if (next == Token::LeftBrace) {
      return parse_field_value(state, true, {.kind = FieldSummary::Kind::StaticBlock}, true);
    }
  }
  MemberHead head{property};
  parse_member_head(head, true);
  if (property->is_static && property->is_named("prototype")) {
    fail(head.key.start, "Classes may not have a static property named 'prototype'");
  }
  if (property->key->is(NodeKind::PrivateName)) {
    declare_private(property);
    if (property->is_function()) {
      scopes_.declare_hidden(names_[property->is_static ? Word::StaticHome : Word::Brand]);
      if (!property->is_static) initializer_of(state, false);
    }
  }
  property->is_function() ? parse_class_method(state, head) : parse_field(state, head);
}

void Parser::declare_private(const Property* property) {
  Name* name = property->key->as<Identifier>()->name;
  if (name->text == Text(std::string_view("#constructor"))) {
    fail(property->key->start, "Classes may not have a field named '#constructor'");
  }
  BindingKind kind = BindingKind::PrivateField;
  if (property->form == Property::Form::Method) kind = BindingKind::PrivateMethod;
  if (property->form == Property::Form::Getter) kind = BindingKind::PrivateGetter;
  if (property->form == Property::Form::Setter) {
    kind = BindingKind::PrivateSetter;
    scopes_.declare_hidden(names_.intern(std::u16string_view(setter_name(name))));
  }

  if (Variable* other = scopes_.find_local(name)) {
    const bool is_pair = (kind == BindingKind::PrivateGetter && other->kind == BindingKind::PrivateSetter) ||
                         (kind == BindingKind::PrivateSetter && other->kind == BindingKind::PrivateGetter);
    if (!is_pair || other->is_static != property->is_static) {
      fail(property->key->start, "Identifier '%' has already been declared", name->text);
    }
    other->kind = BindingKind::PrivateAccessor;
    return;
  }
  Variable* variable = scopes_.declare_hidden(name);
  variable->kind = kind;
  variable->is_static = property->is_static;
}

void Parser::parse_class_method(ClassState& state, const MemberHead& head) {
  Property* property = head.property;
  if (property->is_static || !property->is_named("constructor")) {
    property->value = parse_method(head, FunctionKind::Method);
    items_.push_back(property);
    return;
  }
  const uint32_t position = head.key.start;
  if (property->form != Property::Form::Method) fail(position, "Class constructor may not be an accessor");
  if (head.is_generator) fail(position, "Class constructor may not be a generator");
  if (head.is_async) fail(position, "Class constructor may not be an async method");
  if (state.node->constructor) fail(position, "A class may only have one constructor");
  const FunctionKind kind =
      state.node->heritage ? FunctionKind::DerivedConstructor : FunctionKind::BaseConstructor;
  state.node->constructor = parse_method(head, kind)->as<Function>()->summary;
}

void Parser::parse_field(ClassState& state, const MemberHead& head) {
  Property* property = head.property;
  if (property->is_named("constructor"))
    fail(head.key.start, "Classes may not have a field named 'constructor'");
  FieldSummary field{.start = head.key.start, .end = head.key.start};
  if (property->key->is(NodeKind::PrivateName)) {
    field.kind = FieldSummary::Kind::Private;
    field.name = property->key->as<Identifier>()->name;
  } else if (!property->is_computed && property->key->is(NodeKind::String)) {
    field.name = names_.intern(property->key->as<String>()->value);
  } else {
    field.kind = FieldSummary::Kind::Computed;
    field.name = names_.intern(std::string_view(".key" + std::to_string(state.computed_keys++)));
    Identifier* holder = make_identifier(NodeKind::Identifier, field.name, head.key.start);
    holder->variable = scopes_.declare_hidden(field.name);
    holder->access = NameUse::Declare;
    property->form = Property::Form::Field;
    property->is_computed = true;
    property->value = holder;
    items_.push_back(property);
  }
  parse_field_value(state, property->is_static, field, eat(Token::Assign));
  expect_semicolon();
}

// Parses the value of a field, or a static block, as a part of its initializer.
void Parser::parse_field_value(ClassState& state, bool is_static, FieldSummary field, bool has_value) {
  Initializer& initializer = initializer_of(state, is_static);
  if (reparsed_) {
    if (has_value && !failed_) seek(initializer.function->fields[initializer.fields.size()].end);
  } else if (has_value) {
    const ScopeBuilder::Mark mark = scopes_.mark();
    const Context context(*this, *initializer.function);
    field.start = token_.start;
    if (field.kind == FieldSummary::Kind::StaticBlock) {
      FunctionSummary* block = make_summary(FunctionKind::StaticBlock, field.start, field.start);
      block->is_static = true;
      check_function(*block);
      initializer.function->uses_home_object |= block->uses_home_object;
    } else {
      parse_assignment();
    }
    field.end = previous_end_;
    scopes_.shelve(mark, initializer.shelf);
  }
  initializer.fields.push_back(field);
}

Parser::Initializer& Parser::initializer_of(ClassState& state, bool is_static) {
  Initializer& initializer = is_static ? state.statics : state.instance;
  if (initializer.function) return initializer;
  // These functions have no head, so they take offsets where no other function can have one.
  const uint32_t head = is_static ? state.node->start + 1 : state.body_start;
  if (reparsed_) initializer.function = reparsed_->find_function(head);
  if (initializer.function) return initializer;
  initializer.function = make_summary(FunctionKind::ClassInitializer, state.node->start, head);
  initializer.function->is_static = is_static;
  return initializer;
}

FunctionSummary* Parser::finish_initializer(Initializer& initializer) {
  FunctionSummary* function = initializer.function;
  if (!function || reparsed_) return function;
  function->fields = program_.arena_.copy<FieldSummary>(initializer.fields);
  function->end = previous_end_;
  const ScopeBuilder::Mark mark = scopes_.mark();
  FunctionBody body;
  scopes_.open_function(*function, mark);
  scopes_.unshelve(initializer.shelf);
  scopes_.close_function(*function, body);
  scopes_.leave_function(*function, mark);
  return function;
}

// Called just past the closing brace, with the scopes of the class still open.
void Parser::finish_class(ClassState& state) {
  Class* node = state.node;
  node->instance_initializer = finish_initializer(state.instance);
  node->static_initializer = finish_initializer(state.statics);
  if (node->instance_initializer) scopes_.declare_hidden(names_[Word::Initializer]);
  if (!node->constructor && reparsed_) node->constructor = reparsed_->find_function(node->start);
  if (failed_) return;
  if (!node->constructor) {
    const FunctionKind kind =
        node->heritage ? FunctionKind::DerivedConstructor : FunctionKind::BaseConstructor;
    node->constructor = make_summary(kind, node->start, node->start);
    node->constructor->is_default_constructor = true;
    scopes_.leave_function(*node->constructor, scopes_.mark());
  }
  if (!reparsed_) {
    node->constructor->start = node->start;
    node->constructor->end = previous_end_;
    node->constructor->has_initializer = node->instance_initializer != nullptr;
  }

  // No member can be called before the class's own name is bound, so none of them checks it.
  const uint32_t closing_brace = previous_end_ - 1;
  if (node->binding) node->binding->initialized_at = closing_brace;
  const auto adopt = [&](FunctionSummary* function) {
    if (!function) return;
    if (!reparsed_) function->created_at = closing_brace;
    if (function->uses_home_object)
      scopes_.declare_hidden(names_[function->is_static ? Word::StaticHome : Word::Home]);
  };
  adopt(node->constructor);
  adopt(node->instance_initializer);
  adopt(node->static_initializer);
  for (Node* member : node->members) {
    if (member->as<Property>()->is_function()) adopt(member->as<Property>()->value->as<Function>()->summary);
  }
}

// The statements of the class initializer that is being reparsed.
NodeList Parser::reparse_fields() {
  const size_t list = items_.size();
  for (const FieldSummary& field : reparsed_->fields) {
    if (field.kind == FieldSummary::Kind::StaticBlock) {
      items_.push_back(make_function(reparsed_->find_function(field.start)));
      items_.back()->kind = NodeKind::StaticBlock;
      continue;
    }
    auto* node = make<Field>(NodeKind::Field, field.start);
    if (field.kind == FieldSummary::Kind::Named) {
      node->key = make_string(field.start, field.name->text);
    } else {
      const bool is_private = field.kind == FieldSummary::Kind::Private;
      node->key =
          make_reference(is_private ? NodeKind::PrivateName : NodeKind::Identifier, field.name, field.start);
    }
    if (field.end != field.start) {
      seek(field.start);
      node->value = parse_assignment();
    }
    items_.push_back(node);
  }
  return take_list(list);
}

}  // namespace tercel::syntax
