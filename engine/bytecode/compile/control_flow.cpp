// Jumps out of statements, and what must run on the way: handlers, `finally` and disposal.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {

// Goes to the destination, or to the way out of the innermost region before it. A return with no `value`
// returns undefined.
void FunctionCompiler::leave(Destination destination, Register value) {
  if (!out_.is_reachable()) return;
  for (size_t i = controls_.size(); i-- > 0;) {
    const Control& control = controls_[i];
    if (!control.region) {
      if (control.destination == destination) return out_.jump(*control.label);
      continue;
    }
    Region& region = *control.region;
    if (!destination.statement) {
      value == kNoRegister ? out_.load(region.value, Value()) : out_.move(region.value, value);
    }
    auto exit = std::find_if(region.exits.begin(), region.exits.end(),
                             [&](const Region::Exit& other) { return other.destination == destination; });
    if (exit == region.exits.end()) exit = region.exits.insert(exit, {destination, {}});
    return out_.jump(exit->label);
  }
  finish_return(value);
}

// Where the statement goes, if it is only a `break` or `continue` that leaves no region. Otherwise null.
Label* FunctionCompiler::plain_jump_target(const Node* node) const {
  if (node->is(NodeKind::Block) && node->as<ast::Block>()->statements.size() == 1) {
    node = node->as<ast::Block>()->statements[0];
  }
  if (!node->is(NodeKind::Break) && !node->is(NodeKind::Continue)) return nullptr;
  const Destination destination{node->as<ast::Jump>()->target, node->is(NodeKind::Continue)};
  for (auto control = controls_.rbegin(); control != controls_.rend() && !control->region; ++control) {
    if (control->destination == destination) return control->label;
  }
  return nullptr;
}

// Makes the end of `body` the destination.
void FunctionCompiler::with_target(Destination destination, Action body) {
  Label end;
  controls_.push_back({destination, &end});
  body();
  controls_.pop_back();
  out_.bind(end);
}

void FunctionCompiler::in_region(Region& region, Action body) {
  controls_.push_back({.region = &region});
  region.range = out_.begin_try();
  body();
  out_.end_try(region.range);
  controls_.pop_back();
}

// Emits the ways out of a region whose cleanup is short enough to repeat for each. Present code skips them.
void FunctionCompiler::finish_region(Region& region, Action on_exit, Action on_throw) {
  Label done;
  out_.jump(done);
  for (Region::Exit& exit : region.exits) {
    out_.bind(exit.label);
    on_exit();
    leave(exit.destination, region.value);
  }
  out_.begin_handler(region.range, region.value);
  on_throw();
  out_.emit<op::Throw>(region.value);
  out_.bind(done);
}

void FunctionCompiler::try_catch(Action body, absl::FunctionRef<void(Register)> handler) {
  Label done;
  Assembler::TryRange range = out_.begin_try();
  {
    const Temporaries temporaries(*this);
    body();
  }
  out_.end_try(range);
  out_.jump(done);
  const Temporaries temporaries(*this);
  const Register exception = allocate();
  out_.begin_handler(range, exception);
  handler(exception);
  out_.bind(done);
}

// With a `disposal`, an exception is added to that, and the finalizer is what throws it.
void FunctionCompiler::try_finally(Action body, Action finalizer, Register disposal) {
  // The token says how to go on after the finalizer. The exits follow these two.
  enum : uint8_t { kNormal, kThrow, kFirstExit };
  const Temporaries temporaries(*this);
  const Register token = allocate();
  Region region{allocate()};
  in_region(region, body);

  Label start;
  const auto enter = [&](size_t reason, bool has_value) {
    out_.load(token, Value::int32(static_cast<int32_t>(reason)));
    if (!has_value) out_.load(region.value, Value());
    out_.jump(start);
  };
  const bool can_complete = out_.is_reachable();
  enter(kNormal, false);
  for (size_t i = 0; i < region.exits.size(); i++) {
    out_.bind(region.exits[i].label);
    enter(kFirstExit + i, !region.exits[i].destination.statement);
  }
  out_.begin_handler(region.range, region.value);
  if (disposal != kNoRegister) out_.emit<op::AddDisposalError>(disposal, region.value);
  enter(kThrow, true);

  out_.bind(start);
  finalizer();
  Label done;
  if (can_complete) out_.branch<op::JumpIfTruthy>(false, done, token);
  for (size_t i = 0; i < region.exits.size(); i++) {
    const Temporaries comparison(*this);
    Label next;
    const Register reason = constant_register(Value::int32(static_cast<int32_t>(kFirstExit + i)));
    out_.branch<op::JumpIfStrictEqual>(false, next, token, reason);
    leave(region.exits[i].destination, region.value);
    out_.bind(next);
  }
  out_.emit<op::Throw>(region.value);
  out_.bind(done);
}

void FunctionCompiler::try_statement(const ast::Try* node) {
  const auto handle = [&](Register exception) {
    reset_completion();
    const bool is_bound = !node->parameter || adopt(node->parameter, exception);
    in_scope(node->catch_scope, [&] {
      if (!is_bound) bind(node->parameter, exception);
      statement(node->handler);
    });
  };
  const auto block = [&] { statement(node->block); };
  const auto body = [&] { node->handler ? try_catch(block, handle) : block(); };
  reset_completion();
  if (!node->finalizer) return body();
  try_finally(body, [&] {
    if (completion_ == kNoRegister) return statement(node->finalizer);
    // The finalizer's own value counts only if it jumps out.
    const Register saved = allocate();
    out_.move(saved, completion_);
    reset_completion();
    statement(node->finalizer);
    out_.move(completion_, saved);
  });
}

// Runs `body`, and then disposes of what the innermost scope's `using` declarations have added.
void FunctionCompiler::with_disposal(Action body) {
  const ast::Disposal kind = scopes_.back().scope->disposal;
  if (kind == ast::Disposal::None) return body();
  const Register disposal = scopes_.back().disposal = allocate();
  out_.emit<op::NewDisposal>(disposal);
  const auto dispose = [&] {
    const Register pending = allocate();
    if (kind == ast::Disposal::Sync) {
      out_.emit<op::ContinueDisposal>(pending, disposal);
      return;
    }
    Label done;
    const Assembler::LoopHeader header = out_.begin_loop();
    out_.emit<op::ContinueDisposal>(pending, disposal);
    out_.branch<op::JumpIfHole>(true, done, pending);
    try_catch([&] { await(pending, pending); },
              [&](Register error) { out_.emit<op::AddDisposalError>(disposal, error); });
    out_.end_loop(header);
    out_.bind(done);
  };
  try_finally(body, dispose, disposal);
}

}  // namespace tercel::compile
