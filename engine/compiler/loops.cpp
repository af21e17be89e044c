// Loops.

#include "engine/compiler/loops.h"

#include "engine/compiler/assignments.h"
#include "engine/compiler/calls.h"
#include "engine/compiler/conditions.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/patterns.h"
#include "engine/compiler/statements.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using Form = ast::Declaration::Form;

bool has_checked_variable(const ast::Scope* scope) {
  for (const Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->is_checked) return true;
  }
  return false;
}

// Whether a closure, or an eval, may capture the variables of a `for` while they are being declared.
bool may_capture(const ast::Declaration* declaration) {
  for (const Node* node : declaration->declarators) {
    const auto* declarator = node->as<ast::Binary>();
    const Node* value = declarator->right;
    if (is_pattern(declarator->left)) return true;
    if (value && !value->is(NodeKind::Number) && !value->is(NodeKind::Identifier)) return true;
  }
  return false;
}

void iterate(Unit& unit, const ast::Loop* node) {
  // Each iteration has its own copy of the `let`s that closures capture.
  const auto* declaration = node->scope ? node->initializer->as<ast::Declaration>() : nullptr;
  const bool copies = declaration && declaration->form == Form::Let && node->scope->environment;
  const auto copy_variables = [&] {
    const Register environment = unit.scopes.environment_register(node->scope->environment);
    unit.out.emit<op::CloneEnvironment>(environment, environment).count =
        node->scope->environment->bindings.size();
  };
  if (copies && may_capture(declaration)) copy_variables();

  Label done;
  const bool tests_last = node->is(NodeKind::DoWhile);
  const Assembler::LoopHeader header = unit.out.begin_loop();
  if (node->test && !tests_last) branch(unit, node->test, false, done);
  with_target(unit, {node, true}, [&] { statement(unit, node->body); });
  if (copies) copy_variables();
  if (node->update) discard(unit, node->update);
  if (tests_last) branch(unit, node->test, false, done);
  unit.out.set_position(node->start);
  unit.out.end_loop(header);
  unit.out.bind(done);
}

// Evaluates what a for-in or for-of goes through, where the loop's own variables are uninitialized.
Register loop_subject(Unit& unit, const ast::ForEach* node) {
  if (node->target->is(NodeKind::Declaration) && node->target->as<ast::Declaration>()->form == Form::Var) {
    declaration(unit, node->target->as<ast::Declaration>());
  }
  const bool needs_scope = node->scope && (node->scope->environment || has_checked_variable(node->scope));
  const bool is_just_a_name =
      node->subject->is(NodeKind::Identifier) && node->scope && !has_checked_variable(node->scope);
  const bool opens = needs_scope && !is_just_a_name;
  if (opens) open_scope(unit, node->scope);
  const Register subject = lasting_operand(unit, node->subject);
  if (opens) unit.scopes.leave();
  blame(unit, node->subject);
  return subject;
}

void loop_body(Unit& unit, const ast::ForEach* node, Register item) {
  const auto* declaration =
      node->target->is(NodeKind::Declaration) ? node->target->as<ast::Declaration>() : nullptr;
  Node* target = declaration ? declaration->declarators[0]->as<ast::Binary>()->left : node->target;
  const bool is_bound = adopt(unit, target, item);
  with_target(unit, {node, true}, [&] {
    in_scope(unit, node->scope, [&] {
      unit.out.set_position(target->start);
      if (declaration) add_disposable(unit, declaration->form, item);
      if (!is_bound) bind(unit, target, item);
      statement(unit, node->body);
    });
  });
  unit.out.set_position(node->start);
}

}  // namespace

void loop(Unit& unit, const ast::Loop* node) {
  in_scope(unit, node->scope, [&] {
    if (Node* initializer = node->initializer) {
      initializer->is(NodeKind::Declaration) ? statement(unit, initializer) : discard(unit, initializer);
    }
    with_target(unit, {node}, [&] { iterate(unit, node); });
  });
}

