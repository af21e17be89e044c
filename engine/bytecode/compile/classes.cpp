// Classes, their fields and their private methods.
//
// A private field is a property whose key is a private symbol. Private methods and accessors are variables of
// the class's scope, and an instance that may use them has one more private field: the class's brand.

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {
namespace {

using ast::Property;

const Variable* private_name_of(const Node* member) {
  return member->as<ast::Member>()->key->as<ast::Identifier>()->variable;
}

}  // namespace

// ECMA-262, ClassDefinitionEvaluation
void FunctionCompiler::class_literal(const ast::Class* node, Register to, String* name,
                                     Register computed_name) {
  if (!can_descend()) return;
  const Temporaries temporaries(*this);
  const Override strict(is_strict_, true);
  if (node->binding) name = atom(node->binding->name);
  const Register constructor = scratch(to);
  const Register prototype = allocate();
  open_scope(node->name_scope);
  const Register heritage = node->heritage ? operand(node->heritage) : constant_register(Value::hole());
  open_scope(node->body_scope);
  create_private_names(node, name);
  const ScopeInfo* environment = node->body_scope->environment;
  const auto store_hidden = [&](Word word, Register value) {
    if (environment && environment->find(word)) store_slot(environment, environment->find(word), value);
  };

  closure(constructor, *node->constructor, name);
  if (computed_name != kNoRegister) out_.emit<op::SetFunctionName>(constructor, computed_name);
  blame(node->heritage ? node->heritage : node);
  out_.emit<op::DefineClass>(prototype, constructor, heritage);
  store_hidden(Word::Home, prototype);
  store_hidden(Word::StaticHome, constructor);
  for (const Node* member : node->members) {
    define_member(member->as<Property>(), member->as<Property>()->is_static ? constructor : prototype);
  }
  if (node->instance_initializer) {
    const Register initializer = allocate();
    closure(initializer, *node->instance_initializer, String::intern("<instance_members_initializer>"));
    store_hidden(Word::Initializer, initializer);
  }
  if (node->binding && node->binding->is_used) initialize(node->binding, constructor);
  if (node->static_initializer) run_initializer(*node->static_initializer, constructor);
  close_scope();
  close_scope();
  out_.move(to, constructor);
}

void FunctionCompiler::create_private_names(const ast::Class* node, String* class_name) {
  const Temporaries temporaries(*this);
  const Register symbol = allocate();
  for (Variable* variable = node->body_scope->variables; variable; variable = variable->next) {
    const bool is_brand = variable->name->word == Word::Brand;
    if (variable->kind != BindingKind::PrivateField && !is_brand) continue;
    // Messages tell a brand from a field by the lack of a `#`.
    out_.emit<op::NewPrivateName>(symbol).name =
        !is_brand ? atom(variable->name) : out_.keep(class_name ? class_name : String::intern("anonymous"));
    write(variable, symbol);
  }
}

void FunctionCompiler::define_member(const Property* member, Register home) {
  const Temporaries temporaries(*this);
  if (member->form == Property::Form::Field) {
    return write(member->value->as<ast::Identifier>()->variable, evaluate_key(member->key, allocate()));
  }
  if (!member->key->is(NodeKind::PrivateName)) return define_method(home, member, false);
  Variable* variable = member->key->as<ast::Identifier>()->variable;
  const Register function = allocate();
  closure(function, *member->value->as<ast::Function>()->summary, method_name(member));
  if (member->form == Property::Form::Setter) {
    store_slot(variable->environment, variable->environment->find_setter(variable->name), function);
  } else {
    write(variable, function);
  }
}

void FunctionCompiler::define_field(const ast::Field* field) {
  define_value(kReceiverRegister, field->key, field->key->is(NodeKind::Identifier), field->value);
}

// The first act of the initializer of instances.
void FunctionCompiler::add_brand() {
  const ast::Binding* brand = function_.outer->find(Word::Brand);
  if (!brand) return;
  const Temporaries temporaries(*this);
  const Register key = allocate();
  load_slot(key, function_.outer, brand);
  init_cache(out_.emit<op::DefineElement>(kReceiverRegister, key, constant_register(Value::boolean(true))));
}

void FunctionCompiler::run_initializer(const FunctionSummary& initializer, Register receiver) {
  out_.set_position(initializer.start);
  call_method(kNoRegister, receiver,
              [&](Register to) { closure(to, initializer, String::intern("<static_initializer>")); });
}

// ECMA-262, InitializeInstanceElements
void FunctionCompiler::initialize_instance(Register instance) {
  const FunctionSummary& constructor = *function_.receiver_owner();
  if (!constructor.has_initializer) return;
  call_method(kNoRegister, instance,
              [&](Register to) { load_hidden(to, constructor.outer, Word::Initializer); });
}

void FunctionCompiler::default_derived_constructor() {
  // A few arguments are passed on by an ordinary Construct, which needs no array and can be inlined.
  constexpr int kMostPassed = 3;
  code_->parameter_count = kMostPassed;
  const Register instance = allocate();
  const Register count = allocate();
  const Register first = allocate(3 + kMostPassed);
  const Register parent = nth(first, 1);
  Label done;
  out_.emit<op::ArgumentCount>(count);
  out_.move(first, kNewTargetRegister);
  out_.emit<op::GetPrototype>(parent, kCalleeRegister);
  for (int passed = 0; passed <= kMostPassed; passed++) {
    Label has_more;
    if (passed > 0) out_.move(nth(first, 2 + passed), nth(kFirstArgumentRegister, passed - 1));
    out_.load(instance, Value::int32(passed));
    out_.branch<op::JumpIfStrictEqual>(false, has_more, count, instance);
    emit_call(Opcode::kConstruct, instance, first, 3 + passed);
    out_.jump(done);
    out_.bind(has_more);
  }
  out_.emit<op::NewRest>(instance);
  out_.emit<op::ConstructSpread>(instance, parent, first, instance);
  out_.bind(done);
  initialize_instance(instance);
  out_.emit<op::Return>(instance);
}

// Throws unless the object has this private method or accessor.
void FunctionCompiler::check_brand(const Variable* name, Register object) {
  const Temporaries temporaries(*this);
  const Register brand = allocate();
  load_hidden(brand, name->environment, name->is_static ? Word::StaticHome : Word::Brand);
  if (!name->is_static) return init_cache(out_.emit<op::GetElement>(brand, object, brand));
  Label is_class;
  out_.branch<op::JumpIfStrictEqual>(true, is_class, object, brand);
  throw_error(Failure::kPrivateStaticReceiver, atom(name->name));
  out_.bind(is_class);
}

void FunctionCompiler::load_private_method(const Reference& place, Register to) {
  const Variable* name = private_name_of(place.node);
  const auto load_function = [&](Register function) {
    load_slot(function, name->environment, name->environment->find(name->name));
  };
  check_brand(name, place.object);
  if (name->kind == BindingKind::PrivateSetter)
    return throw_error(Failure::kPrivateWithoutGetter, atom(name->name));
  name->kind == BindingKind::PrivateMethod ? load_function(to) : call_method(to, place.object, load_function);
}

void FunctionCompiler::store_private_method(const Reference& place, Register value) {
  const Variable* name = private_name_of(place.node);
  check_brand(name, place.object);
  if (name->kind == BindingKind::PrivateMethod)
    return throw_error(Failure::kPrivateMethodWrite, atom(name->name));
  if (name->kind == BindingKind::PrivateGetter)
    return throw_error(Failure::kPrivateWithoutSetter, atom(name->name));
  const auto load_setter = [&](Register function) {
    load_slot(function, name->environment, name->environment->find_setter(name->name));
  };
  call_method(kNoRegister, place.object, load_setter, value);
}

// `#name in object`
void FunctionCompiler::has_private(const ast::Binary* node, Register to) {
  Variable* name = node->left->as<ast::Identifier>()->variable;
  const Register object = operand(node->right);
  const Register key = allocate();
  const bool is_field = name->kind == BindingKind::PrivateField;
  if (is_field) {
    read(name, key);
  } else {
    load_hidden(key, name->environment, name->is_static ? Word::StaticHome : Word::Brand);
  }
  out_.set_position(node->position);
  if (is_field || !name->is_static) return init_cache(out_.emit<op::HasElement>(to, object, key));
  Label is_object;
  out_.branch<op::JumpIfObject>(true, is_object, object);
  throw_error(Failure::kPrivateInPrimitive, atom(name->name));
  out_.bind(is_object);
  materialize(to, [&](Label& if_false) { out_.branch<op::JumpIfStrictEqual>(false, if_false, object, key); });
}

}  // namespace tercel::compile
