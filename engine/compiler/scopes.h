#pragma once

// The scopes that are open at the present point, and what is known of their variables there.

#include <vector>

#include "engine/compiler/assembler.h"
#include "engine/compiler/limits.h"

namespace tercel::compile {

// A module's captured variables are Binding cells, so its scope has no Environment.
inline bool is_real(const ScopeInfo* environment) { return environment->kind != ast::ScopeKind::Module; }

class Scopes {
 public:
  Scopes(const FunctionSummary& function, Limits& limits);

  // `environment` is the register of the scope's Environment, if it has one.
  void enter(ast::Scope* scope, Register environment);
  // Its variables lose their registers.
  void leave();

  const ast::Scope& innermost() const { return *open_.back().scope; }
  // The register that collects the resources of the innermost scope's `using` declarations.
  Register disposal() const { return open_.back().disposal; }
  void set_disposal(Register target) { open_.back().disposal = target; }

  const ScopeInfo* innermost_environment() const;
  // The register of one of this function's environments; for any other, that of the closure's.
  Register environment_register(const ScopeInfo* environment) const;
  // Where to start from, and how to get from there to a captured variable.
  std::pair<Register, CapturedPayload> address_of(const ScopeInfo* environment, const ast::Binding* binding);

  // A scope is dynamic if an object may hide its names: that of a `with`, or the one for a sloppy eval's
  // `var`s.
  bool has_dynamic_scope() const { return dynamic_count_ != 0; }
  // Those that may hide what the name would otherwise mean, innermost first.
  std::vector<const ScopeInfo*> dynamic_scopes(const ast::Identifier* name) const;
  bool is_static(const ast::Identifier* name) const {
    return !has_dynamic_scope() || dynamic_scopes(name).empty();
  }

 private:
  struct OpenScope {
    ast::Scope* scope;
    Register environment;
    Register disposal = kNoRegister;
  };

  const FunctionSummary& function_;
  Limits& limits_;
  std::vector<OpenScope> open_;
  int dynamic_count_ = 0;
};

// Leaves out the check for an uninitialized `let` or `const` where every path has passed one, or the
// declaration.
class InitializationChecks {
 public:
  explicit InitializationChecks(Assembler& out) : out_(out) {}

  bool is_needed(const ast::Identifier* name) const;
  void note_initialized(const Variable* variable);

 private:
  Assembler& out_;
  // The index of each is the number of the Assembler's fact that it is initialized.
  std::vector<const Variable*> variables_;
};

}  // namespace tercel::compile