void for_in(Unit& unit, const ast::ForEach* node) {
  const Register object = loop_subject(unit, node);
  const Register keys = unit.registers.allocate();
  const Register key = unit.registers.allocate();
  unit.out.emit<op::ForInKeys>(keys, object);
  const Register index = constant_register(unit, Literal::int32(0));
  Label next;
  Label done;
  const Assembler::LoopHeader header = unit.out.begin_loop();
  unit.out.emit<op::ForInKey>(key, keys, index);
  unit.out.branch<op::JumpIfHole>(true, done, key);
  unit.out.emit<op::Increment>(index, index);
  unit.out.branch<op::JumpIfStillThere>(false, next, object, key, keys);
  loop_body(unit, node, key);
  unit.out.bind(next);
  unit.out.end_loop(header);
  unit.out.bind(done);
}

// ECMA-262, IteratorStepValue
void step_loop(Unit& unit, const Iteration& iteration, Register item, Label& if_done) {
  Label is_native;
  Label has_item;
  unit.out.branch<op::JumpIfScripted>(false, is_native, iteration.cursor);
  {
    const Temporaries temporaries(unit.registers);
    const Register result = unit.registers.allocate();
    call_method(unit, result, iteration.iterator,
                [&](Register callee) { unit.out.move(callee, iteration.cursor); });
    unit.out.emit<op::CheckIteratorResult>(result);
    get_property(unit, item, result, unit.constants.text("done"));
    unit.out.branch<op::JumpIfTruthy>(true, if_done, item);
    get_property(unit, item, result, unit.constants.text("value"));
  }
  unit.out.jump(has_item);
  unit.out.bind(is_native);
  step_iterator(unit, iteration, item, if_done);
  unit.out.bind(has_item);
}

void for_of(Unit& unit, const ast::ForEach* node) {
  const Iteration iteration = open_iterator(unit, loop_subject(unit, node));
  Region region{unit.registers.allocate()};
  const Register item = unit.registers.allocate();
  Label done;
  const Assembler::LoopHeader header = unit.out.begin_loop();
  step_loop(unit, iteration, item, done);
  in_region(unit, region, [&] { loop_body(unit, node, item); });
  unit.out.end_loop(header);
  finish_region(
      unit, region, [&] { close_iterator(unit, iteration, false); },
      [&] { close_iterator(unit, iteration, true); });
  unit.out.bind(done);
}

void for_await(Unit& unit, const ast::ForEach* node) {
  const Register iterator = unit.registers.allocate();
  const Register next = unit.registers.allocate();
  const Register result = unit.registers.allocate();
  unit.out.emit<op::GetAsyncIterator>(iterator, loop_subject(unit, node));
  get_property(unit, next, iterator, unit.constants.text("next"));
  Region region{unit.registers.allocate()};
  const Register item = unit.registers.allocate();
  Label done;
  unit.out.set_position(node->start);
  const Assembler::LoopHeader header = unit.out.begin_loop();
  call_method(unit, result, iterator, [&](Register to) { unit.out.move(to, next); });
  await(unit, result, result);
  unit.out.emit<op::CheckIteratorResult>(result);
  get_property(unit, item, result, unit.constants.text("done"));
  unit.out.branch<op::JumpIfTruthy>(true, done, item);
  get_property(unit, item, result, unit.constants.text("value"));
  in_region(unit, region, [&] { loop_body(unit, node, item); });
  unit.out.end_loop(header);

  const auto close = [&] {
    Label closed;
    unit.out.emit<op::CallIteratorReturn>(result, iterator);
    unit.out.branch<op::JumpIfHole>(true, closed, result);
    await(unit, result, result);
    unit.out.emit<op::CheckIteratorResult>(result);
    unit.out.bind(closed);
  };
  finish_region(unit, region, close, [&] { try_catch(unit, close, [](Register) {}); });
  unit.out.bind(done);
}

}  // namespace tercel::compile
