#pragma once

// The functions of Promise that wait for several promises.

#include "engine/builtins/common/builtin.h"

namespace tercel {

// Defines Promise.all, allSettled, any and race.
void define_promise_combinators(Realm& realm, Object* constructor);

}  // namespace tercel
