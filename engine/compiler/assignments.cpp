// References, and the operators that write them.

#include "engine/compiler/assignments.h"

#include "engine/compiler/classes.h"
#include "engine/compiler/conditions.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/literals.h"
#include "engine/compiler/patterns.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {

using ast::Binary;
using ast::Identifier;
using ast::Member;

namespace {

Reference super_reference(Unit& unit, ast::Member* node) {
  Reference place{Reference::Kind::kSuper, node};
  place.receiver = operand(unit, node->object);
  if (node->key) {
    place.key = lasting_operand(unit, node->key);
  } else {
    place.name = unit.constants.text(node->name);
  }
  const FunctionSummary& method = *unit.function.receiver_owner();
  place.object = unit.registers.allocate();
  load_hidden(unit, place.object, method.outer, method.is_static ? Word::StaticHome : Word::Home);
  unit.out.emit<op::GetPrototype>(place.object, place.object);
  return place;
}

// For a reference that is both read and written: an object that is its key must be converted only once.
void convert_key_once(Unit& unit, Reference& place) {
  if (place.key == kNoRegister || is_primitive(place.node->as<Member>()->key)) return;
  const Register key = unit.registers.scratch(place.key);
  Label has_object;
  Label done;
  unit.out.move(key, place.key);
  place.key = key;
  unit.out.set_position(place.node->as<Member>()->position);
  unit.out.branch<op::JumpIfObject>(false, done, key);
  unit.out.branch<op::JumpIfNullish>(false, has_object, place.object);
  throw_error(unit, Failure::kIndexNullish);
  unit.out.bind(has_object);
  unit.out.emit<op::ToPropertyKey>(key, key);
  unit.out.bind(done);
}

Register assign_logical(Unit& unit, ast::Binary* node, Register to) {
  Reference place = reference(unit, node->left, node->right);
  convert_key_once(unit, place);
  const Register result = unit.registers.scratch(to);
  Label done;
  unit.out.move(result, load(unit, place, result));
  branch_if_short_circuit(unit, node->operation, result, done);
  unit.out.move(result, evaluate_for(unit, node->left, node->right, result));
  unit.out.set_position(node->position);
  store(unit, place, result);
  unit.out.bind(done);
  return result;
}

}  // namespace

void init_cache(Unit& unit, PropertyOperand& cache, Pooled name) {
  cache.name = name;
  cache.strict = unit.is_strict;
}

void get_property(Unit& unit, Register to, Register object, Pooled name) {
  init_cache(unit, unit.out.emit<op::GetProperty>(to, object), name);
}

Reference reference(Unit& unit, Node* target, const Node* later, Register spare) {
  using Kind = Reference::Kind;
  if (target->is(NodeKind::Identifier))
    return {Kind::kVariable, target, find_holder(unit, target->as<Identifier>())};
  if (!is_member(target)) {
    discard(unit, target);
    unit.out.set_position(target->start);
    throw_error(unit, Failure::kAssignToCall);
    return {Kind::kInvalid, target};
  }

  auto* member = target->as<Member>();
  if (member->object->is(NodeKind::Super)) return super_reference(unit, member);
  Reference place{Kind::kProperty, target};
  place.object = protect(unit, protect(unit, operand(unit, member->object, spare), member->key), later);
  if (member->is_optional) unit.out.branch<op::JumpIfNullish>(true, *unit.chain_end, place.object);
  if (member->is(NodeKind::PrivateMember) &&
      member->key->as<Identifier>()->variable->kind != BindingKind::PrivateField) {
    place.kind = Kind::kPrivateMethod;
    return place;
  }
  place.name = member->key ? plain_name(unit, member->key) : unit.constants.text(member->name);
  if (!place.name) {
    place.kind = Kind::kElement;
    place.key = protect(unit, operand(unit, member->key), later);
  }
  return place;
}

Register load(Unit& unit, const Reference& place, Register to) {
  using Kind = Reference::Kind;
  if (is_member(place.node)) unit.out.set_position(place.node->as<Member>()->position);
  switch (place.kind) {
    case Kind::kVariable: return load_variable_from(unit, place.object, place.node->as<Identifier>(), to);
    case Kind::kProperty: get_property(unit, to, place.object, place.name); break;
    case Kind::kElement: init_cache(unit, unit.out.emit<op::GetElement>(to, place.object, place.key)); break;
    case Kind::kPrivateMethod: load_private_method(unit, place, to); break;
    case Kind::kSuper:
      if (place.name) {
        init_cache(unit, unit.out.emit<op::GetSuperProperty>(to, place.object, place.receiver), place.name);
      } else {
        unit.out.emit<op::GetSuperElement>(to, place.object, place.key, place.receiver);
      }
      break;
    case Kind::kInvalid: break;
  }
  return to;
}

