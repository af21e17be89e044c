#pragma once

// The pieces that every reader and writer of numbers shares.

#include "engine/base/numbers.h"
#include "engine/value/string.h"

namespace tercel {

constexpr int kMinRadix = 2;
constexpr int kMaxRadix = 36;
constexpr std::string_view kDigitCharacters = "0123456789abcdefghijklmnopqrstuvwxyz";

constexpr bool is_decimal_digit(char16_t unit) { return unit >= '0' && unit <= '9'; }

// The value of a digit or of a letter in either case. For anything else it is kMaxRadix.
constexpr int digit_value(char16_t unit) {
  if (is_decimal_digit(unit)) return unit - '0';
  const int lower = unit | 0x20;
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : kMaxRadix;
}

// The text without its leading white space, and without its trailing white space too.
StringView skip_white_space(StringView text);
StringView strip_white_space(StringView text);

// 16, 8 or 2 if the text starts with 0x, 0o or 0b; otherwise 10.
int radix_of_prefix(StringView text);
// How many digits of this radix the text starts with.
size_t count_digits(StringView text, int radix);
// The value of a run of digits. It is correctly rounded in radix 10 and in the powers of two.
double parse_digits(StringView digits, int radix);

// The longest StrDecimalLiteral that starts a text. If there is none, the value is NaN and the length is 0.
struct DecimalPrefix {
  double value;
  size_t length;
};
DecimalPrefix parse_decimal_prefix(StringView text);

// The double nearest to a magnitude, lowest limb first, times 2^exponent. Ties go to even.
double limbs_to_double(std::span<const uint64_t> limbs, int exponent = 0);

}  // namespace tercel
