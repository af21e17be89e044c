#pragma once

// Finding the binding of a global name.

#include "engine/vm/core/runtime.h"

namespace tercel {

class Script;

// What LoadGlobal would read in this script, found without running any code; or null. Not for builtins.
Binding* find_global(const Script& script, PropertyKey name);

// Makes the sites that are bound to a property of the global object look the name up again. Call it when a
// top-level let, const or class takes that name.
void shadow_global(Realm& realm, PropertyKey name);

}  // namespace tercel
