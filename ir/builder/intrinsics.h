#pragma once

// The fast paths of known builtins. Each gives null, having emitted nothing, if it does not apply.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* call_intrinsic(Builder& b, const NativeFunction& function, const CallInfo& info);
Node* math_intrinsic(Builder& b, KnownBuiltin which, const Inputs& arguments);
Node* check_kind(Builder& b, Node* object, CellKind kind);

}  // namespace tercel::ir
