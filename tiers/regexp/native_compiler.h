#pragma once

// Machine code for regular expressions.

#include "engine/regexp/regexp.h"

namespace tercel::regexp {

// A Translator.
void compile_native(const Program& program, bool wide, NativeCode& code);

}  // namespace tercel::regexp
