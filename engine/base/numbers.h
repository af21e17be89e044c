#pragma once

// What the bytecode compiler and the runtime both need to know of numbers, so that they agree.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tercel {

constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

int32_t wrap_large_to_int32(double value);

// ECMA-262, ToInt32
inline int32_t wrap_to_int32(double value) {
  if (value > -0x1p63 && value < 0x1p63) [[likely]]
    return static_cast<int32_t>(static_cast<int64_t>(value));
  return wrap_large_to_int32(value);
}

// Room for any number in radix 10.
using NumberBuffer = std::array<char, 32>;
// ECMA-262, Number::toString in radix 10. The text lies somewhere in the buffer.
std::string_view format_number(double value, NumberBuffer& buffer);

constexpr uint32_t kMaxArrayIndex = 0xFFFFFFFE;

// The array index whose canonical text this is, if there is one.
template <class Text>
std::optional<uint32_t> parse_array_index(const Text& text) {
  if (text.length() == 0 || text.length() > 10 || (text[0] == '0' && text.length() > 1)) return std::nullopt;
  uint64_t index = 0;
  for (uint32_t i = 0; i < text.length(); ++i) {
    const unsigned digit = text[i] - '0';
    if (digit > 9) return std::nullopt;
    index = index * 10 + digit;
  }
  if (index > kMaxArrayIndex) return std::nullopt;
  return index;
}

}  // namespace tercel
