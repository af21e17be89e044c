#pragma once

// What a walk of the stack has to find of inlined calls.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

bool is_asked(Builder& b, const FunctionCode& code, Protocol unasked);
// Comes before anything that may look at the stack, which after_call follows.
void record_calls(Builder& b, OutgoingCall outgoing = OutgoingCall::kUsual);

}  // namespace tercel::ir
