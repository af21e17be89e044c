#pragma once

// Arithmetic, on int32s where the feedback allows it and otherwise on doubles.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

bool is_numeric(Builder& b, uint8_t seen);
Node* arithmetic(Builder& b, Op op, Node* left, Node* right);
Node* int32_arithmetic(Builder& b, Op op, Node* left, Node* right);
Node* visit_add(Builder& b);
Node* visit_divide(Builder& b);
Node* visit_remainder(Builder& b);
Node* visit_bitwise(Builder& b, Op op, Node* left, Node* right);
Node* visit_negate(Builder& b);
Node* visit_conversion(Builder& b, Instruction& op);

}  // namespace tercel::ir
