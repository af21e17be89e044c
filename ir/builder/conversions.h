#pragma once

// The builtins that convert a value or test a number, where the value is what they ask for already.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// Null, with nothing emitted, if it does not apply.
Node* conversion_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info);

}  // namespace tercel::ir
