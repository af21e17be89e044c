// `arguments`. Where the function allows, the object is not made until something needs it:
// `arguments.length`, `arguments[i]` and `f.apply(x, arguments)` read the frame instead.

#include "engine/compiler/arguments.h"

#include "engine/compiler/assignments.h"
#include "engine/compiler/calls.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {

namespace {

void create_arguments(Unit& unit, Register to) {
  if (!unit.function.has_mapped_arguments || unit.function.parameter_count == 0) {
    unit.out.emit<op::NewArguments>(to).count =
        !unit.function.is_strict && unit.function.has_simple_parameters;
    return;
  }
  const ScopeInfo* environment = unit.body.scope->environment;
  if (!unit.parameter_slots) {
    std::vector<Literal> slots(unit.function.parameter_count);
    std::vector<bool> is_mapped(environment->bindings.size());
    for (size_t i = unit.function.parameter_count; i-- > 0;) {
      const int32_t slot = unit.body.parameters[i]->as<ast::Identifier>()->variable->index;
      if (!is_mapped[slot]) slots[i] = Literal::int32(slot);
      is_mapped[slot] = true;
    }
    unit.parameter_slots = unit.constants.list(slots);
  }
  unit.out.emit<op::NewMappedArguments>(to, unit.scopes.environment_register(environment)).list =
      unit.parameter_slots;
}

bool is_deferred_arguments(Unit& unit, const Node* node) {
  return unit.deferred_arguments && node->is(NodeKind::Identifier) &&
         node->as<ast::Identifier>()->variable == unit.deferred_arguments &&
         unit.scopes.is_static(node->as<ast::Identifier>());
}

}  // namespace

void bind_arguments(Unit& unit) {
  Variable* variable = unit.body.arguments;
  const bool is_in_register = variable->location == Location::Register;
  const Register object = is_in_register ? static_cast<Register>(variable->index) : unit.registers.allocate();
  if (unit.function.can_defer_arguments && is_in_register && variable->kind == BindingKind::Arguments &&
      !variable->is_reassigned && unit.coroutine == kNoRegister) {
    unit.deferred_arguments = variable;
    return unit.out.load(object, Literal::hole());
  }
  create_arguments(unit, object);
  write(unit, variable, object);
}

Register materialize_arguments(Unit& unit) {
  const auto object = static_cast<Register>(unit.deferred_arguments->index);
  Label exists;
  unit.out.branch<op::JumpIfHole>(false, exists, object);
  create_arguments(unit, object);
  unit.out.bind(exists);
  return object;
}

bool read_arguments(Unit& unit, Node* node, Register to) {
  const auto* member = node->as<ast::Member>();
  const bool is_length = node->is(NodeKind::Member) && member->name->word == Word::Length;
  if (!is_deferred_arguments(unit, member->object) || (!is_length && !node->is(NodeKind::Index)))
    return false;
  const auto object = static_cast<Register>(unit.deferred_arguments->index);
  const Register key = is_length ? kNoRegister : operand(unit, member->key);
  const Register result = is_length ? to : unit.registers.scratch(to);
  Label exists;
  Label done;
  unit.out.set_position(member->position);
  if (unit.deferred_arguments->is_inspected) unit.out.branch<op::JumpIfHole>(false, exists, object);
  if (is_length) {
    unit.out.emit<op::ArgumentCount>(result);
    unit.out.jump(done);
    unit.out.bind(exists);
    get_property(unit, result, object, unit.constants.text("length"));
  } else {
    unit.out.emit<op::LoadArgument>(result, key);
    unit.out.branch<op::JumpIfHole>(false, done, result);
    create_arguments(unit, object);
    unit.out.bind(exists);
    init_cache(unit, unit.out.emit<op::GetElement>(result, object, key));
  }
  unit.out.bind(done);
  unit.out.move(to, result);
  return true;
}

bool forward_arguments(Unit& unit, const ast::Call* node, Register to, Register callee) {
  if (!node->callee->is(NodeKind::Member) || node->callee->as<ast::Member>()->name->word != Word::Apply ||
      node->arguments.size() != 2 || !is_deferred_arguments(unit, node->arguments[1])) {
    return false;
  }
  Label is_other;
  Label done;
  evaluate_into(unit, node->arguments[0], nth(callee, 2));
  set_call_position(unit, node);
  unit.out.branch<op::JumpIfHole>(false, is_other, unit.deferred_arguments->index);
  unit.out.branch<op::JumpIfApply>(false, is_other, callee, nth(callee, 1));
  unit.out.emit<op::ForwardArguments>(to, nth(callee, 1), nth(callee, 2));
  unit.out.jump(done);
  unit.out.bind(is_other);
  unit.out.move(nth(callee, 3), materialize_arguments(unit));
  emit_call(unit, Opcode::kCall, to, callee, 4);
  unit.out.bind(done);
  return true;
}

}  // namespace tercel::compile
