#pragma once

// The quick back end, which compiles every hot function before LLVM gets the hottest.

#include "tiers/optimizing/backend.h"

namespace tercel {

// Whether this processor has the operations that it needs.
bool can_run_quick_code();
// The optimizing tier's first gear, which emits the graph through the macro assembler.
Backend* create_quick_backend();

}  // namespace tercel
