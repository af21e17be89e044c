#pragma once

// Which recursions may be memoized. doc/memoization.md gives the rules.
//
// A function is pure if its own bytecode changes nothing outside its frame and makes nothing with an
// identity. That says nothing of what it calls, which the tiers check at each call while a table is open. So
// the search for recursion may guess at callees: a wrong guess costs time, and never an answer.

#include <optional>

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/trace_event.h"

namespace tercel::ir {

// For a function that has bytecode. It sets FunctionCode::purity.
bool is_pure(FunctionCode& code);

struct Recursion {
  // It is pure, and so is all that it is seen to call.
  bool is_pure = false;
  // Otherwise, if that was asked for, why not.
  std::optional<Explanation> refusal;
};

// Nothing unless the function that this frame is about to run is seen to call itself. An impure recursion is
// found only with `explains`. It may compile the callees, but runs no script.
std::optional<Recursion> find_recursion(Frame* frame, bool explains);

}  // namespace tercel::ir
