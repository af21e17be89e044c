#pragma once

// Words for traces and dumps. They come from the source text when they are wanted, so the bytecode keeps
// nothing for them.

#include <string>

#include "engine/vm/core/function_code.h"

namespace tercel {

// The expression that an instruction works on, in backquotes: `body.mass`. If that is unclear, `otherwise`.
std::string quote_subject(FunctionCode* code, const Instruction* instruction, const char* otherwise);
// The line that an instruction came from: "physics.js:44  total += body.mass;".
std::string describe_line(FunctionCode& code, const Instruction& instruction);
// A function by its name, and any other value as messages show it. The hole stands for a getter.
std::string describe_briefly(Value value);

}  // namespace tercel
