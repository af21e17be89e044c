#pragma once

// The two ways of a conditional jump.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// Ends the present instruction, whose test has this result.
void branch(Builder& b, Node* test);
void visit_truthiness(Builder& b, Node* value);

}  // namespace tercel::ir
