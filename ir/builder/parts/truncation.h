#pragma once

// Cutting numbers to integers.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// ECMA-262, ToInt32
Node* truncate(Builder& b, Node* value, uint8_t seen);
// An int32 divided by a constant, and then rounded by kTrunc or kFloor, with no division and no -0. Null for
// any other number.
Node* integer_quotient(Builder& b, Node* number, Op rounding);

}  // namespace tercel::ir
