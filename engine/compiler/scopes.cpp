// Finding a variable's environment, and the scopes that may hide it.

#include "engine/compiler/scopes.h"

#include <algorithm>

namespace tercel::compile {

Scopes::Scopes(const FunctionSummary& function, Limits& limits) : function_(function), limits_(limits) {
  for (const ScopeInfo* scope = function.outer; scope; scope = scope->outer)
    dynamic_count_ += scope->is_dynamic;
}

void Scopes::enter(ast::Scope* scope, Register environment) {
  if (scope->environment) dynamic_count_ += scope->environment->is_dynamic;
  open_.push_back({scope, environment});
}

void Scopes::leave() {
  const ast::Scope* scope = open_.back().scope;
  if (scope->environment) dynamic_count_ -= scope->environment->is_dynamic;
  for (Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location == Location::Register) variable->index = kNoRegister;
  }
  open_.pop_back();
}

const ScopeInfo* Scopes::innermost_environment() const {
  for (size_t i = open_.size(); i-- > 0;) {
    if (open_[i].scope->environment) return open_[i].scope->environment;
  }
  return function_.outer;
}

Register Scopes::environment_register(const ScopeInfo* environment) const {
  if (!environment || environment->owner != &function_ || !is_real(environment)) return kEnvironmentRegister;
  for (size_t i = open_.size(); i-- > 0;) {
    if (open_[i].scope->environment == environment) return open_[i].environment;
  }
  TERCEL_UNREACHABLE();
}

std::pair<Register, CapturedPayload> Scopes::address_of(const ScopeInfo* environment,
                                                        const ast::Binding* binding) {
  const Register start = environment_register(environment);
  uint32_t depth = 0;
  if (start == kEnvironmentRegister) {
    for (const ScopeInfo* scope = function_.outer; scope != environment; scope = scope->outer) depth++;
  }
  if (depth > UINT16_MAX) limits_.fail("Scopes are nested too deeply (only 65535 allowed)");
  return {start, {environment->slot_of(binding), static_cast<uint16_t>(depth), !binding->is_reassigned}};
}

std::vector<const ScopeInfo*> Scopes::dynamic_scopes(const ast::Identifier* name) const {
  std::vector<const ScopeInfo*> found;
  const Variable* variable = name->variable;
  if (!has_dynamic_scope() || name->access == ast::NameUse::Declare) return found;
  if (variable && (ast::is_private(variable->kind) || variable->kind == BindingKind::Hidden)) return found;
  const auto visit = [&](const ScopeInfo* scope, bool declares) {
    if (scope && scope->is_dynamic && (!declares || variable->kind == BindingKind::FunctionName))
      found.push_back(scope);
    return declares;
  };
  for (size_t i = open_.size(); i-- > 0;) {
    if (visit(open_[i].scope->environment, variable && variable->scope == open_[i].scope)) return found;
  }
  for (const ScopeInfo* scope = function_.outer; scope; scope = scope->outer) {
    if (visit(scope, variable && variable->environment == scope)) break;
  }
  return found;
}

bool InitializationChecks::is_needed(const ast::Identifier* name) const {
  if (!name->needs_check) return false;
  const auto found = std::ranges::find(variables_, name->variable);
  return found == variables_.end() || !out_.knows(static_cast<int>(found - variables_.begin()));
}

void InitializationChecks::note_initialized(const Variable* variable) {
  // A variable of a block is uninitialized again when that is next entered, but then so is what is known of
  // it: facts do not flow along a Loop.
  auto found = std::ranges::find(variables_, variable);
  if (found == variables_.end()) {
    if (variables_.size() == kFollowedFacts) return;
    found = variables_.insert(found, variable);
  }
  out_.learn(static_cast<int>(found - variables_.begin()));
}

}  // namespace tercel::compile
