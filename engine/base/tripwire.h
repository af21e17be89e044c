#pragma once

// Planned failures, for the tests that sweep through every way to fail.

#include <cstdint>

namespace tercel {

// Lets a test make something fail at its first chance, then at its second, and so on.
struct Tripwire {
  bool is_set() const { return chances_left != 0; }
  bool trips() { return is_set() && --chances_left == 0; }

  uint32_t chances_left = 0;
};

}  // namespace tercel
