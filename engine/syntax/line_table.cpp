#include "engine/syntax/line_table.h"

#include <algorithm>

namespace tercel::syntax {

LineTable::LineTable(Text source) : starts_{0} {
  for (uint32_t i = 0; i < source.length(); i++) {
    if (!is_line_terminator(source[i])) continue;
    if (source[i] == '\r' && i + 1 < source.length() && source[i + 1] == '\n') i++;
    starts_.push_back(i + 1);
  }
}

LineAndColumn LineTable::locate(uint32_t offset) const {
  const auto after = std::upper_bound(starts_.begin(), starts_.end(), offset);
  return {static_cast<uint32_t>(after - starts_.begin()), offset - after[-1] + 1};
}

}  // namespace tercel::syntax
