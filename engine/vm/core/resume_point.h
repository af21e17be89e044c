#pragma once

// What a coroutine needs in order to go on after one SaveFrame instruction, all in one place, since a step of
// a generator is so short that each further load shows.

#include <vector>

#include "engine/bytecode/registers.h"
#include "engine/object/frame.h"

namespace tercel {

struct ResumePoint {
  // Optimized code that may be entered with no word to the tiers, or null; and the slots that it uses.
  Entry entry = nullptr;
  uint32_t stack_slots = 0;
  uint32_t resumptions = 0;  // In a lower tier, since its last compile.

  uint32_t frame_size = 0;
  uint32_t parameter_count = 0;
  std::vector<Register> saved;  // Those that are live there.
};

}  // namespace tercel
