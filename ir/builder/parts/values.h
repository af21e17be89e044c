#pragma once

// Converting between representations, and checking types.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* box(Builder& b, Node* value);
Node* has_type(Builder& b, Node* value, Type type);
// For a value that is known to have the type: statically, or by the token.
Node* unbox(Builder& b, Node* value, Type type, Node* token = nullptr);
Node* check(Builder& b, Node* value, Type type, Reason reason = Reason::kType);
Node* check_constant(Builder& b, Node* value, Value expected, Reason reason);
Node* to_int32(Builder& b, Node* value, bool minus_zero_matters = true);
// ToInt32, after a check that the value is a boolean, null or undefined.
Node* special_to_int32(Builder& b, Node* value);
Node* to_double(Builder& b, Node* value, uint8_t seen = 0);
// Says that an item is not the hole, which decides the test that follows a step.
Node* as_present(Builder& b, Node* item);
// The 32 bits of a number that is known to be an unsigned integer, as from `>>> 0`, or null.
Node* known_unsigned(Builder& b, Node* number);
Node* truthiness(Builder& b, Node* value);

}  // namespace tercel::ir
