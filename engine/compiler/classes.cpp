// Classes, their fields and their private methods.
//
// A private field is a property whose key is a private symbol. Private methods and accessors are variables of
// the class's scope, and an instance that may use them has one more private field: the class's brand.

#include "engine/compiler/classes.h"

#include "engine/compiler/assignments.h"
#include "engine/compiler/calls.h"
#include "engine/compiler/conditions.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/literals.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using ast::Property;

const Variable* private_name_of(const Node* member) {
  return member->as<ast::Member>()->key->as<ast::Identifier>()->variable;
}

void create_private_names(Unit& unit, const ast::Class* node, Pooled class_name) {
  const Temporaries temporaries(unit.registers);
  const Register symbol = unit.registers.allocate();
  for (Variable* variable = node->body_scope->variables; variable; variable = variable->next) {
    const bool is_brand = variable->name->word == Word::Brand;
    if (variable->kind != BindingKind::PrivateField && !is_brand) continue;
    // Messages tell a brand from a field by the lack of a `#`.
    unit.out.emit<op::NewPrivateName>(symbol).name = !is_brand    ? unit.constants.text(variable->name)
                                                     : class_name ? class_name
                                                                  : unit.constants.text("anonymous");
    write(unit, variable, symbol);
  }
}

void define_member(Unit& unit, const ast::Property* member, Register home) {
  const Temporaries temporaries(unit.registers);
  if (member->form == Property::Form::Field) {
    return write(unit, member->value->as<ast::Identifier>()->variable,
                 evaluate_key(unit, member->key, unit.registers.allocate()));
  }
  if (!member->key->is(NodeKind::PrivateName)) return define_method(unit, home, member, false);
  Variable* variable = member->key->as<ast::Identifier>()->variable;
  const Register function = unit.registers.allocate();
  closure(unit, function, *member->value->as<ast::Function>()->summary, method_name(unit, member));
  if (member->form == Property::Form::Setter) {
    store_slot(unit, variable->environment, variable->environment->find_setter(variable->name), function);
  } else {
    write(unit, variable, function);
  }
}

// Throws unless the object has this private method or accessor.
void check_brand(Unit& unit, const Variable* name, Register object) {
  const Temporaries temporaries(unit.registers);
  const Register brand = unit.registers.allocate();
  load_hidden(unit, brand, name->environment, name->is_static ? Word::StaticHome : Word::Brand);
  if (!name->is_static) return init_cache(unit, unit.out.emit<op::GetElement>(brand, object, brand));
  Label is_class;
  unit.out.branch<op::JumpIfStrictEqual>(true, is_class, object, brand);
  throw_error(unit, Failure::kPrivateStaticReceiver, unit.constants.text(name->name));
  unit.out.bind(is_class);
}

}  // namespace

void class_literal(Unit& unit, const ast::Class* node, Register to, Pooled name, Register computed_name) {
  if (!unit.limits.can_descend()) return;
  const Temporaries temporaries(unit.registers);
  const Override strict(unit.is_strict, true);
  if (node->binding) name = unit.constants.text(node->binding->name);
  const Register constructor = unit.registers.scratch(to);
  const Register prototype = unit.registers.allocate();
  open_scope(unit, node->name_scope);
  const Register heritage =
      node->heritage ? operand(unit, node->heritage) : constant_register(unit, Literal::hole());
  open_scope(unit, node->body_scope);
  create_private_names(unit, node, name);
  const ScopeInfo* environment = node->body_scope->environment;
  const auto store_hidden = [&](Word word, Register value) {
    if (environment && environment->find(word)) store_slot(unit, environment, environment->find(word), value);
  };

  closure(unit, constructor, *node->constructor, name);
  if (computed_name != kNoRegister) unit.out.emit<op::SetFunctionName>(constructor, computed_name);
  blame(unit, node->heritage ? node->heritage : node);
  unit.out.emit<op::DefineClass>(prototype, constructor, heritage);
  store_hidden(Word::Home, prototype);
  store_hidden(Word::StaticHome, constructor);
  for (const Node* member : node->members) {
    define_member(unit, member->as<Property>(), member->as<Property>()->is_static ? constructor : prototype);
  }
  if (node->instance_initializer) {
    const Register initializer = unit.registers.allocate();
    closure(unit, initializer, *node->instance_initializer,
            unit.constants.text("<instance_members_initializer>"));
    store_hidden(Word::Initializer, initializer);
  }
  if (node->binding && node->binding->is_used) initialize(unit, node->binding, constructor);
  if (node->static_initializer) run_initializer(unit, *node->static_initializer, constructor);
  unit.scopes.leave();
  unit.scopes.leave();
  unit.out.move(to, constructor);
}

void define_field(Unit& unit, const ast::Field* field) {
  define_value(unit, kReceiverRegister, field->key, field->key->is(NodeKind::Identifier), field->value);
}

