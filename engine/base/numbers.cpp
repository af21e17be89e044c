// Wrapping a double to 32 bits, and writing one in radix 10.

#include "engine/base/numbers.h"

#include <double-conversion/double-to-string.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace tercel {
namespace {

constexpr auto kDigitPairs = [] {
  std::array<char, 200> pairs{};
  for (int i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

bool is_safe_integer(double value) {
  return std::abs(value) <= kMaxSafeInteger && static_cast<double>(static_cast<int64_t>(value)) == value;
}

std::string_view format_integer(int64_t value, NumberBuffer& buffer) {
  char* const end = buffer.data() + buffer.size();
  char* begin = end;
  uint64_t rest = std::abs(value);
  for (; rest >= 10; rest /= 100) {
    begin -= 2;
    std::memcpy(begin, &kDigitPairs[rest % 100 * 2], 2);
  }
  if (rest != 0 || begin == end) *--begin = static_cast<char>('0' + rest);
  if (value < 0) *--begin = '-';
  return {begin, end};
}

}  // namespace

int32_t wrap_large_to_int32(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const int shift = static_cast<int>(bits >> 52 & 0x7FF) - 1075;
  if (shift >= 32 || shift <= -53) return 0;
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const auto low = static_cast<uint32_t>(shift >= 0 ? significand << shift : significand >> -shift);
  return static_cast<int32_t>(value < 0 ? -low : low);
}

std::string_view format_number(double value, NumberBuffer& buffer) {
  if (is_safe_integer(value)) return format_integer(static_cast<int64_t>(value), buffer);
  double_conversion::StringBuilder text(buffer.data(), static_cast<int>(buffer.size()));
  double_conversion::DoubleToStringConverter::EcmaScriptConverter().ToShortest(value, &text);
  return {buffer.data(), static_cast<size_t>(text.position())};
}

}  // namespace tercel
