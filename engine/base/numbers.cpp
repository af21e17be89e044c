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

// Writes the digits so that they stop at `end`, and gives their start.
char* write_digits(uint64_t number, char* end) {
  char* begin = end;
  const auto write_pair = [&](uint32_t pair) { std::memcpy(begin -= 2, &kDigitPairs[size_t{pair} * 2], 2); };
  // The four pairs of a block do not wait for each other.
  for (; number >= 100'000'000; number /= 100'000'000) {
    const auto block = static_cast<uint32_t>(number % 100'000'000);
    for (const uint32_t half : {block % 10'000, block / 10'000}) {
      write_pair(half % 100);
      write_pair(half / 100);
    }
  }
  auto rest = static_cast<uint32_t>(number);
  for (; rest >= 100; rest /= 100) write_pair(rest % 100);
  write_pair(rest);
  return begin + (rest < 10);
}

// From here up a number is written without an exponent.
constexpr double kMinPlainFraction = 1e-6;

// As many as the last bit of such a number needs.
constexpr auto kPowersOfFive = [] {
  std::array<uint64_t, 23> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 5;
  return powers;
}();

// The number `digits` / 10^places.
struct Decimal {
  uint64_t digits;
  int places;
};

// The shortest decimal that reads back as `value`, which is no integer and at least kMinPlainFraction.
//
// Scale it by the power of ten that makes its last bit worth from 1 to 10. The numbers that round to it then
// include an integer, and at most one multiple of ten, which is the answer if it is there. In this range the
// scaling is exact in 128 bits, and no bound is an integer. A power of two has a nearer neighbour below, but
// here it is itself that multiple of ten.
Decimal shortest_decimal(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const int fraction_bits = 1075 - static_cast<int>(bits >> 52);
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const int places = (fraction_bits * 1233 >> 12) + 1;  // The factor is log10(2).
  const int shift = fraction_bits - places + 1;
  const uint64_t half_bit = kPowersOfFive[places];
  const __uint128_t scaled = __uint128_t{2 * significand} * half_bit;

  Decimal result{static_cast<uint64_t>((scaled + half_bit) >> shift) / 10, places - 1};
  if (result.digits * 10 <= static_cast<uint64_t>((scaled - half_bit) >> shift)) {
    const uint64_t is_odd = static_cast<uint64_t>(scaled >> shift) & 1;
    return {static_cast<uint64_t>((scaled + (uint64_t{1} << (shift - 1)) - 1 + is_odd) >> shift), places};
  }
  const auto drop_zeros = [&](uint64_t power, int count) {
    if (result.digits % power == 0) result = {result.digits / power, result.places - count};
  };
  drop_zeros(100'000'000, 8);
  drop_zeros(10'000, 4);
  drop_zeros(100, 2);
  drop_zeros(10, 1);
  return result;
}

char* write_fraction(double value, char* end) {
  const auto [digits, places] = shortest_decimal(value);
  char* const point = end - places - 1;
  std::memset(end - kPowersOfFive.size(), '0', kPowersOfFive.size());
  write_digits(digits, end);
  *point = '.';
  return write_digits(static_cast<int64_t>(value), point);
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
  if (const double magnitude = std::abs(value);
      magnitude <= kMaxSafeInteger && (magnitude >= kMinPlainFraction || magnitude == 0)) {
    char* const end = buffer.data() + buffer.size();
    const auto whole = static_cast<int64_t>(magnitude);
    char* begin =
        static_cast<double>(whole) == magnitude ? write_digits(whole, end) : write_fraction(magnitude, end);
    if (value < 0) *--begin = '-';
    return {begin, end};
  }
  double_conversion::StringBuilder text(buffer.data(), static_cast<int>(buffer.size()));
  double_conversion::DoubleToStringConverter::EcmaScriptConverter().ToShortest(value, &text);
  return {buffer.data(), static_cast<size_t>(text.position())};
}

}  // namespace tercel
