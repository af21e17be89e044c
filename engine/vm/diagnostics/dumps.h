#pragma once

// What --dump shows of a function, and whether it is asked for.

#include <string>

#include "engine/bytecode/printer.h"
#include "engine/vm/core/function_code.h"

namespace tercel {

// `kind` is a DumpKind.
bool wants_dump(FunctionCode& code, uint8_t kind);
// "simulate at physics.js:41:1"
std::string describe_code(FunctionCode& code);
std::string print_bytecode(FunctionCode& code);

}  // namespace tercel
