#pragma once

// Guards and exits: where optimized code gives up a guess, and the interpreter goes on.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* guard(Builder& b, Node* condition, Reason reason, Type expected = 0);
Node* emit_checked(Builder& b, Node node, Reason reason);
// For a node that has no result.
Node* emit_exiting(Builder& b, Op op, Inputs inputs, Reason reason);
void exit_for(Builder& b, Reason reason);
// Exits, if the instruction has never run and that is allowed.
bool exit_if_unreached(Builder& b, bool is_unreached);

}  // namespace tercel::ir
