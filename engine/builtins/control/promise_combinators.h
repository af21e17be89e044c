#pragma once

#include "engine/builtins/builtin.h"

namespace tercel {

// Defines Promise.all, allSettled, any and race.
void define_promise_combinators(Realm& realm, Object* constructor);

}  // namespace tercel
