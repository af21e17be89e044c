#pragma once

// Destructuring.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// The registers of a for-of, or of an array pattern.
struct Iteration {
  Register iterable;
  Register iterator;
  Register cursor;
};

// Assigns or initializes a target that has no default. Nothing in the target may write `value`.
void bind(Unit& unit, Node* target, Register value);
void apply_default(Unit& unit, const ast::Binary* element, Register value);
Iteration open_iterator(Unit& unit, Register iterable);
void step_iterator(Unit& unit, const Iteration& iteration, Register item, Label& if_done);
void close_iterator(Unit& unit, const Iteration& iteration, bool ignores_errors);

}  // namespace tercel::compile
