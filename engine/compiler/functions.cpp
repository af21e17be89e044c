// How a function starts, returns and suspends.

#include "engine/compiler/functions.h"

#include "engine/compiler/arguments.h"
#include "engine/compiler/classes.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/patterns.h"
#include "engine/compiler/statements.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using Kind = ast::FunctionKind;

// Whether the statement, if it ends normally, replaces the completion value of those before it.
bool has_value(const Node* node) {
  switch (node->kind) {
    case NodeKind::Empty:
    case NodeKind::Debugger:
    case NodeKind::Declaration:
    case NodeKind::FunctionDeclaration:
    case NodeKind::Block:
    case NodeKind::Labeled: return false;
    default: return true;
  }
}

void bind_implicit_names(Unit& unit) {
  const Temporaries temporaries(unit.registers);
  Variable* receiver = unit.body.receiver;
  if (receiver && unit.function.kind != Kind::DerivedConstructor && unit.function.kind != Kind::Module) {
    Register value = kReceiverRegister;
    if (!unit.is_strict && !unit.function.is_top_level()) {
      value = receiver->location == Location::Register ? static_cast<Register>(receiver->index)
                                                       : unit.registers.allocate();
      unit.out.emit<op::CoerceThis>(value, kReceiverRegister);
    }
    write(unit, receiver, value);
  }
  if (unit.body.new_target) write(unit, unit.body.new_target, kNewTargetRegister);
  if (unit.body.callee) write(unit, unit.body.callee, kCalleeRegister);
  if (unit.body.own_name) write(unit, unit.body.own_name, kCalleeRegister);
  if (unit.body.arguments) bind_arguments(unit);
}

void bind_parameters(Unit& unit) {
  const Temporaries temporaries(unit.registers);
  const size_t count = unit.function.parameter_count;
  Node* rest =
      count < unit.body.parameters.size() ? unit.body.parameters[count]->as<ast::Unary>()->operand : nullptr;
  Register rest_value = kNoRegister;
  if (rest) {
    rest_value = writable_register(unit, rest);
    if (rest_value == kNoRegister || rest->as<ast::Identifier>()->variable->is_checked)
      rest_value = unit.registers.allocate();
    unit.out.emit<op::NewRest>(rest_value).count = count;
  }
  if (unit.function.kind == Kind::BaseConstructor) initialize_instance(unit, kReceiverRegister);

  for (size_t i = 0; i < count; i++) {
    Node* target = unit.body.parameters[i];
    const Register argument = nth(kFirstArgumentRegister, i);
    if (target->is(NodeKind::Assign)) {
      apply_default(unit, target->as<ast::Binary>(), argument);
      target = target->as<ast::Binary>()->left;
    }
    // Of parameters with one name, the last has the register already.
    if (writable_register(unit, target) < kFirstArgumentRegister) bind(unit, target, argument);
  }
  if (rest) bind(unit, rest, rest_value);
}

void compile_statements(Unit& unit) {
  NodeList nodes = unit.body.statements;
  if (unit.function.kind != Kind::Script && unit.function.kind != Kind::Eval) {
    if (unit.function.kind == Kind::ClassInitializer && !unit.function.is_static) add_brand(unit);
    with_disposal(unit, [&] { statements(unit, nodes); });
    return finish_return(unit, kNoRegister);
  }
  size_t unobserved = nodes.empty() ? 0 : nodes.size() - 1;
  while (unobserved > 0 && !has_value(nodes[unobserved])) --unobserved;
  statements(unit, nodes.first(unobserved));
  unit.completion = unit.registers.allocate();
  unit.registers.place(&unit.completion_variable, unit.completion);
  reset_completion(unit);
  statements(unit, nodes.subspan(unobserved));
  finish_return(unit, unit.completion);
}

void suspend_at_start(Unit& unit) {
  const Temporaries temporaries(unit.registers);
  Label start;
  if (unit.function.is_generator) unit.out.emit<op::NewGenerator>(unit.coroutine, kCalleeRegister);
  unit.out.branch<op::SaveFrame>(true, start, unit.coroutine);
  unit.out.emit<op::Return>(unit.function.is_generator ? unit.coroutine
                                                       : constant_register(unit, Literal::undefined()));
  unit.out.bind(start);
}

