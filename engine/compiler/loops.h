#pragma once

// Loops.

#include "engine/compiler/unit.h"

namespace tercel::compile {

void loop(Unit& unit, const ast::Loop* node);
void for_in(Unit& unit, const ast::ForEach* node);
void for_of(Unit& unit, const ast::ForEach* node);
void for_await(Unit& unit, const ast::ForEach* node);

}  // namespace tercel::compile
