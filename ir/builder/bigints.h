#pragma once

// Arithmetic on BigInts.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// False, with nothing emitted, unless the instruction is an operator that has met only BigInts.
bool visit_on_bigints(Builder& b, const Instruction& op);
// `BigInt.asUintN`, or null.
Node* wrap_bigint(Builder& b, const CallInfo& info);

}  // namespace tercel::ir
