#pragma once

// Bytecode as text, for --dump and for tests.

#include <absl/functional/function_ref.h>

#include <string>

#include "engine/bytecode/code.h"

namespace tercel {

// Such as `r3`, `a0` or `this`.
std::string register_name(Register slot);
// One line for each instruction. `source_line(offset)` is written above each run of instructions that it is
// the same for.
std::string print_code(const Code& code, absl::FunctionRef<std::string(uint32_t)> source_line);

}  // namespace tercel
