#pragma once

// Registers, scopes, and the variables in them.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// Before its scope opens: lets a name that is being declared live in the register that holds its first value.
bool adopt(Unit& unit, Node* target, Register value);
// The caller frees the registers that this allocates.
void open_scope(Unit& unit, ast::Scope* scope);
void hoist_functions(Unit& unit, const ast::Scope* scope);
void in_scope(Unit& unit, ast::Scope* scope, Action body);
void declare_globals(Unit& unit, const ast::Scope* scope);
// ECMA-262, EvalDeclarationInstantiation
void declare_in_caller(Unit& unit, const ast::Scope* scope);
// Stores a function in the variable that declares it, past whatever hides that.
void store_declared_function(Unit& unit, Variable* variable, Register function, bool is_from_block);
void load_slot(Unit& unit, Register to, const ScopeInfo* environment, const ast::Binding* binding);
void store_slot(Unit& unit, const ScopeInfo* environment, const ast::Binding* binding, Register value);
// Loads the nearest hidden binding of this name, starting at `from`.
void load_hidden(Unit& unit, Register to, const ScopeInfo* from, Word word);
// Gives a new register with the object that binds the name, or undefined; kNoRegister if there can be none.
// Otherwise `receiver`, if given, gets the `this` of a call of the name.
Register find_holder(Unit& unit, const ast::Identifier* name, Register receiver = kNoRegister);
// The register that `node` simply names, if any. It may hold the hole.
Register register_of(Unit& unit, const Node* node);
// The register, if writing it is all that an assignment to `target` does.
Register writable_register(Unit& unit, const Node* target);
// These two are for variables that are not global, and check nothing.
Register read(Unit& unit, Variable* variable, Register to);
void write(Unit& unit, Variable* variable, Register value);
void initialize(Unit& unit, Variable* variable, Register value);
Register load_variable(Unit& unit, const ast::Identifier* name, Register to, bool for_typeof = false);
Register load_variable_from(Unit& unit, Register holder, const ast::Identifier* name, Register to,
                            bool for_typeof = false);
void store_variable_in(Unit& unit, Register holder, const ast::Identifier* name, Register value);
// Whether this is a name that strict code may find undeclared.
bool may_be_unresolvable(Unit& unit, const Node* target);
void delete_variable(Unit& unit, const ast::Identifier* name, Register to);

}  // namespace tercel::compile
