#pragma once

// From a pattern's tree to its program.

#include <cstdint>

#include "engine/regexp/program.h"
#include "engine/regexp/tree.h"

namespace tercel::regexp {

// Fills an empty program from a tree. Returns the reason why it cannot, or null.
const char* compile_tree(const Tree& tree, uintptr_t stack_limit, Program& program);

}  // namespace tercel::regexp
