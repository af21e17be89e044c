#pragma once

// Calls of the host's functions that have a DirectCall.

#include "ir/builder/calls.h"

namespace tercel::ir {

// Null if the call has to go through the function's body.
Node* direct_host_call(Builder& b, const NativeFunction& function, const CallInfo& info);

}  // namespace tercel::ir
