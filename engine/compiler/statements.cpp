// Statements, apart from loops and `try`.

#include "engine/compiler/statements.h"

#include <algorithm>

#include "engine/compiler/assignments.h"
#include "engine/compiler/classes.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/loops.h"
#include "engine/compiler/patterns.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using Form = ast::Declaration::Form;

// Fewer cases are as quick to compare one by one.
constexpr size_t kMinTableCases = 4;
// A table has at most this many entries for each case, so that its size follows the source's.
constexpr int64_t kMaxTableSparseness = 16;

bool is_loop(const Node* node) {
  return node->is(NodeKind::While) || node->is(NodeKind::DoWhile) || node->is(NodeKind::For) ||
         node->is(NodeKind::ForIn) || node->is(NodeKind::ForOf);
}

void return_statement(Unit& unit, const ast::Unary* node) {
  if (!node->operand) return leave(unit, {});
  Register value = operand(unit, node->operand);
  if (unit.function.is_async && unit.function.is_generator) {
    const Register settled = unit.registers.scratch(value);
    unit.out.set_position(node->start);
    await(unit, settled, value);
    value = settled;
  }
  leave(unit, {}, value);
}

void with_statement(Unit& unit, const ast::With* node) {
  const Register object = unit.registers.allocate();
  const Register value = evaluate(unit, node->object, object);
  unit.out.set_position(node->start);
  unit.out.emit<op::ToObject>(object, value);
  reset_completion(unit);
  in_scope(unit, node->scope, [&] {
    write(unit, node->scope->variables, object);
    statement(unit, node->body);
  });
}

// The label for each integer from `lowest` up; empty unless the cases are all integers, and dense.
std::vector<Label*> jump_table(Unit& unit, NodeList cases, std::span<Label> labels, Label& otherwise,
                               int32_t& lowest) {
  std::vector<std::pair<int32_t, Label*>> entries;
  for (size_t i = 0; i < cases.size(); i++) {
    const Node* test = cases[i]->as<ast::Case>()->test;
    if (!test) continue;
    const std::optional<Literal> constant = constant_of(unit, test);
    if (!constant || !constant->is_int32()) return {};
    entries.emplace_back(constant->as_int32(), &labels[i]);
  }
  if (entries.size() < kMinTableCases) return {};
  const auto [least, greatest] = std::minmax_element(entries.begin(), entries.end());
  lowest = least->first;
  const int64_t size = int64_t{greatest->first} - lowest + 1;
  if (size > kMaxTableSparseness * std::ssize(entries)) return {};
  std::vector<Label*> table(size, &otherwise);
  // Backwards, since the first of equal cases wins.
  for (size_t i = entries.size(); i-- > 0;) table[entries[i].first - lowest] = entries[i].second;
  return table;
}

void switch_statement(Unit& unit, const ast::Switch* node) {
  const NodeList cases = node->cases;
  Register subject = operand(unit, node->subject);
  for (const Node* clause : cases) subject = protect(unit, subject, clause->as<ast::Case>()->test);
  reset_completion(unit);
  in_scope(unit, node->scope, [&] {
    // The last label is the end, which stands in for a missing `default`.
    std::vector<Label> labels(cases.size() + 1);
    const auto is_default = [](const Node* clause) { return !clause->as<ast::Case>()->test; };
    Label& otherwise = labels[std::find_if(cases.begin(), cases.end(), is_default) - cases.begin()];
    int32_t lowest = 0;
    const std::vector<Label*> table = jump_table(unit, cases, labels, otherwise, lowest);
    const uint32_t table_offset = table.empty() ? 0 : unit.out.begin_switch(subject, lowest, table);
    for (size_t i = 0; i < cases.size() && table.empty(); i++) {
      const Temporaries temporaries(unit.registers);
      Node* test = cases[i]->as<ast::Case>()->test;
      if (test) unit.out.branch<op::JumpIfStrictEqual>(true, labels[i], subject, operand(unit, test));
    }
    unit.out.jump(otherwise);
    for (size_t i = 0; i < cases.size(); i++) {
      unit.out.bind(labels[i]);
      statements(unit, cases[i]->as<ast::Case>()->statements);
    }
    unit.out.bind(labels.back());
    if (!table.empty()) unit.out.finish_switch(table_offset, table);
  });
}

}  // namespace

