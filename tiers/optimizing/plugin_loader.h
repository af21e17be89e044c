#pragma once

// Finds and loads libtercel-llvm.so, the back end that has LLVM in it.

#include "tiers/optimizing/backend.h"

namespace tercel {

// Null if there is no plugin of this version.
Backend* load_llvm_backend();

}  // namespace tercel
