#pragma once

// Expressions that are needed only for their truth, which become branches.

#include "engine/compiler/unit.h"

namespace tercel::compile {

bool is_comparison(Token operation);
// Jumps if the truth of `node` equals `sense`.
void branch(Unit& unit, Node* node, bool sense, Label& target);
void branch_on_comparison(Unit& unit, const ast::Binary* node, Register left, Register right, bool sense,
                          Label& target);
void branch_if_short_circuit(Unit& unit, Token operation, Register value, Label& target);
void materialize(Unit& unit, Register to, absl::FunctionRef<void(Label& if_false)> test);

}  // namespace tercel::compile
