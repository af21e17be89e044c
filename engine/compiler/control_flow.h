#pragma once

// Jumps out of statements, and what must run on the way: handlers, `finally` and disposal.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// Goes to the destination, or to the way out of the innermost region before it. A return with no `value`
// returns undefined.
void leave(Unit& unit, Destination destination, Register value = kNoRegister);
// Where the statement goes, if it is only a `break` or `continue` that leaves no region. Otherwise null.
Label* plain_jump_target(Unit& unit, const Node* node);
// Makes the end of `body` the destination.
void with_target(Unit& unit, Destination destination, Action body);
void in_region(Unit& unit, Region& region, Action body);
// Emits the ways out of a region whose cleanup is short enough to repeat for each. Present code skips them.
void finish_region(Unit& unit, Region& region, Action on_exit, Action on_throw);
void try_catch(Unit& unit, Action body, absl::FunctionRef<void(Register)> handler);
void try_statement(Unit& unit, const ast::Try* node);
// Runs `body`, and then disposes of what the innermost scope's `using` declarations have added.
void with_disposal(Unit& unit, Action body);

}  // namespace tercel::compile
