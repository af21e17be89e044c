#pragma once

// The methods of strings.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* string_length(Builder& b, Node* string);

// Null, with nothing emitted, if no fast path applies.
Node* string_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info);

}  // namespace tercel::ir
