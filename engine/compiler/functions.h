#pragma once

// How a function starts, returns and suspends.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// Emits all of the unit's function.
void compile_whole(Unit& unit);
// Leaves the function, once every region has been left. kNoRegister stands for undefined.
void finish_return(Unit& unit, Register result);
void closure(Unit& unit, Register to, const FunctionSummary& function, Pooled name, Pooled display_name = {});
void await(Unit& unit, Register to, Register operand);
void yield(Unit& unit, const ast::Unary* node, Register to);

}  // namespace tercel::compile