void statements(Unit& unit, NodeList nodes) {
  for (Node* node : nodes) statement(unit, node);
}

void reset_completion(Unit& unit) {
  if (unit.completion != kNoRegister) unit.out.load(unit.completion, Literal::undefined());
}

void statement(Unit& unit, Node* node) {
  if (!unit.out.is_reachable() || !unit.limits.can_descend()) return;
  const Temporaries temporaries(unit.registers);
  unit.out.set_position(node->start);
  if (node->is(NodeKind::If) || is_loop(node)) reset_completion(unit);
  switch (node->kind) {
    case NodeKind::Empty:
    case NodeKind::Debugger: return;
    case NodeKind::ExpressionStatement: {
      Node* expression = node->as<ast::Unary>()->operand;
      return unit.completion == kNoRegister ? discard(unit, expression)
                                            : evaluate_into(unit, expression, unit.completion);
    }
    case NodeKind::Return: return return_statement(unit, node->as<ast::Unary>());
    case NodeKind::Throw: {
      const Register value = operand(unit, node->as<ast::Unary>()->operand);
      unit.out.set_position(node->start);
      unit.out.emit<op::Throw>(value);
      return;
    }
    case NodeKind::Declaration: return declaration(unit, node->as<ast::Declaration>());
    case NodeKind::FunctionDeclaration: {
      const auto* function = node->as<ast::FunctionDeclaration>();
      if (function->hoisted)
        store_declared_function(unit, function->hoisted,
                                read(unit, function->variable, unit.registers.allocate()), true);
      return;
    }
    case NodeKind::Block:
      return in_scope(unit, node->as<ast::Block>()->scope,
                      [&] { statements(unit, node->as<ast::Block>()->statements); });
    case NodeKind::If: return conditional(unit, node, [&](Node* arm) { statement(unit, arm); });
    case NodeKind::While:
    case NodeKind::DoWhile:
    case NodeKind::For: return loop(unit, node->as<ast::Loop>());
    case NodeKind::ForIn: return with_target(unit, {node}, [&] { for_in(unit, node->as<ast::ForEach>()); });
    case NodeKind::ForOf: {
      const auto* each = node->as<ast::ForEach>();
      return with_target(unit, {node}, [&] { each->is_await ? for_await(unit, each) : for_of(unit, each); });
    }
    case NodeKind::Break:
    case NodeKind::Continue:
      return leave(unit, {node->as<ast::Jump>()->target, node->is(NodeKind::Continue)});
    case NodeKind::Labeled:
      return with_target(unit, {node}, [&] { statement(unit, node->as<ast::Unary>()->operand); });
    case NodeKind::Switch:
      return with_target(unit, {node}, [&] { switch_statement(unit, node->as<ast::Switch>()); });
    case NodeKind::Try: return try_statement(unit, node->as<ast::Try>());
    case NodeKind::With: return with_statement(unit, node->as<ast::With>());
    case NodeKind::Field: return define_field(unit, node->as<ast::Field>());
    case NodeKind::StaticBlock:
      return run_initializer(unit, *node->as<ast::Function>()->summary, kReceiverRegister);
    default: TERCEL_UNREACHABLE();
  }
}

void add_disposable(Unit& unit, Form form, Register value) {
  if (form != Form::Using && form != Form::AwaitUsing) return;
  unit.out.emit<op::AddDisposable>(unit.scopes.disposal(), value).count = form == Form::AwaitUsing;
}

void declaration(Unit& unit, const ast::Declaration* node) {
  for (const Node* item : node->declarators) {
    const Temporaries temporaries(unit.registers);
    Node* target = item->as<ast::Binary>()->left;
    Node* value = item->as<ast::Binary>()->right;
    if (node->form == Form::Using || node->form == Form::AwaitUsing) {
      const Register resource = evaluate_for(unit, target, value, unit.registers.allocate());
      unit.out.set_position(target->start);
      add_disposable(unit, node->form, resource);
      bind(unit, target, resource);
    } else if (value) {
      assign_to(unit, target, value, kNoRegister);
    } else if (node->form != Form::Var) {
      const Register own = writable_register(unit, target);
      const Register undefined = own != kNoRegister ? own : unit.registers.allocate();
      unit.out.load(undefined, Literal::undefined());
      bind(unit, target, undefined);
    }
  }
}

}  // namespace tercel::compile
