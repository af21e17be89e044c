#pragma once

// What a host needs to join modules of another kind, such as CommonJS, to the standard's.
//
// An *open* module does not know its exports until it has run, and it must not run before its turn. So
// linking takes the importer's word: it *promises* each name that it cannot find elsewhere, with a binding
// that the module fills later. Just before the importer runs, it follows those links again, and fails as
// linking would have.

#include "engine/vm/modules/module_record.h"

namespace tercel {

// In its turn it calls `run`, and exports the own enumerable properties of the result. If it is lenient, a
// name that it lacks is imported as undefined.
Module* create_open_module(Realm& realm, Object* run, String* name, bool is_lenient);

// Loads, links and evaluates a module before it returns, and gives the namespace. It throws if the host
// answers late, or if a module that is needed has a top-level await or is running.
Result<Object*> require_module(Realm& realm, Module* module);

// ---- For the linker and the evaluator

bool is_open(const Module& module);
bool is_lenient(const Module& module);
// Adds a name to an open module that has not run. Modules that might supply the same import share a binding,
// which is null at first.
void promise_export(Module* module, PropertyKey name, Binding*& binding);
bool is_promised(const Binding& binding);
Result<void> run_open_module(Module* module);
Result<void> check_promised_imports(Module* module);

}  // namespace tercel
