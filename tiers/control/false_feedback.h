#pragma once

// For --stress=feedback: compiled code must be right whatever its feedback says.

#include "engine/vm/core/function_code.h"

namespace tercel {

// For --stress=feedback: replaces some of what a function's instructions have seen with what they might have.
// Feedback only guides the compilers' guesses, so this may change nothing but speed.
void falsify_feedback(FunctionCode& code, uint32_t seed);

}  // namespace tercel
