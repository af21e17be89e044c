#pragma once

// The ways into the optimized code of a function, and where they lead when it cannot take the call.

#include "engine/vm/core/function_code.h"
#include "ir/graph.h"

namespace tercel {

// Before the function is first optimized: sets FunctionCode::int32_parameters, by its feedback and by one of
// its frames.
void choose_int32_parameters(FunctionCode& code, Frame& frame);
// Gives the graph the bytes that its code starts with, and the slow paths of its prologue.
void plan_entries(ir::Graph& graph);

}  // namespace tercel
