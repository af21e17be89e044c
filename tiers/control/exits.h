#pragma once

// How optimized code hands its frame to the lower tiers.

#include <cstdint>

namespace tercel {

// What each exit calls. It saves all registers, and does not return.
uintptr_t exit_thunk_address();

}  // namespace tercel
