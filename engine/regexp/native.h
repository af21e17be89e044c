// How the matcher calls a program's machine code, which tiers/regexp makes.
#pragma once

#include "engine/regexp/program.h"

namespace tercel::regexp {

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

}  // namespace tercel::regexp
