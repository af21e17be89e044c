#pragma once

// Where the interpreter and template code ask tiers/control what to do next. Both subtract call_weight from a
// function's heat_budget at its entry, and a Loop's weight at each back-edge, and come here when it falls
// below zero.

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/runtime.h"
#include "tiers/assembler/thunks.h"

namespace tercel {

// An entry jumps here, before it has touched the frame. This refills the budget and enters the function
// again.
TERCEL_ENTRY_ABI Value enter_hot(Frame* frame, char* base, uintptr_t available);

// For a back-edge that has found the budget spent or a stop requested. The frame's site and
// Runtime::top_frame are set. Without an entry, the loop goes on in its own tier.
Continuation on_hot_loop(Frame* frame, const op::Loop* loop, Tier tier);

}  // namespace tercel
