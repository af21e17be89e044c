#pragma once

// The free names of builtins written in JavaScript. Scripts cannot reach them.

#include "engine/builtins/common/builtin.h"

namespace tercel {

// The function of that name in the tables below or in private_names.cpp; otherwise `$Foo` is Intrinsic::kFoo.
Value private_value(Realm& realm, PropertyKey name);

// Each name in these tables starts with `$`.
std::span<const Method> collections_private_methods();
std::span<const Method> control_private_methods();

}  // namespace tercel
