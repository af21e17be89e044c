#pragma once

// Why an exit happened, in the user's terms.

#include <optional>

#include "ir/exit_plan.h"

namespace tercel {

// Says in the user's terms what a guard expected and, given the value that it tested, what came.
Explanation explain_exit(const ir::GuardSite& guard, std::optional<Value> tested);

}  // namespace tercel
