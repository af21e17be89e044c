#pragma once

// Gives a runtime its tiers.

#include "engine/vm/core/runtime.h"

namespace tercel {

// Gives a new runtime, which the caller has entered, the tiers that its options allow.
void install_tiers(Runtime& runtime);

}  // namespace tercel
