#pragma once

// What reading and writing JSON both need to know of its characters.

#include <bit>
#include <cstdint>
#include <cstring>

namespace tercel {

constexpr bool is_json_white_space(char16_t unit) {
  return unit == ' ' || unit == '\n' || unit == '\r' || unit == '\t';
}

// Whether a JSON string cannot hold this unit as it is.
constexpr bool is_json_special(char16_t unit) { return unit < ' ' || unit == '"' || unit == '\\'; }

// The first unit that is_json_special accepts, or `end`. It tests eight bytes at a time.
template <class Char>
const Char* find_json_special(const Char* cursor, const Char* end) {
  static_assert(std::endian::native == std::endian::little);
  constexpr int kBits = 8 * sizeof(Char);
  constexpr int kLanes = 64 / kBits;
  constexpr uint64_t kOnes = UINT64_MAX / ((1U << kBits) - 1);
  for (; end - cursor >= kLanes; cursor += kLanes) {
    uint64_t word = 0;
    std::memcpy(&word, cursor, sizeof(word));
    // Subtraction sets the top bit of a lane that wraps. A borrow only spoils lanes after the first match.
    const uint64_t wrapped =
        (word - kOnes * ' ') | ((word ^ kOnes * '"') - kOnes) | ((word ^ kOnes * '\\') - kOnes);
    if (const uint64_t found = wrapped & ~word & kOnes << (kBits - 1)) {
      return cursor + std::countr_zero(found) / kBits;
    }
  }
  while (cursor != end && !is_json_special(*cursor)) ++cursor;
  return cursor;
}

}  // namespace tercel
