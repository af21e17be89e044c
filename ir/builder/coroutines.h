#pragma once

// Suspending and resuming generators and async functions.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

void visit_save_frame(Builder& b, const Instruction& op);
Node* visit_resumed_mode(Builder& b);
Node* visit_resumed_value(Builder& b);
Node* visit_resumed_value_or_throw(Builder& b);

}  // namespace tercel::ir
