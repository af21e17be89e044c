#pragma once

// The methods of strings.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// Null, with nothing emitted, if no fast path applies.
Node* string_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info);

}  // namespace tercel::ir