void add_brand(Unit& unit) {
  const ast::Binding* brand = unit.function.outer->find(Word::Brand);
  if (!brand) return;
  const Temporaries temporaries(unit.registers);
  const Register key = unit.registers.allocate();
  load_slot(unit, key, unit.function.outer, brand);
  init_cache(unit, unit.out.emit<op::DefineElement>(kReceiverRegister, key,
                                                    constant_register(unit, Literal::boolean(true))));
}

void run_initializer(Unit& unit, const FunctionSummary& initializer, Register receiver) {
  unit.out.set_position(initializer.start);
  call_method(unit, kNoRegister, receiver, [&](Register to) {
    closure(unit, to, initializer, unit.constants.text("<static_initializer>"));
  });
}

void initialize_instance(Unit& unit, Register instance) {
  const FunctionSummary& constructor = *unit.function.receiver_owner();
  if (!constructor.has_initializer) return;
  call_method(unit, kNoRegister, instance,
              [&](Register to) { load_hidden(unit, to, constructor.outer, Word::Initializer); });
}

void default_derived_constructor(Unit& unit) {
  // A few arguments are passed on by an ordinary Construct, which needs no array and can be inlined.
  constexpr int kMostPassed = 3;
  unit.registers.set_parameter_count(kMostPassed);
  const Register instance = unit.registers.allocate();
  const Register count = unit.registers.allocate();
  const Register first = unit.registers.allocate(3 + kMostPassed);
  const Register parent = nth(first, 1);
  Label done;
  unit.out.emit<op::ArgumentCount>(count);
  unit.out.move(first, kNewTargetRegister);
  unit.out.emit<op::GetPrototype>(parent, kCalleeRegister);
  for (int passed = 0; passed <= kMostPassed; passed++) {
    Label has_more;
    if (passed > 0) unit.out.move(nth(first, 2 + passed), nth(kFirstArgumentRegister, passed - 1));
    unit.out.load(instance, Literal::int32(passed));
    unit.out.branch<op::JumpIfStrictEqual>(false, has_more, count, instance);
    emit_call(unit, Opcode::kConstruct, instance, first, 3 + passed);
    unit.out.jump(done);
    unit.out.bind(has_more);
  }
  unit.out.emit<op::NewRest>(instance);
  unit.out.emit<op::ConstructSpread>(instance, parent, first, instance);
  unit.out.bind(done);
  initialize_instance(unit, instance);
  unit.out.emit<op::Return>(instance);
}

void load_private_method(Unit& unit, const Reference& place, Register to) {
  const Variable* name = private_name_of(place.node);
  const auto load_function = [&](Register function) {
    load_slot(unit, function, name->environment, name->environment->find(name->name));
  };
  check_brand(unit, name, place.object);
  if (name->kind == BindingKind::PrivateSetter)
    return throw_error(unit, Failure::kPrivateWithoutGetter, unit.constants.text(name->name));
  name->kind == BindingKind::PrivateMethod ? load_function(to)
                                           : call_method(unit, to, place.object, load_function);
}

void store_private_method(Unit& unit, const Reference& place, Register value) {
  const Variable* name = private_name_of(place.node);
  check_brand(unit, name, place.object);
  if (name->kind == BindingKind::PrivateMethod)
    return throw_error(unit, Failure::kPrivateMethodWrite, unit.constants.text(name->name));
  if (name->kind == BindingKind::PrivateGetter)
    return throw_error(unit, Failure::kPrivateWithoutSetter, unit.constants.text(name->name));
  const auto load_setter = [&](Register function) {
    load_slot(unit, function, name->environment, name->environment->find_setter(name->name));
  };
  call_method(unit, kNoRegister, place.object, load_setter, value);
}

void has_private(Unit& unit, const ast::Binary* node, Register to) {
  Variable* name = node->left->as<ast::Identifier>()->variable;
  const Register object = operand(unit, node->right);
  const Register key = unit.registers.allocate();
  const bool is_field = name->kind == BindingKind::PrivateField;
  if (is_field) {
    read(unit, name, key);
  } else {
    load_hidden(unit, key, name->environment, name->is_static ? Word::StaticHome : Word::Brand);
  }
  unit.out.set_position(node->position);
  if (is_field || !name->is_static) return init_cache(unit, unit.out.emit<op::HasElement>(to, object, key));
  Label is_object;
  unit.out.branch<op::JumpIfObject>(true, is_object, object);
  throw_error(unit, Failure::kPrivateInPrimitive, unit.constants.text(name->name));
  unit.out.bind(is_object);
  materialize(unit, to,
              [&](Label& if_false) { unit.out.branch<op::JumpIfStrictEqual>(false, if_false, object, key); });
}

}  // namespace tercel::compile
