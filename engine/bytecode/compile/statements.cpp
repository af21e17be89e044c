// Statements, apart from loops and `try`.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {
namespace {

using Form = ast::Declaration::Form;

// Fewer cases are as quick to compare one by one.
constexpr size_t kMinTableCases = 4;
// A table has at most this many entries for each case, so that its size follows the source's.
constexpr int64_t kMaxTableSparseness = 16;

}  // namespace

void FunctionCompiler::statements(NodeList nodes) {
  for (Node* node : nodes) statement(node);
}

void FunctionCompiler::reset_completion() {
  if (completion_ != kNoRegister) out_.load(completion_, Value());
}

void FunctionCompiler::statement(Node* node) {
  if (!out_.is_reachable() || !can_descend()) return;
  const Temporaries temporaries(*this);
  out_.set_position(node->start);
  if (node->kind >= NodeKind::If && node->kind <= NodeKind::ForOf) reset_completion();
  switch (node->kind) {
    case NodeKind::Empty:
    case NodeKind::Debugger: return;
    case NodeKind::ExpressionStatement: {
      Node* expression = node->as<ast::Unary>()->operand;
      return completion_ == kNoRegister ? discard(expression) : evaluate_into(expression, completion_);
    }
    case NodeKind::Return: return return_statement(node->as<ast::Unary>());
    case NodeKind::Throw: {
      const Register value = operand(node->as<ast::Unary>()->operand);
      out_.set_position(node->start);
      out_.emit<op::Throw>(value);
      return;
    }
    case NodeKind::Declaration: return declaration(node->as<ast::Declaration>());
    case NodeKind::FunctionDeclaration: {
      const auto* function = node->as<ast::FunctionDeclaration>();
      if (function->hoisted)
        store_declared_function(function->hoisted, read(function->variable, allocate()), true);
      return;
    }
    case NodeKind::Block:
      return in_scope(node->as<ast::Block>()->scope, [&] { statements(node->as<ast::Block>()->statements); });
    case NodeKind::If: return conditional(node, [&](Node* arm) { statement(arm); });
    case NodeKind::While:
    case NodeKind::DoWhile:
    case NodeKind::For: return loop(node->as<ast::Loop>());
    case NodeKind::ForIn: return with_target({node}, [&] { for_in(node->as<ast::ForEach>()); });
    case NodeKind::ForOf: {
      const auto* each = node->as<ast::ForEach>();
      return with_target({node}, [&] { each->is_await ? for_await(each) : for_of(each); });
    }
    case NodeKind::Break:
    case NodeKind::Continue: return leave({node->as<ast::Jump>()->target, node->is(NodeKind::Continue)});
    case NodeKind::Labeled: return with_target({node}, [&] { statement(node->as<ast::Unary>()->operand); });
    case NodeKind::Switch: return with_target({node}, [&] { switch_statement(node->as<ast::Switch>()); });
    case NodeKind::Try: return try_statement(node->as<ast::Try>());
    case NodeKind::With: return with_statement(node->as<ast::With>());
    case NodeKind::Field: return define_field(node->as<ast::Field>());
    case NodeKind::StaticBlock:
      return run_initializer(*node->as<ast::Function>()->summary, kReceiverRegister);
    default: TERCEL_UNREACHABLE();
  }
}

void FunctionCompiler::return_statement(const ast::Unary* node) {
  if (!node->operand) return leave({});
  Register value = operand(node->operand);
  if (function_.is_async && function_.is_generator) {
    const Register settled = scratch(value);
    out_.set_position(node->start);
    await(settled, value);
    value = settled;
  }
  leave({}, value);
}

void FunctionCompiler::add_disposable(Form form, Register value) {
  if (form != Form::Using && form != Form::AwaitUsing) return;
  out_.emit<op::AddDisposable>(scopes_.back().disposal, value).count = form == Form::AwaitUsing;
}

void FunctionCompiler::declaration(const ast::Declaration* node) {
  for (const Node* item : node->declarators) {
    const Temporaries temporaries(*this);
    Node* target = item->as<ast::Binary>()->left;
    Node* value = item->as<ast::Binary>()->right;
    if (node->form == Form::Using || node->form == Form::AwaitUsing) {
      const Register resource = evaluate_for(target, value, allocate());
      out_.set_position(target->start);
      add_disposable(node->form, resource);
      bind(target, resource);
    } else if (value) {
      assign_to(target, value, kNoRegister);
    } else if (node->form != Form::Var) {
      const Register own = writable_register(target);
      const Register undefined = own != kNoRegister ? own : allocate();
      out_.load(undefined, Value());
      bind(target, undefined);
    }
  }
}

void FunctionCompiler::with_statement(const ast::With* node) {
  const Register object = allocate();
  const Register value = evaluate(node->object, object);
  out_.set_position(node->start);
  out_.emit<op::ToObject>(object, value);
  reset_completion();
  in_scope(node->scope, [&] {
    write(node->scope->variables, object);
    statement(node->body);
  });
}

// The label for each integer from `lowest` up; empty unless the cases are all integers, and dense.
std::vector<Label*> FunctionCompiler::jump_table(NodeList cases, std::span<Label> labels, Label& otherwise,
                                                 int32_t& lowest) {
  std::vector<std::pair<int32_t, Label*>> entries;
  for (size_t i = 0; i < cases.size(); i++) {
    const Node* test = cases[i]->as<ast::Case>()->test;
    if (!test) continue;
    const std::optional<Value> constant = constant_of(test);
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

void FunctionCompiler::switch_statement(const ast::Switch* node) {
  const NodeList cases = node->cases;
  Register subject = operand(node->subject);
  for (const Node* clause : cases) subject = protect(subject, clause->as<ast::Case>()->test);
  reset_completion();
  in_scope(node->scope, [&] {
    // The last label is the end, which stands in for a missing `default`.
    std::vector<Label> labels(cases.size() + 1);
    const auto is_default = [](const Node* clause) { return !clause->as<ast::Case>()->test; };
    Label& otherwise = labels[std::find_if(cases.begin(), cases.end(), is_default) - cases.begin()];
    int32_t lowest = 0;
    const std::vector<Label*> table = jump_table(cases, labels, otherwise, lowest);
    const uint32_t table_offset = table.empty() ? 0 : out_.begin_switch(subject, lowest, table);
    for (size_t i = 0; i < cases.size() && table.empty(); i++) {
      const Temporaries temporaries(*this);
      Node* test = cases[i]->as<ast::Case>()->test;
      if (test) out_.branch<op::JumpIfStrictEqual>(true, labels[i], subject, operand(test));
    }
    out_.jump(otherwise);
    for (size_t i = 0; i < cases.size(); i++) {
      out_.bind(labels[i]);
      statements(cases[i]->as<ast::Case>()->statements);
    }
    out_.bind(labels.back());
    if (!table.empty()) out_.finish_switch(table_offset, table);
  });
}

}  // namespace tercel::compile
