#pragma once

// Which function builds each opcode.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

void visit(Builder& b, Instruction& op);
void visit_generically(Builder& b, Instruction& op);

}  // namespace tercel::ir
