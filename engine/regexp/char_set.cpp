// Operations on sets of code points.

#include "engine/regexp/char_set.h"

#include <algorithm>

namespace tercel::regexp {

CharSet::CharSet(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
  std::sort(ranges_.begin(), ranges_.end());
  size_t count = 0;
  for (const Range range : ranges_) {
    if (count > 0 && range.first <= ranges_[count - 1].last + 1) {
      ranges_[count - 1].last = std::max(ranges_[count - 1].last, range.last);
    } else {
      ranges_[count++] = range;
    }
  }
  ranges_.resize(count);
}

bool CharSet::overlaps(char32_t first, char32_t last) const {
  const auto range =
      std::partition_point(ranges_.begin(), ranges_.end(), [first](Range r) { return r.last < first; });
  return range != ranges_.end() && range->first <= last;
}

CharSet CharSet::complement() const {
  CharSet result;
  result.ranges_.reserve(ranges_.size() + 1);
  char32_t next = 0;
  for (const Range range : ranges_) {
    if (range.first > next) result.ranges_.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= kMaxCodePoint) result.ranges_.push_back({next, kMaxCodePoint});
  return result;
}

CharSet CharSet::intersect(const CharSet& other) const {
  CharSet result;
  auto a = ranges_.begin();
  auto b = other.ranges_.begin();
  while (a != ranges_.end() && b != other.ranges_.end()) {
    const Range common{std::max(a->first, b->first), std::min(a->last, b->last)};
    if (common.first <= common.last) result.ranges_.push_back(common);
    ++(a->last < b->last ? a : b);
  }
  return result;
}

}  // namespace tercel::regexp
