#pragma once

// The functions of `Object` that ask about an object or a value.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* object_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info);

}  // namespace tercel::ir
