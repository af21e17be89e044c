#pragma once

// Which builtins are pure.

#include "engine/vm/core/runtime.h"

namespace tercel {

// Marks the builtins that a memoized recursion may call, among those that were just installed with `id`.
void mark_pure_builtins(Realm& realm, Intrinsic id);

}  // namespace tercel
