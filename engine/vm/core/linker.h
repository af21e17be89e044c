#pragma once

// Linking makes compiled code one realm's own.
//
// The compiler's Code is plain data that names its constants by number. The linker copies the instructions,
// makes a value for each constant that they use, and turns each operand into a payload of the same size:
//
//     GetProperty r1, a0  {name: #3, 20 bytes of room}   becomes   GetProperty r1, a0  {name: "mass", an
//     empty cache}
//
// The copy is what every tier runs and writes its feedback to. A copy, rather than a vector of feedback
// beside the code, lets the interpreter reach a cache from the instruction pointer alone.

#include "engine/vm/core/function_code.h"

namespace tercel {

// The state of a function literal, which gets its bytecode at its first call.
FunctionCode* create_function_code(Script* script, const syntax::FunctionSummary& function, String* name);

// Gives the function its bytecode. It throws RangeError for a BigInt literal that is too large.
Result<void> link(FunctionCode& function, std::shared_ptr<const Code> code);
// The same from what an earlier script of its source has left (prelinked.h). False if that is nothing.
bool link_as_before(FunctionCode& function);

inline StringView view_of(syntax::Text text) {
  return text.is_wide() ? StringView(text.utf16()) : StringView(text.latin1().data(), text.length(), false);
}

}  // namespace tercel
