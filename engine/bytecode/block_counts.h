#pragma once

// How often each block of a function has run. Template code counts, and the optimizer reads.

#include <cstdint>
#include <vector>

namespace tercel {

struct BlockCounts {
  uint32_t calls = 0;
  std::vector<uint32_t> blocks;  // As in Liveness::blocks. Template code holds their addresses.
};

}  // namespace tercel