void store(Unit& unit, const Reference& place, Register value) {
  using Kind = Reference::Kind;
  const Temporaries temporaries(unit.registers);
  switch (place.kind) {
    case Kind::kVariable: store_variable_in(unit, place.object, place.node->as<Identifier>(), value); break;
    case Kind::kProperty:
      init_cache(unit, unit.out.emit<op::SetProperty>(place.object, value), place.name);
      break;
    case Kind::kElement:
      init_cache(unit, unit.out.emit<op::SetElement>(place.object, place.key, value));
      break;
    case Kind::kPrivateMethod: store_private_method(unit, place, value); break;
    case Kind::kSuper: {
      const Register key = place.name ? constant_register(unit, place.name) : place.key;
      unit.out.emit<op::SetSuperElement>(place.object, key, place.receiver, value).count = unit.is_strict;
      break;
    }
    case Kind::kInvalid: break;
  }
}

Register evaluate_for(Unit& unit, const Node* target, Node* value, Register to) {
  if (!is_anonymous_function(value)) return evaluate(unit, value, to);
  if (target->is(NodeKind::Identifier) && !target->is_parenthesized) {
    const ast::Name* name = target->as<Identifier>()->name;
    return evaluate_named(
        unit, value, to,
        name->word == Word::DefaultExport ? unit.constants.text("default") : unit.constants.text(name));
  }
  const Span span = span_of(target);
  if (!value->is(NodeKind::Function) || span.begin == span.end) return evaluate(unit, value, to);
  std::u16string path = unit.source.slice(span.begin, span.end).to_utf16();
  if (path.starts_with(u"this.")) path.erase(0, std::u16string_view(u"this.").size());
  constexpr std::u16string_view kPrototype = u".prototype.";
  if (const size_t found = path.find(kPrototype); found != std::u16string::npos) {
    path.erase(found, kPrototype.size() - 1);
  }
  closure(unit, to, *value->as<ast::Function>()->summary, {}, unit.constants.joined_text(path));
  return to;
}

Register assign_to(Unit& unit, Node* target, Node* value, Register to) {
  if (is_pattern(target)) {
    const Register source = lasting_operand(unit, value);
    blame(unit, value);
    bind(unit, target, source);
    return source;
  }
  if (const Register own = writable_register(unit, target); own != kNoRegister) {
    const auto* name = target->as<Identifier>();
    const bool is_declared = name->access == ast::NameUse::Declare;
    {
      const Registers::Initializing unread(unit.registers,
                                           is_declared && !name->variable->is_checked ? own : kNoRegister);
      unit.out.move(own, evaluate_for(unit, target, value, own));
    }
    if (is_declared) initialize(unit, name->variable, own);
    return own;
  }
  const Reference place = reference(unit, target, value);
  // It is too late if evaluating the value declares the name.
  Pooled doubtful =
      may_be_unresolvable(unit, target) ? unit.constants.text(target->as<Identifier>()->name) : Pooled();
  const Register is_declared = doubtful ? unit.registers.allocate() : kNoRegister;
  if (doubtful) unit.out.emit<op::HasGlobal>(is_declared).name = doubtful;
  const Register result = evaluate_for(unit, target, value, unit.registers.scratch(to));
  unit.out.set_position(is_member(target) ? target->as<Member>()->position : target->start);
  if (doubtful) {
    Label can_store;
    unit.out.branch<op::JumpIfTruthy>(true, can_store, is_declared);
    throw_error(unit, Failure::kNotDefined, doubtful);
    unit.out.bind(can_store);
  }
  store(unit, place, result);
  return result;
}

Register assign(Unit& unit, Binary* node, Register to) {
  if (node->operation == Token::Assign) return assign_to(unit, node->left, node->right, to);
  if (ast::is_short_circuit(node->operation)) return assign_logical(unit, node, to);
  Reference place = reference(unit, node->left, node->right);
  convert_key_once(unit, place);
  const Register own = writable_register(unit, node->left);
  const Register spare = unit.registers.scratch(to);
  const Register left = protect(unit, load(unit, place, spare), node->right);
  const Register result = own != kNoRegister ? own : spare;
  operate(unit, node, result, left, operand(unit, node->right, left == spare ? kNoRegister : spare));
  store(unit, place, result);
  return result;
}

Register update(Unit& unit, ast::Unary* node, Register to) {
  const Opcode opcode = node->operation == Token::Increment ? Opcode::kIncrement : Opcode::kDecrement;
  const bool gives_old_value = node->is(NodeKind::Postfix) && to != kNoRegister;
  Reference place = reference(unit, node->operand);
  convert_key_once(unit, place);
  const Register spare = unit.registers.scratch(to);
  Register old_value = load(unit, place, spare);
  unit.out.set_position(node->start);
  if (gives_old_value) {
    unit.out.emit<op::ToNumeric>(spare, old_value);
    old_value = spare;
  }
  Register new_value = writable_register(unit, node->operand);
  if (new_value == kNoRegister) new_value = gives_old_value ? unit.registers.allocate() : spare;
  unit.out.emit(opcode, {new_value, old_value});
  store(unit, place, new_value);
  return gives_old_value ? old_value : new_value;
}

}  // namespace tercel::compile
