#pragma once

// Binds names to declarations while the parser runs.
//
// Each Name points at its innermost open declaration, so declaring and looking up take no search. References
// wait on a stack, because a declaration may follow its uses; a scope that closes takes its own off the
// stack. Those that leave a function lose their nodes, which are about to be freed, and capture whatever they
// reach.
//
// All pending work is on stacks, so a scope is just their heights, a Mark. That lets a scope open in the
// past, as it must when `=>` shows that an expression was a parameter list.

#include <cstdint>
#include <vector>

#include "engine/syntax/arena.h"
#include "engine/syntax/ast.h"

namespace tercel::syntax {

class ScopeBuilder {
  struct Reference {
    Name* name;
    // Null once the reference has left its function.
    Identifier* node;
    uint32_t position;
    bool writes;
  };

 public:
  // The heights of the stacks at one moment.
  struct Mark {
    uint32_t references;
    uint32_t links;
    uint32_t functions;
    uint32_t environments;
    uint32_t evals;
  };

  // Pending work that is set aside: the fields of a class form one function, but lie among its methods.
  struct Shelf {
    std::vector<Reference> references;
    std::vector<const ScopeInfo**> links;
    std::vector<FunctionSummary*> functions;
    std::vector<ScopeInfo*> environments;
    bool has_eval = false;
  };

  // A reference to a private name that no class declares.
  struct Undeclared {
    Name* name = nullptr;
    uint32_t position = 0;
  };

  // `reparsed` is null in a program's first parse, which makes the summaries that later ones read.
  ScopeBuilder(Arena& tree_arena, Arena& program_arena, NameTable& names, const FunctionSummary* reparsed)
      : tree_arena_(tree_arena), program_arena_(program_arena), names_(names), reparsed_(reparsed) {}

  Mark mark() const;
  Scope* current() const { return current_; }

  Scope* open(ScopeKind kind, uint32_t start) { return open(kind, start, mark()); }
  Scope* open(ScopeKind kind, uint32_t start, const Mark& since);
  // Closes a scope that holds no `var`s.
  void close();
  // Opens the outermost scope of a function, script, module or eval.
  Scope* open_function(FunctionSummary& function, const Mark& since);
  // Closes a Body scope.
  void close_body(FunctionSummary& function);
  // Closes the scope of open_function, sets the entry variables of `body`, and completes the summary.
  void close_function(FunctionSummary& function, FunctionBody& body);
  // Hands a closed function, and its free references, to the code around it.
  void leave_function(FunctionSummary& function, const Mark& since);
  // Binds what the outermost function left free to the environments around it.
  Undeclared bind_outer(const FunctionSummary& function);

  // Declares in the current scope, or for a Var in the nearest one that holds them. Null on a conflict.
  Variable* declare(Name* name, BindingKind kind, uint32_t position);
  // Declares a hidden binding of the current scope, in its environment.
  Variable* declare_hidden(Name* name);
  // The variable of that name in the current scope, or null.
  Variable* find_local(const Name* name) const;
  // Has the current scope create the function on entry.
  void hoist(FunctionDeclaration* declaration);
  void reference(Identifier* node) { references_.push_back({node->name, node, node->start, false}); }
  // Records a call that may be a direct eval, which can name anything in sight.
  void note_eval(const FunctionSummary& receiver_owner);
  // Lets sloppy evals add variables to the current scope.
  void make_dynamic();

  void shelve(const Mark& since, Shelf& shelf);
  void unshelve(const Shelf& shelf);

 private:
  struct OpenScope : Scope {
    OpenScope* parent = nullptr;
    // The nearest scope, perhaps this one, that holds `var`s.
    OpenScope* var_scope = nullptr;
    Variable* last_variable = nullptr;
    FunctionDeclaration* last_function = nullptr;
    Mark mark{};
    uint32_t hoisting_mark = 0;
    uint32_t depth = 0;
    // The most registers that the variables of the scopes inside it, in the same function, take at one time.
    uint32_t inner_registers = 0;
    bool is_dynamic = false;
  };

  static OpenScope* scope_of(const Variable* variable) { return static_cast<OpenScope*>(variable->scope); }

  Variable* add(OpenScope* scope, Name* name, BindingKind kind, uint32_t position);
  Variable* declare_var(Name* name, BindingKind kind, uint32_t position);
  Variable* declare_implicit(const FunctionSummary& function, Name* name);
  void drop_blocked_hoists();
  void hoist_block_functions(const FunctionSummary& function);
  void bind_references(const FunctionSummary* function);
  void bind(const Reference& reference, Variable* variable);
  Variable* import_outer(const FunctionSummary& function, Name* name);
  void expose_to_eval();
  void limit_registers();
  void lay_out();
  void finish_scope();

  Arena& tree_arena_;
  Arena& program_arena_;
  NameTable& names_;
  const FunctionSummary* reparsed_;
  OpenScope* current_ = nullptr;

  std::vector<Reference> references_;
  // The `outer` fields that wait for the next environment to close around them.
  std::vector<const ScopeInfo**> links_;
  // The finished functions and environments that wait for their function to close.
  std::vector<FunctionSummary*> functions_;
  std::vector<ScopeInfo*> environments_;
  // The functions in blocks of sloppy code that may yet get a `var`.
  std::vector<FunctionDeclaration*> hoisting_;
  uint32_t evals_ = 0;
  std::vector<Binding> layout_;
};

// The binding, if any, that forbids a sloppy eval called in `scope` to declare a `var` of this name.
const Binding* find_eval_conflict(const ScopeInfo* scope, const Name* name);

}  // namespace tercel::syntax
