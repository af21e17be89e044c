#pragma once

#include <string>
#include <vector>

#include "engine/value/value_array.h"
#include "engine/vm/frame.h"

namespace tercel {

class Script;

// One call on the stack, inlined or not.
struct Activation {
  FunctionCode* code;              // Null for a native function.
  const Instruction* instruction;  // Null for a native function, and before the first instruction.
  Frame* frame;                    // Null for an inlined call.
};

// Visits the stack from the innermost call out. It sees the same calls in every tier.
class StackWalker {
 public:
  StackWalker();
  // False at the end.
  bool next(Activation& activation);

 private:
  Frame* frame_;
  const InlineSite* site_;
};

// The function whose instruction is being run by an op_ function.
FunctionCode* running_code();
// The source text of what an error in this instruction is about, such as `config.load`; or nothing.
std::string culprit_of(FunctionCode* code, const Instruction* instruction);

// Its name, or "(anonymous)" or "(top level)".
std::string display_name(const FunctionCode& code);

// A place in a script. Lines and columns count from 1; line 0 means a builtin.
struct SourceLocation {
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// Where an instruction came from; with null, where the function starts.
SourceLocation locate(FunctionCode* code, const Instruction* instruction);

// Records up to `limit` calls cheaply, as a List. With `below`, the calls down to and including that
// function's innermost one are left out.
Value capture_frames(size_t limit, Object* below = nullptr);
// The same for a place in a text that did not compile.
Value frames_at(Script* script, uint32_t position);
std::vector<SourceLocation> locate_frames(Value frames);

}  // namespace tercel
