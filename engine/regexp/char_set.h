#pragma once

// A set of code points, as sorted ranges.

#include <compare>
#include <utility>
#include <vector>

namespace tercel::regexp {

inline constexpr char32_t kMaxLatin1 = 0xFF;
inline constexpr char32_t kMaxCodeUnit = 0xFFFF;
inline constexpr char32_t kMaxCodePoint = 0x10FFFF;

// The characters from `first` to `last`, both included.
struct Range {
  char32_t first;
  char32_t last;

  auto operator<=>(const Range&) const = default;
};

// An immutable set of characters, held as sorted ranges that neither overlap nor touch.
class CharSet {
 public:
  CharSet() = default;
  // Takes ranges in any order.
  explicit CharSet(std::vector<Range> ranges);
  CharSet(char32_t first, char32_t last) : ranges_{{first, last}} {}

  const std::vector<Range>& ranges() const { return ranges_; }
  // Whether any character from `first` to `last` is a member.
  bool overlaps(char32_t first, char32_t last) const;
  bool contains(char32_t c) const { return overlaps(c, c); }

  // The code points that are not members.
  CharSet complement() const;
  CharSet intersect(const CharSet& other) const;
  // Adds this set's ranges to a list from which a union will be made.
  void append_to(std::vector<Range>& list) const { list.insert(list.end(), ranges_.begin(), ranges_.end()); }

  auto operator<=>(const CharSet&) const = default;

 private:
  std::vector<Range> ranges_;
};

}  // namespace tercel::regexp
