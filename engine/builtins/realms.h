#pragma once

// Realms that have the standard's builtins.

#include "engine/vm/core/runtime.h"

namespace tercel {

// A realm with all the standard builtins.
Realm* create_realm();

}  // namespace tercel