void compile_body(Unit& unit) {
  if (unit.function.is_class_constructor()) {
    Label is_construction;
    unit.out.branch<op::JumpIfUndefined>(false, is_construction, kNewTargetRegister);
    throw_error(unit, Failure::kConstructorWithoutNew);
    unit.out.bind(is_construction);
  }
  if (unit.function.kind == Kind::DerivedConstructor && unit.function.is_default_constructor) {
    return default_derived_constructor(unit);
  }

  // What arrives in a register of the frame stays there, unless it is captured.
  const auto keep_in = [&](Variable* variable, Register target) {
    if (variable && variable->location == Location::Register) unit.registers.place(variable, target);
  };
  if (unit.function.kind != Kind::DerivedConstructor && (unit.is_strict || unit.function.is_top_level())) {
    keep_in(unit.body.receiver, kReceiverRegister);
  }
  keep_in(unit.body.new_target, kNewTargetRegister);
  keep_in(unit.body.callee, kCalleeRegister);
  keep_in(unit.body.own_name, kCalleeRegister);
  for (size_t i = 0; i < unit.function.parameter_count; i++) {
    Node* target = unit.body.parameters[i];
    if (target->is(NodeKind::Assign)) target = target->as<ast::Binary>()->left;
    if (target->is(NodeKind::Identifier) && !target->as<ast::Identifier>()->variable->is_checked) {
      adopt(unit, target, nth(kFirstArgumentRegister, i));
    }
  }

  open_scope(unit, unit.body.scope);
  bind_implicit_names(unit);
  bind_parameters(unit);
  if (unit.body.body_scope != unit.body.scope) open_scope(unit, unit.body.body_scope);
  if (unit.function.kind == Kind::Script) declare_globals(unit, unit.body.scope);
  if (unit.function.kind == Kind::Eval && !unit.is_strict) declare_in_caller(unit, unit.body.scope);
  hoist_functions(unit, unit.body.body_scope);
  if (unit.function.is_generator || unit.function.kind == Kind::Module) suspend_at_start(unit);
  compile_statements(unit);
}

}  // namespace

void compile_whole(Unit& unit) {
  unit.out.set_position(unit.function.start);
  if (unit.function.kind == Kind::Module) {
    unit.coroutine = kFirstArgumentRegister;
    compile_body(unit);
  } else if (unit.function.is_generator) {
    unit.coroutine = unit.registers.allocate();
    compile_body(unit);
  } else if (unit.function.is_async) {
    unit.coroutine = unit.registers.allocate();
    unit.out.emit<op::NewAsyncCall>(unit.coroutine);
    try_catch(
        unit, [&] { compile_body(unit); },
        [&](Register error) {
          unit.out.emit<op::RejectAsyncCall>(error, unit.coroutine, error);
          unit.out.emit<op::Return>(error);
        });
  } else {
    compile_body(unit);
  }
}

void finish_return(Unit& unit, Register result) {
  if (!unit.out.is_reachable()) return;
  const Temporaries temporaries(unit.registers);
  if (unit.function.kind == Kind::DerivedConstructor) {
    if (result != kNoRegister) {
      Label is_undefined;
      unit.out.branch<op::JumpIfUndefined>(true, is_undefined, result);
      unit.out.emit<op::Return>(result);
      unit.out.bind(is_undefined);
    }
    result = read(unit, unit.body.receiver, unit.registers.allocate());
  }
  if (result == kNoRegister) result = constant_register(unit, Literal::undefined());
  if (unit.function.is_async && !unit.function.is_generator && unit.function.kind != Kind::Module) {
    const Register promise = unit.registers.allocate();
    unit.out.emit<op::ResolveAsyncCall>(promise, unit.coroutine, result);
    result = promise;
  }
  unit.out.emit<op::Return>(result);
}

void closure(Unit& unit, Register to, const FunctionSummary& function, Pooled name, Pooled display_name) {
  if (!unit.out.is_reachable()) return;
  const uint32_t inner = unit.out.add_function(
      {&function, function.name ? unit.constants.text(function.name) : name, display_name});
  unit.out.emit<op::NewClosure>(to, unit.scopes.environment_register(function.outer)).function = inner;
}

void await(Unit& unit, Register to, Register operand) {
  const Temporaries temporaries(unit.registers);
  const Register result = unit.registers.scratch(to);
  Label resumed;
  unit.out.emit<op::Await>(result, unit.coroutine, operand);
  unit.out.branch<op::SaveFrame>(true, resumed, unit.coroutine);
  unit.out.emit<op::Return>(result);
  unit.out.bind(resumed);
  unit.out.emit<op::ResumedValueOrThrow>(to, unit.coroutine);
}

void yield(Unit& unit, const ast::Unary* node, Register to) {
  const Register spare = unit.registers.scratch(to);
  Register value = spare;
  if (node->operand) {
    value = evaluate(unit, node->operand, spare);
  } else {
    unit.out.load(spare, Literal::undefined());
  }
  unit.out.set_position(node->start);
  if (node->is(NodeKind::YieldStar)) {
    unit.out.set_position(node->start, span_of(node->operand));
    unit.out.emit<op::Delegate>(unit.coroutine, value);
    unit.out.load(spare, Literal::undefined());
    value = spare;
  } else if (unit.function.is_async) {
    await(unit, spare, value);
    value = spare;
  }

  Label resumed;
  Label is_next;
  unit.out.branch<op::SaveFrame>(true, resumed, unit.coroutine);
  unit.out.emit<op::Return>(value);
  unit.out.bind(resumed);
  unit.out.emit<op::ResumedMode>(spare, unit.coroutine);
  unit.out.branch<op::JumpIfTruthy>(false, is_next, spare);
  unit.out.emit<op::ResumedValueOrThrow>(spare, unit.coroutine);
  leave(unit, {}, spare);
  unit.out.bind(is_next);
  unit.out.emit<op::ResumedValue>(to, unit.coroutine);
}

}  // namespace tercel::compile
