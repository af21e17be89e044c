#pragma once

#include <cstdint>
#include <vector>

#include "engine/syntax/text.h"

namespace tercel::syntax {

// A place in a source as a user counts it: both from 1, the column in code units.
struct LineAndColumn {
  uint32_t line;
  uint32_t column;
};

// Turns offsets into lines and columns. Building it reads the whole source, so do that on first need.
class LineTable {
 public:
  explicit LineTable(Text source);

  LineAndColumn locate(uint32_t offset) const;

 private:
  std::vector<uint32_t> starts_;
};

}  // namespace tercel::syntax
