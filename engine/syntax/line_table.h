#pragma once

// From an offset in a source to its line and column.

#include <cstdint>
#include <vector>

#include "engine/syntax/text.h"

namespace tercel::syntax {

// A place in a source as a user counts it: both from 1, the column in code units.
struct LineAndColumn {
  uint32_t line;
  uint32_t column;
};

// Turns offsets into lines and columns. It borrows the source, and building it reads all of that.
class LineTable {
 public:
  explicit LineTable(Text source);

  LineAndColumn locate(uint32_t offset) const;

 private:
  // Only the place at each multiple of this is kept, so that the table is small however short the lines are.
  static constexpr uint32_t kStride = 64;

  LineAndColumn advance(LineAndColumn place, uint32_t from, uint32_t to) const;

  Text source_;
  std::vector<LineAndColumn> places_;
};

}  // namespace tercel::syntax
