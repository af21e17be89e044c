// Declares variables, resolves their uses, and decides which are captured.

#include "engine/syntax/scope_builder.h"

#include <algorithm>

namespace tercel::syntax {
namespace {

// A register's number is 16 bits, and liveness takes a bit for each register in each block, so the variables
// past this many live in environments.
constexpr uint32_t kMaxRegisterVariables = 4096;

bool holds_vars(ScopeKind kind) {
  return kind == ScopeKind::Script || kind == ScopeKind::Module || kind == ScopeKind::Eval ||
         kind == ScopeKind::Function || kind == ScopeKind::Body;
}

bool is_assignable(BindingKind kind) {
  switch (kind) {
    case BindingKind::Var:
    case BindingKind::Function:
    case BindingKind::Parameter:
    case BindingKind::Arguments:
    case BindingKind::SimpleCatch:
    case BindingKind::Let:
    case BindingKind::LexicalFunction:
    case BindingKind::SloppyBlockFunction: return true;
    default: return false;
  }
}

void note_write(Variable* variable) { variable->is_reassigned |= is_assignable(variable->kind); }

void capture(Variable* variable) {
  variable->is_used = true;
  if (variable->location == Location::Register) variable->location = Location::Environment;
}

bool has_arguments(const FunctionSummary& function) {
  return !function.is_top_level() && function.kind != FunctionKind::Arrow &&
         function.kind != FunctionKind::ClassInitializer && function.kind != FunctionKind::StaticBlock;
}

template <typename T>
void move_tail(std::vector<T>& from, size_t first, std::vector<T>& to) {
  to.insert(to.end(), from.begin() + first, from.end());
  from.resize(first);
}

}  // namespace

ScopeBuilder::Mark ScopeBuilder::mark() const {
  return {static_cast<uint32_t>(references_.size()), static_cast<uint32_t>(links_.size()),
          static_cast<uint32_t>(functions_.size()), static_cast<uint32_t>(environments_.size()), evals_};
}

Scope* ScopeBuilder::open(ScopeKind kind, uint32_t start, const Mark& since) {
  auto* scope = tree_arena_.make<OpenScope>();
  scope->kind = kind;
  scope->start = start;
  scope->mark = since;
  scope->hoisting_mark = hoisting_.size();
  scope->parent = current_;
  scope->var_scope = holds_vars(kind) ? scope : current_->var_scope;
  scope->depth = current_ ? current_->depth + 1 : 0;
  return current_ = scope;
}

Scope* ScopeBuilder::open_function(FunctionSummary& function, const Mark& since) {
  switch (function.kind) {
    case FunctionKind::Script: return open(ScopeKind::Script, function.head, since);
    case FunctionKind::Module: return open(ScopeKind::Module, function.head, since);
    case FunctionKind::Eval: return open(ScopeKind::Eval, function.head, since);
    default: return open(ScopeKind::Function, function.head, since);
  }
}

Variable* ScopeBuilder::find_local(const Name* name) const {
  return name->binding && name->binding->scope == current_ ? name->binding : nullptr;
}

Variable* ScopeBuilder::add(OpenScope* scope, Name* name, BindingKind kind, uint32_t position) {
  auto* variable = tree_arena_.make<Variable>();
  variable->name = name;
  variable->kind = kind;
  variable->scope = scope;
  variable->position = position;
  (scope->last_variable ? scope->last_variable->next : scope->variables) = variable;
  scope->last_variable = variable;

  // A `var` may go beneath the parameter of a catch clause.
  Variable** link = &name->binding;
  while (*link && scope_of(*link)->depth > scope->depth) link = &(*link)->shadowed;
  variable->shadowed = *link;
  return *link = variable;
}

Variable* ScopeBuilder::declare_var(Name* name, BindingKind kind, uint32_t position) {
  OpenScope* scope = current_->var_scope;
  Variable* variable = name->binding;
  for (; variable && scope_of(variable)->depth >= scope->depth; variable = variable->shadowed) {
    if (is_lexical(variable->kind)) return nullptr;
    if (variable->scope == scope) break;
  }
  if (!variable || variable->scope != scope) {
    variable = add(scope, name, kind, position);
  } else if (kind == BindingKind::Function) {
    if (variable->kind != BindingKind::Var) note_write(variable);
    if (variable->kind != BindingKind::Parameter) variable->kind = kind;
  }
  variable->last_var_position = position;
  return variable;
}

Variable* ScopeBuilder::declare(Name* name, BindingKind kind, uint32_t position) {
  if (kind == BindingKind::Var || kind == BindingKind::Function) return declare_var(name, kind, position);
  if (Variable* same = find_local(name)) {
    if (kind != BindingKind::SloppyBlockFunction || same->kind != kind) return nullptr;
    note_write(same);
    return same;
  }
  if (const Variable* outer = name->binding; outer && is_lexical(kind)) {
    // The body of a function or catch clause may not redeclare the parameters.
    if (outer->scope == current_->parent &&
        (current_->kind == ScopeKind::Body || outer->scope->kind == ScopeKind::Catch)) {
      return nullptr;
    }
    // Nor may a block redeclare a `var` that was hoisted out of it.
    while (outer && outer->kind == BindingKind::SimpleCatch) outer = outer->shadowed;
    if (outer && outer->scope == current_->var_scope && outer->last_var_position > current_->start) {
      return nullptr;
    }
  }
  return add(current_, name, kind, position);
}

Variable* ScopeBuilder::declare_hidden(Name* name) {
  Variable* variable = find_local(name);
  if (!variable) variable = add(current_, name, BindingKind::Hidden, current_->start);
  capture(variable);
  return variable;
}

// Declares one of the names that a function has without saying so. Null if it has no such name.
Variable* ScopeBuilder::declare_implicit(const FunctionSummary& function, Name* name) {
  if (name->word == Word::Arguments && has_arguments(function)) {
    return add(current_, name, BindingKind::Arguments, function.head);
  }
  if (name == function.name && function.binds_own_name) {
    return add(current_, name, BindingKind::FunctionName, function.head);
  }
  if (function.borrows_receiver()) return nullptr;
  if (name->word != Word::This && name->word != Word::NewTarget && name->word != Word::Callee) return nullptr;
  Variable* variable = add(current_, name, BindingKind::Hidden, function.head);
  if (name->word == Word::This && function.kind == FunctionKind::DerivedConstructor) {
    variable->initialized_at = kNeverProven;
  }
  return variable;
}

void ScopeBuilder::hoist(FunctionDeclaration* declaration) {
  (current_->last_function ? current_->last_function->next : current_->functions) = declaration;
  current_->last_function = declaration;
  if (declaration->variable->kind == BindingKind::SloppyBlockFunction) hoisting_.push_back(declaration);
}

void ScopeBuilder::note_eval(const FunctionSummary& receiver_owner) {
  evals_++;
  const auto mention = [&](Word word) { references_.push_back({names_[word], nullptr, 0, false}); };
  mention(Word::This);
  if (!receiver_owner.is_top_level()) mention(Word::NewTarget);
  if (has_arguments(receiver_owner)) mention(Word::Arguments);
  if (receiver_owner.kind == FunctionKind::DerivedConstructor) mention(Word::Callee);
}

void ScopeBuilder::make_dynamic() {
  current_->is_dynamic = true;
  declare_hidden(names_[Word::DynamicObject]);
}

// A function in a block gets no `var` if declaring one would be an error.
void ScopeBuilder::drop_blocked_hoists() {
  const auto is_blocked = [&](const FunctionDeclaration* declaration) {
    const Variable* local = find_local(declaration->variable->name);
    return local && local != declaration->variable && is_lexical(local->kind);
  };
  hoisting_.erase(std::remove_if(hoisting_.begin() + current_->hoisting_mark, hoisting_.end(), is_blocked),
                  hoisting_.end());
}

void ScopeBuilder::hoist_block_functions(const FunctionSummary& function) {
  drop_blocked_hoists();
  for (size_t i = current_->hoisting_mark; i < hoisting_.size(); i++) {
    FunctionDeclaration* declaration = hoisting_[i];
    Name* name = declaration->variable->name;
    const Variable* visible = name->binding;
    const Scope* parameters = current_->kind == ScopeKind::Body ? current_->parent : current_;
    if (visible && visible->scope == current_ && visible->shadowed &&
        visible->shadowed->scope == parameters) {
      continue;
    }
    if (visible && visible->scope == parameters && visible->kind == BindingKind::Parameter) continue;
    if (name->word == Word::Arguments && has_arguments(function)) continue;
    if (function.kind == FunctionKind::Eval && find_eval_conflict(function.outer, name)) continue;
    Variable* variable = find_local(name);
    if (!variable) {
      variable = add(current_, name, BindingKind::Var, declaration->start);
      variable->is_only_hoisted = true;
    }
    note_write(variable);
    declaration->hoisted = variable;
  }
  hoisting_.resize(current_->hoisting_mark);
}

void ScopeBuilder::bind(const Reference& reference, Variable* variable) {
  Identifier* node = reference.node;
  variable->is_inspected |= !node || !node->only_counts;
  if (!node) {
    capture(variable);
    if (reference.writes) note_write(variable);
    return;
  }
  node->variable = variable;
  node->needs_check = node->start < variable->initialized_at;
  variable->is_checked |= node->needs_check;
  variable->is_used = true;
  if (node->access == NameUse::VarInitializer) {
    if (variable->kind != BindingKind::Var || variable->has_initializer) note_write(variable);
    variable->has_initializer = true;
  } else if (node->access == NameUse::Write) {
    note_write(variable);
  }
}

// `function` is set for a function's outermost scope, which declares its implicit names on demand.
void ScopeBuilder::bind_references(const FunctionSummary* function) {
  if (!function && !current_->variables) return;
  size_t kept = current_->mark.references;
  for (size_t i = kept; i < references_.size(); i++) {
    const Reference reference = references_[i];
    // An expression that turned out to be a declaration is already bound.
    if (reference.node && reference.node->access == NameUse::Declare) continue;
    Name* name = reference.name;
    Variable* variable = find_local(name);
    if (!variable && function && (name->word != Word::None || name == function->name)) {
      variable = declare_implicit(*function, name);
    }
    if (variable && variable->location != Location::Caller) {
      bind(reference, variable);
    } else {
      references_[kept++] = reference;
    }
  }
  references_.resize(kept);
}

void ScopeBuilder::expose_to_eval() {
  if (evals_ == current_->mark.evals) return;
  for (Variable* variable = current_->variables; variable; variable = variable->next) {
    capture(variable);
    note_write(variable);
  }
}

// Inner scopes close first, so they keep their registers: that is where the loops are.
void ScopeBuilder::limit_registers() {
  uint32_t count = current_->inner_registers;
  for (Variable* variable = current_->variables; variable; variable = variable->next) {
    const bool is_declared = variable->kind == BindingKind::Var || variable->kind == BindingKind::Function ||
                             is_lexical(variable->kind);
    if (variable->location != Location::Register || !is_declared) continue;
    if (count < kMaxRegisterVariables) {
      count++;
    } else {
      capture(variable);
    }
  }
  OpenScope* parent = current_->parent;
  if (parent && current_->kind != ScopeKind::Function && current_->kind != ScopeKind::Parameters)
    parent->inner_registers = std::max(parent->inner_registers, count);
}

// Gives the scope its environment, if it needs one, and the variables their slots.
void ScopeBuilder::lay_out() {
  if (reparsed_) {
    current_->environment = reparsed_->find_scope(current_->start, current_->kind);
  } else {
    layout_.clear();
    for (const Variable* variable = current_->variables; variable; variable = variable->next) {
      if (variable->location == Location::Environment) layout_.push_back(*variable);
    }
    if (layout_.empty()) return;
    const auto by_name = [](const Binding& a, const Binding& b) {
      return a.name->text.precedes(b.name->text);
    };
    const auto lexical_end = std::partition(
        layout_.begin(), layout_.end(), [](const Binding& binding) { return binding.initialized_at != 0; });
    std::sort(layout_.begin(), lexical_end, by_name);
    std::sort(lexical_end, layout_.end(), by_name);
    auto* info = program_arena_.make<ScopeInfo>();
    info->lexical_count = lexical_end - layout_.begin();
    info->bindings = program_arena_.copy<Binding>(layout_);
    info->start = current_->start;
    info->kind = current_->kind;
    info->is_dynamic = current_->is_dynamic;
    for (size_t i = current_->mark.links; i < links_.size(); i++) *links_[i] = info;
    links_.resize(current_->mark.links);
    links_.push_back(&info->outer);
    environments_.push_back(info);
    current_->environment = info;
  }

  const ScopeInfo* info = current_->environment;
  if (!info) return;
  for (const Binding& binding : info->bindings) {
    Variable* variable = binding.name->binding;
    // A reparse that fails for lack of stack has not seen every declaration.
    if (!variable || variable->scope != current_) continue;
    capture(variable);
    variable->is_reassigned = binding.is_reassigned;
    variable->environment = info;
    variable->index = static_cast<int32_t>(info->slot_of(&binding));
  }
}

void ScopeBuilder::finish_scope() {
  if (!reparsed_) limit_registers();
  if (current_->variables) lay_out();
  for (const Variable* variable = current_->variables; variable; variable = variable->next) {
    variable->name->binding = variable->shadowed;
  }
  current_ = current_->parent;
}

void ScopeBuilder::close() {
  if (current_->variables) {
    drop_blocked_hoists();
    bind_references(nullptr);
    expose_to_eval();
  }
  finish_scope();
}

void ScopeBuilder::close_body(FunctionSummary& function) {
  hoist_block_functions(function);
  for (Variable* variable = current_->variables; variable; variable = variable->next) {
    if (variable->kind != BindingKind::Var) continue;
    Variable* outer = variable->shadowed;
    if (outer && outer->scope == current_->parent) {
      variable->starts_as = outer;
    } else if (variable->name->word == Word::Arguments && has_arguments(function)) {
      variable->starts_as = add(current_->parent, variable->name, BindingKind::Arguments, function.head);
    } else {
      continue;
    }
    variable->starts_as->is_used = variable->starts_as->is_inspected = true;
    variable->has_initializer = true;
  }
  close();
}

void ScopeBuilder::close_function(FunctionSummary& function, FunctionBody& body) {
  hoist_block_functions(function);
  const bool is_script = function.kind == FunctionKind::Script;
  if (is_script || (function.kind == FunctionKind::Eval && !function.is_strict)) {
    for (Variable* variable = current_->variables; variable; variable = variable->next) {
      if (is_script || !is_lexical(variable->kind)) {
        variable->location = is_script ? Location::Global : Location::Caller;
      }
    }
  }
  bind_references(&function);

  // Implicit names that only skipped functions, or evals, use.
  if (const ScopeInfo* known = reparsed_ ? reparsed_->find_scope(current_->start, current_->kind) : nullptr) {
    for (const Binding& binding : known->bindings) {
      Variable* variable = find_local(binding.name);
      if (!variable) variable = declare_implicit(function, binding.name);
      if (variable) capture(variable);
    }
  }
  if (evals_ != current_->mark.evals && function.binds_own_name && !find_local(function.name)) {
    declare_implicit(function, function.name);
  }
  // A derived constructor returns its `this` without naming it.
  if (function.kind == FunctionKind::DerivedConstructor) {
    if (!find_local(names_[Word::This])) declare_implicit(function, names_[Word::This]);
    find_local(names_[Word::This])->is_checked = true;
  }
  expose_to_eval();

  body.receiver = find_local(names_[Word::This]);
  body.new_target = find_local(names_[Word::NewTarget]);
  body.callee = find_local(names_[Word::Callee]);
  Variable* own_name = function.binds_own_name ? find_local(function.name) : nullptr;
  if (own_name && own_name->kind == BindingKind::FunctionName) body.own_name = own_name;
  Variable* arguments = has_arguments(function) ? find_local(names_[Word::Arguments]) : nullptr;
  if (arguments && arguments->is_used &&
      (arguments->kind == BindingKind::Arguments || arguments->kind == BindingKind::Var)) {
    body.arguments = arguments;
    if (arguments->has_initializer) note_write(arguments);
    if (!reparsed_) {
      bool keeps_parameters = function.has_simple_parameters;
      for (const Variable* variable = current_->variables; variable; variable = variable->next) {
        keeps_parameters &= variable->kind != BindingKind::Parameter || !variable->is_reassigned;
      }
      function.can_defer_arguments = keeps_parameters || !arguments->is_inspected;
    }
    if (!reparsed_ && !function.is_strict && function.has_simple_parameters && arguments->is_inspected) {
      function.has_mapped_arguments = true;
      for (Variable* variable = current_->variables; variable; variable = variable->next) {
        if (variable->kind != BindingKind::Parameter) continue;
        capture(variable);
        note_write(variable);
      }
    }
  }

  const Mark since = current_->mark;
  finish_scope();
  if (reparsed_) return;

  const auto functions =
      program_arena_.copy<FunctionSummary*>(std::span(functions_).subspan(since.functions));
  std::sort(functions.begin(), functions.end(),
            [](const auto* a, const auto* b) { return a->head < b->head; });
  for (FunctionSummary* inner : functions) inner->parent = &function;
  function.functions = functions;
  functions_.resize(since.functions);

  const auto scopes = program_arena_.copy<ScopeInfo*>(std::span(environments_).subspan(since.environments));
  std::sort(scopes.begin(), scopes.end(), [](const auto* a, const auto* b) { return a->start < b->start; });
  for (ScopeInfo* scope : scopes) scope->owner = &function;
  function.scopes = scopes;
  environments_.resize(since.environments);
}

void ScopeBuilder::leave_function(FunctionSummary& function, const Mark& since) {
  // One reference to each name is enough.
  size_t kept = since.references;
  for (size_t i = kept; i < references_.size(); i++) {
    Reference reference = references_[i];
    if (reference.node) reference.writes = reference.node->access != NameUse::Read;
    reference.node = nullptr;
    const size_t earlier = reference.name->free_reference;
    if (earlier >= since.references && earlier < kept && references_[earlier].name == reference.name) {
      references_[earlier].writes |= reference.writes;
    } else {
      reference.name->free_reference = kept;
      references_[kept++] = reference;
    }
  }
  references_.resize(kept);
  functions_.push_back(&function);
  links_.push_back(&function.outer);
}

// Makes the Variable through which `function` sees a name of the code around it. Its scope is null, and so is
// its environment if the name is global.
Variable* ScopeBuilder::import_outer(const FunctionSummary& function, Name* name) {
  auto* variable = tree_arena_.make<Variable>();
  for (const ScopeInfo* scope = function.outer; scope; scope = scope->outer) {
    const Binding* binding = scope->find(name);
    if (!binding) continue;
    static_cast<Binding&>(*variable) = *binding;
    variable->location = Location::Environment;
    variable->environment = scope;
    variable->index = static_cast<int32_t>(scope->slot_of(binding));
    if (binding->initialized_at == 0) break;
    const FunctionSummary* closure = &function;
    while (closure->parent != scope->owner) closure = closure->parent;
    variable->initialized_at = closure->created_at >= binding->initialized_at ? 0 : kNeverProven;
    break;
  }
  return variable;
}

ScopeBuilder::Undeclared ScopeBuilder::bind_outer(const FunctionSummary& function) {
  for (const ScopeInfo** link : links_) *link = function.outer;
  Undeclared undeclared;
  for (const Reference& reference : references_) {
    Name* name = reference.name;
    if (!reference.node && !name->is_private()) continue;
    if (!name->binding) name->binding = import_outer(function, name);
    if (!name->binding->environment) {
      if (name->is_private() && !undeclared.name) undeclared = {name, reference.position};
    } else if (reference.node) {
      reference.node->variable = name->binding;
      reference.node->needs_check = name->binding->initialized_at != 0;
    }
  }
  for (const Reference& reference : references_) reference.name->binding = nullptr;
  return undeclared;
}

void ScopeBuilder::shelve(const Mark& since, Shelf& shelf) {
  move_tail(references_, since.references, shelf.references);
  move_tail(links_, since.links, shelf.links);
  move_tail(functions_, since.functions, shelf.functions);
  move_tail(environments_, since.environments, shelf.environments);
  shelf.has_eval |= evals_ != since.evals;
}

void ScopeBuilder::unshelve(const Shelf& shelf) {
  references_.insert(references_.end(), shelf.references.begin(), shelf.references.end());
  links_.insert(links_.end(), shelf.links.begin(), shelf.links.end());
  functions_.insert(functions_.end(), shelf.functions.begin(), shelf.functions.end());
  environments_.insert(environments_.end(), shelf.environments.begin(), shelf.environments.end());
  if (shelf.has_eval) evals_++;
}

const Binding* find_eval_conflict(const ScopeInfo* scope, const Name* name) {
  const ScopeInfo* target = variable_scope(scope);
  for (; scope; scope = scope->outer) {
    if (const Binding* binding = scope->find(name)) {
      if (is_lexical(binding->kind)) return binding;
      // An eval among the parameters declares its variables outside them.
      if (scope->kind == ScopeKind::Parameters && binding->kind != BindingKind::FunctionName) return binding;
    }
    if (scope == target) break;
  }
  return nullptr;
}

}  // namespace tercel::syntax
