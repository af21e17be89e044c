// Jumps out of statements, and what must run on the way: handlers, `finally` and disposal.

#include "engine/compiler/control_flow.h"

#include <algorithm>

#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/patterns.h"
#include "engine/compiler/statements.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {

namespace {

// With a `disposal`, an exception is added to that, and the finalizer is what throws it.
void try_finally(Unit& unit, Action body, Action finalizer, Register disposal = kNoRegister) {
  // The token says how to go on after the finalizer. The exits follow these two.
  enum : uint8_t { kNormal, kThrow, kFirstExit };
  const Temporaries temporaries(unit.registers);
  const Register token = unit.registers.allocate();
  Region region{unit.registers.allocate()};
  in_region(unit, region, body);

  Label start;
  const auto enter = [&](size_t reason, bool has_value) {
    unit.out.load(token, Literal::int32(static_cast<int32_t>(reason)));
    if (!has_value) unit.out.load(region.value, Literal::undefined());
    unit.out.jump(start);
  };
  const bool can_complete = unit.out.is_reachable();
  enter(kNormal, false);
  for (size_t i = 0; i < region.exits.size(); i++) {
    unit.out.bind(region.exits[i].label);
    enter(kFirstExit + i, !region.exits[i].destination.statement);
  }
  unit.out.begin_handler(region.range, region.value);
  if (disposal != kNoRegister) unit.out.emit<op::AddDisposalError>(disposal, region.value);
  enter(kThrow, true);

  unit.out.bind(start);
  finalizer();
  Label done;
  if (can_complete) unit.out.branch<op::JumpIfTruthy>(false, done, token);
  for (size_t i = 0; i < region.exits.size(); i++) {
    const Temporaries comparison(unit.registers);
    Label next;
    const Register reason = constant_register(unit, Literal::int32(static_cast<int32_t>(kFirstExit + i)));
    unit.out.branch<op::JumpIfStrictEqual>(false, next, token, reason);
    leave(unit, region.exits[i].destination, region.value);
    unit.out.bind(next);
  }
  unit.out.emit<op::Throw>(region.value);
  unit.out.bind(done);
}

}  // namespace

void leave(Unit& unit, Destination destination, Register value) {
  if (!unit.out.is_reachable()) return;
  const JumpTargets::Stop stop = unit.jumps.first_stop(destination);
  if (stop.label) return unit.out.jump(*stop.label);
  if (!stop.region) return finish_return(unit, value);
  const Register carried = stop.region->value;
  if (!destination.statement)
    value == kNoRegister ? unit.out.load(carried, Literal::undefined()) : unit.out.move(carried, value);
  unit.out.jump(stop.region->exit_to(destination));
}

Label* plain_jump_target(Unit& unit, const Node* node) {
  if (node->is(NodeKind::Block) && node->as<ast::Block>()->statements.size() == 1) {
    node = node->as<ast::Block>()->statements[0];
  }
  if (!node->is(NodeKind::Break) && !node->is(NodeKind::Continue)) return nullptr;
  return unit.jumps.first_stop({node->as<ast::Jump>()->target, node->is(NodeKind::Continue)}).label;
}

void with_target(Unit& unit, Destination destination, Action body) {
  Label end;
  unit.jumps.with_label(destination, end, body);
  unit.out.bind(end);
}

void in_region(Unit& unit, Region& region, Action body) {
  region.range = unit.out.begin_try();
  unit.jumps.with_region(region, body);
  unit.out.end_try(region.range);
}

void finish_region(Unit& unit, Region& region, Action on_exit, Action on_throw) {
  Label done;
  unit.out.jump(done);
  for (Region::Exit& exit : region.exits) {
    unit.out.bind(exit.label);
    on_exit();
    leave(unit, exit.destination, region.value);
  }
  unit.out.begin_handler(region.range, region.value);
  on_throw();
  unit.out.emit<op::Throw>(region.value);
  unit.out.bind(done);
}

void try_catch(Unit& unit, Action body, absl::FunctionRef<void(Register)> handler) {
  Label done;
  Assembler::TryRange range = unit.out.begin_try();
  {
    const Temporaries temporaries(unit.registers);
    body();
  }
  unit.out.end_try(range);
  unit.out.jump(done);
  const Temporaries temporaries(unit.registers);
  const Register exception = unit.registers.allocate();
  unit.out.begin_handler(range, exception);
  handler(exception);
  unit.out.bind(done);
}

void try_statement(Unit& unit, const ast::Try* node) {
  const auto handle = [&](Register exception) {
    reset_completion(unit);
    const bool is_bound = !node->parameter || adopt(unit, node->parameter, exception);
    in_scope(unit, node->catch_scope, [&] {
      if (!is_bound) bind(unit, node->parameter, exception);
      statement(unit, node->handler);
    });
  };
  const auto block = [&] { statement(unit, node->block); };
  const auto body = [&] { node->handler ? try_catch(unit, block, handle) : block(); };
  reset_completion(unit);
  if (!node->finalizer) return body();
  try_finally(unit, body, [&] {
    if (unit.completion == kNoRegister) return statement(unit, node->finalizer);
    // The finalizer's own value counts only if it jumps out.
    const Register saved = unit.registers.allocate();
    unit.out.move(saved, unit.completion);
    reset_completion(unit);
    statement(unit, node->finalizer);
    unit.out.move(unit.completion, saved);
  });
}

void with_disposal(Unit& unit, Action body) {
  const ast::Disposal kind = unit.scopes.innermost().disposal;
  if (kind == ast::Disposal::None) return body();
  const Register disposal = unit.registers.allocate();
  unit.scopes.set_disposal(disposal);
  unit.out.emit<op::NewDisposal>(disposal);
  const auto dispose = [&] {
    const Register pending = unit.registers.allocate();
    if (kind == ast::Disposal::Sync) {
      unit.out.emit<op::ContinueDisposal>(pending, disposal);
      return;
    }
    Label done;
    const Assembler::LoopHeader header = unit.out.begin_loop();
    unit.out.emit<op::ContinueDisposal>(pending, disposal);
    unit.out.branch<op::JumpIfHole>(true, done, pending);
    try_catch(
        unit, [&] { await(unit, pending, pending); },
        [&](Register error) { unit.out.emit<op::AddDisposalError>(disposal, error); });
    unit.out.end_loop(header);
    unit.out.bind(done);
  };
  try_finally(unit, body, dispose, disposal);
}

}  // namespace tercel::compile
