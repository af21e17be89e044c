#pragma once

#include <string>

#include "engine/bytecode/function_code.h"

namespace tercel {

// Whether --dump asks for this form of the function, one of DumpKind.
bool wants_dump(FunctionCode& code, uint8_t kind);
// "price at cart.js:7:1", as the heading of a dump.
std::string describe_code(FunctionCode& code);
// `r3`, `a0`, `this`...
std::string register_name(Register slot);
std::string print_bytecode(FunctionCode& code);

}  // namespace tercel
