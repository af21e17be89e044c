#pragma once

#include "tiers/optimizing/backend.h"

namespace tercel {

// Whether this is an x86-64 processor with AVX, BMI2 and LZCNT.
bool can_run_quick_code();
// The optimizing tier's first gear, which emits the graph through asmjit.
Backend* create_quick_backend();

}  // namespace tercel
