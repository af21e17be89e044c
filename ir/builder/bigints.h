#pragma once

// Arithmetic on BigInts.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// False, with nothing emitted, unless the instruction is an operator that has met only BigInts.
bool visit_on_bigints(Builder& b, const Instruction& op);
// The value, which is checked to be a BigInt, modulo 2^64.
Node* low_word(Builder& b, Node* value);
// `BigInt.asUintN`, or null.
Node* wrap_bigint(Builder& b, const CallInfo& info);

}  // namespace tercel::ir
