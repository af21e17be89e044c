#pragma once

// `arguments`. Where the function allows, the object is not made until something needs it:
// `arguments.length`, `arguments[i]` and `f.apply(x, arguments)` read the frame instead.

#include "engine/compiler/unit.h"

namespace tercel::compile {

void bind_arguments(Unit& unit);
Register materialize_arguments(Unit& unit);
// Compiles a read of `arguments.length` or `arguments[key]`. False if this is neither.
bool read_arguments(Unit& unit, Node* node, Register to);
// Compiles the rest of `f.apply(x, arguments)`, whose range has its callee and receiver. False for any other
// call.
bool forward_arguments(Unit& unit, const ast::Call* node, Register to, Register callee);

}  // namespace tercel::compile
