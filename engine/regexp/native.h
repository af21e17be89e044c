// Machine code for a program, and how the matcher calls it.
#pragma once

#include "engine/regexp/program.h"

namespace tercel::regexp {

#ifdef __x86_64__
inline constexpr bool kHasNativeCompiler = true;
#else
inline constexpr bool kHasNativeCompiler = false;
#endif

// One search. Positions count code units.
struct NativeCall {
  const void* subject;
  int32_t* registers;
  Choice* stack;
  // The stack has room for `unchecked_choices` past this.
  Choice* stack_limit;
  const InterruptFlag* interrupt;
  // Enlarges the stack and updates this record. Returns where `top` is now, or null if it may not grow.
  Choice* (*grow_stack)(NativeCall* call, const void* subject, uint32_t position, Choice* top);
  Matcher* matcher;
  uint32_t unchecked_choices;
  uint32_t length;
  // A match may begin from the first to the last of these. There is room for the shortest match after each.
  uint32_t first_attempt;
  uint32_t last_attempt;
};

// Translates a program for subjects of one width. It leaves `code` empty if the program is too
// large to be worth it, or if the system gives no executable memory.
void compile_native(const Program& program, bool wide, NativeCode& code);

inline MatchStatus run_native(const NativeCode& code, NativeCall& call) {
  return reinterpret_cast<MatchStatus (*)(NativeCall*)>(
      reinterpret_cast<uintptr_t>(code.memory.executable()))(&call);
}

}  // namespace tercel::regexp
