// Finds where lines start.

#include "engine/syntax/line_table.h"

#include <algorithm>

namespace tercel::syntax {

LineTable::LineTable(Text source) : source_(source), places_(source.length() / kStride + 1, {1, 1}) {
  for (uint32_t i = 1; i < places_.size(); i++)
    places_[i] = advance(places_[i - 1], (i - 1) * kStride, i * kStride);
}

LineAndColumn LineTable::advance(LineAndColumn place, uint32_t from, uint32_t to) const {
  for (uint32_t i = from; i < to; i++) {
    const bool ends_line = is_line_terminator(source_[i]) &&
                           (source_[i] != '\r' || i + 1 == source_.length() || source_[i + 1] != '\n');
    place = ends_line ? LineAndColumn{place.line + 1, 1} : LineAndColumn{place.line, place.column + 1};
  }
  return place;
}

LineAndColumn LineTable::locate(uint32_t offset) const {
  offset = std::min(offset, source_.length());
  return advance(places_[offset / kStride], offset - offset % kStride, offset);
}

}  // namespace tercel::syntax
