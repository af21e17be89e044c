#pragma once

// How optimized code hands its frame to the lower tiers.

#include "engine/object/frame.h"

namespace tercel {

// What each exit calls. It saves all registers, and does not return.
uintptr_t exit_thunk_address();

// Optimized code jumps here from its entry when it has too few arguments, or too little stack.
TERCEL_ENTRY_ABI Value enter_optimized_slowly(Frame* frame, char* base, uintptr_t available);
// The same from its direct entry.
uintptr_t slow_direct_entry_address();

}  // namespace tercel
