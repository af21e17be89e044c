// Loops.

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/runtime.h"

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

}  // namespace

void FunctionCompiler::loop(const ast::Loop* node) {
  in_scope(node->scope, [&] {
    if (Node* initializer = node->initializer) {
      initializer->is(NodeKind::Declaration) ? statement(initializer) : discard(initializer);
    }
    with_target({node}, [&] { iterate(node); });
  });
}

void FunctionCompiler::iterate(const ast::Loop* node) {
  // Each iteration has its own copy of the `let`s that closures capture.
  const auto* declaration = node->scope ? node->initializer->as<ast::Declaration>() : nullptr;
  const bool copies = declaration && declaration->form == Form::Let && node->scope->environment;
  const auto copy_variables = [&] {
    const Register environment = environment_register(node->scope->environment);
    out_.emit<op::CloneEnvironment>(environment, environment);
  };
  if (copies && may_capture(declaration)) copy_variables();

  Label done;
  const bool tests_last = node->is(NodeKind::DoWhile);
  const Assembler::LoopHeader header = out_.begin_loop();
  if (node->test && !tests_last) branch(node->test, false, done);
  with_target({node, true}, [&] { statement(node->body); });
  if (copies) copy_variables();
  if (node->update) discard(node->update);
  if (tests_last) branch(node->test, false, done);
  out_.set_position(node->start);
  out_.end_loop(header);
  out_.bind(done);
}

// Evaluates what a for-in or for-of goes through, where the loop's own variables are uninitialized.
Register FunctionCompiler::loop_subject(const ast::ForEach* node) {
  if (node->target->is(NodeKind::Declaration) && node->target->as<ast::Declaration>()->form == Form::Var) {
    declaration(node->target->as<ast::Declaration>());
  }
  const bool needs_scope = node->scope && (node->scope->environment || has_checked_variable(node->scope));
  const bool is_just_a_name =
      node->subject->is(NodeKind::Identifier) && node->scope && !has_checked_variable(node->scope);
  const bool opens = needs_scope && !is_just_a_name;
  if (opens) open_scope(node->scope);
  const Register subject = lasting_operand(node->subject);
  if (opens) close_scope();
  blame(node->subject);
  return subject;
}

void FunctionCompiler::loop_body(const ast::ForEach* node, Register item) {
  const auto* declaration =
      node->target->is(NodeKind::Declaration) ? node->target->as<ast::Declaration>() : nullptr;
  Node* target = declaration ? declaration->declarators[0]->as<ast::Binary>()->left : node->target;
  const bool is_bound = adopt(target, item);
  with_target({node, true}, [&] {
    in_scope(node->scope, [&] {
      out_.set_position(target->start);
      if (declaration) add_disposable(declaration->form, item);
      if (!is_bound) bind(target, item);
      statement(node->body);
    });
  });
  out_.set_position(node->start);
}

void FunctionCompiler::for_in(const ast::ForEach* node) {
  const Register object = loop_subject(node);
  const Register keys = allocate();
  const Register key = allocate();
  out_.emit<op::ForInKeys>(keys, object);
  const Register index = constant_register(Value::int32(0));
  Label next;
  Label done;
  const Assembler::LoopHeader header = out_.begin_loop();
  out_.emit<op::ForInKey>(key, keys, index);
  out_.branch<op::JumpIfHole>(true, done, key);
  out_.emit<op::Increment>(index, index);
  out_.branch<op::JumpIfStillThere>(false, next, object, key);
  loop_body(node, key);
  out_.bind(next);
  out_.end_loop(header);
  out_.bind(done);
}

void FunctionCompiler::for_of(const ast::ForEach* node) {
  const Iteration iteration = open_iterator(loop_subject(node));
  Region region{allocate()};
  const Register item = allocate();
  Label done;
  const Assembler::LoopHeader header = out_.begin_loop();
  step_iterator(iteration, item, done);
  in_region(region, [&] { loop_body(node, item); });
  out_.end_loop(header);
  finish_region(region, [&] { close_iterator(iteration, false); }, [&] { close_iterator(iteration, true); });
  out_.bind(done);
}

void FunctionCompiler::for_await(const ast::ForEach* node) {
  const Register iterator = allocate();
  const Register next = allocate();
  const Register result = allocate();
  out_.emit<op::GetAsyncIterator>(iterator, loop_subject(node));
  get_property(next, iterator, names().next.as_string());
  Region region{allocate()};
  const Register item = allocate();
  Label done;
  out_.set_position(node->start);
  const Assembler::LoopHeader header = out_.begin_loop();
  call_method(result, iterator, [&](Register to) { out_.move(to, next); });
  await(result, result);
  out_.emit<op::CheckIteratorResult>(result);
  get_property(item, result, names().done.as_string());
  out_.branch<op::JumpIfTruthy>(true, done, item);
  get_property(item, result, names().value.as_string());
  in_region(region, [&] { loop_body(node, item); });
  out_.end_loop(header);

  const auto close = [&] {
    Label closed;
    out_.emit<op::CallIteratorReturn>(result, iterator);
    out_.branch<op::JumpIfHole>(true, closed, result);
    await(result, result);
    out_.emit<op::CheckIteratorResult>(result);
    out_.bind(closed);
  };
  finish_region(region, close, [&] { try_catch(close, [](Register) {}); });
  out_.bind(done);
}

}  // namespace tercel::compile
