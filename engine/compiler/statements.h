#pragma once

// Statements, apart from loops and `try`.

#include "engine/compiler/unit.h"

namespace tercel::compile {

void statements(Unit& unit, NodeList nodes);
void reset_completion(Unit& unit);
void statement(Unit& unit, Node* node);
void add_disposable(Unit& unit, ast::Declaration::Form form, Register value);
void declaration(Unit& unit, const ast::Declaration* node);

}  // namespace tercel::compile
