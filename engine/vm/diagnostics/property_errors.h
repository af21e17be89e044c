#pragma once

// The errors of property access. Each works out its cause without running any code.

#include "engine/vm/core/runtime.h"

namespace tercel {

// `base` is undefined or null, and `key` has not been converted.
[[gnu::cold]] Thrown throw_nullish_read(Realm& realm, Value base, Value key);
[[gnu::cold]] Thrown throw_nullish_write(Realm& realm, Value base, Value key);
// "config.load is not a function", for `what` = "a function": names the running instruction's culprit.
[[gnu::cold]] Thrown throw_culprit_is_not(Realm& realm, Value value, std::string_view what);

}  // namespace tercel
