#pragma once

// The calls in progress, which look the same in every tier.

#include <optional>
#include <string>

#include "engine/object/frame.h"
#include "engine/value/value_array.h"

namespace tercel {

// One call on the stack, inlined or not.
struct Activation {
  // Whether traces list it. Calls that the optimizer does without, as of `apply`, are listed in no tier.
  bool is_shown() const;
  // The arguments as they now stand. Nothing if optimized code has not kept them.
  std::optional<Values> arguments() const;

  FunctionCode* code;              // Null for a native function.
  const Instruction* instruction;  // Null for a native function, and before the first instruction.
  Frame* frame;                    // Null for an inlined call.

  // The rest holds only for a walk from something that can throw. The first two may be the stand-ins that
  // SavedValue describes.
  Value callee;
  Value receiver;
  bool is_construction;
  const Value* first_argument;  // Null if they have not been kept.
  uint32_t argument_count;
};

// Visits the stack from the innermost call out. It sees the same calls in every tier.
class StackWalker {
 public:
  StackWalker();
  // False at the end.
  bool next(Activation& activation);

 private:
  void enter(Frame* frame);
  Activation inlined_call() const;
  Activation framed_call() const;

  Frame* frame_ = nullptr;
  const InlineSite* site_ = nullptr;
  const CallRecord* record_ = nullptr;
};

// The function whose instruction is being run by an op_ function.
FunctionCode* running_code();
// The source text of what an error in this instruction is about, such as `config.load`; or nothing.
std::string culprit_of(FunctionCode* code, const Instruction* instruction);

// Its own name, or the one that it was assigned to, or nothing.
std::string name_of(const FunctionCode& code);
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
uint32_t source_position(FunctionCode* code, const Instruction* instruction);
SourceLocation locate(FunctionCode* code, const Instruction* instruction);

}  // namespace tercel
