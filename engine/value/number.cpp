// Conversions between numbers and text, and the arithmetic that C++ does not do as JavaScript does.

#include "engine/value/number.h"

#include <double-conversion/string-to-double.h>

#include <cmath>
#include <cstring>

#include "engine/value/number_text.h"
#include "engine/value/short_text.h"
#include "engine/value/value_runtime.h"

namespace tercel {
namespace {

// Enough for the indexes and keys of a typical loop, and only 8 KiB to trace.
constexpr unsigned kNumberCacheBits = 9;

// Any run of this many decimal digits is below 2^53.
constexpr size_t kMaxExactDigits = 15;

double parse_binary_digits(StringView digits, int bits_per_digit) {
  uint64_t top = 0;
  size_t index = 0;
  for (; index < digits.length() && top >> (64 - bits_per_digit) == 0; ++index) {
    top = top << bits_per_digit | digit_value(digits[index]);
  }
  // `top` has bits to spare, so the remaining digits can only break a tie.
  const size_t dropped_bits = (digits.length() - index) * bits_per_digit;
  if (dropped_bits > 1024) return INFINITY;
  for (; index < digits.length(); ++index) top |= digits[index] != '0';
  return std::ldexp(static_cast<double>(top), static_cast<int>(dropped_bits));
}

// The standard lets these radixes be approximate. Taking 32 bits at a time rounds as V8 does.
double parse_approximate_digits(StringView digits, int radix) {
  double result = 0;
  size_t index = 0;
  while (index < digits.length() && digits[index] == '0') ++index;
  while (index < digits.length() && result != INFINITY) {
    uint32_t part = 0;
    uint32_t scale = 1;
    for (; index < digits.length() && scale * radix <= UINT32_MAX / kMaxRadix; ++index) {
      part = part * radix + digit_value(digits[index]);
      scale *= radix;
    }
    result = result * scale + part;
  }
  return result;
}

// The decimal digits of a number up to kMaxWordDigits, which end where the word does.
struct Digits {
  uint64_t text;
  uint32_t count;
};
constexpr uint32_t kMaxWordDigits = 99'999'999;

// It splits the number into halves, quarters and eighths, each in its own part of one word, so that no branch
// depends on its length.
Digits digits_of(uint32_t number) {
  const uint64_t halves = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t hundreds = halves * 10'486 >> 20 & 0x0000'007F'0000'007F;
  const uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
  const uint64_t tens = quarters * 103 >> 10 & 0x000F'000F'000F'000F;
  const uint64_t digits = tens | (quarters - 10 * tens) << 8;
  // Zero has its last digit.
  const int zero_count = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  return {digits | 0x3030'3030'3030'3030, static_cast<uint32_t>(sizeof digits - zero_count)};
}

String* create_digits(uint32_t number) {
  const Digits digits = digits_of(number);
  auto* string = Heap::current().make<String>(String::kCharsOffset + sizeof digits.text);
  *string->chars<uint64_t>() = digits.text >> 8 * (sizeof digits.text - digits.count);
  string->word = digits.count;
  return string;
}

String* create_number(Value number) {
  if (number.is_int32() && number.payload() < 10) return String::from_code_unit('0' + number.payload());
  if (number.is_int32() && number.payload() <= kMaxWordDigits) return create_digits(number.payload());
  NumberBuffer buffer;
  return String::create(format_number(number.as_number(), buffer));
}

}  // namespace

bool is_white_space(char16_t unit) {
  if (unit < 0xA0) return unit == ' ' || (unit >= '\t' && unit <= '\r');
  return unit == 0xA0 || unit == 0x1680 || (unit >= 0x2000 && unit <= 0x200A) || unit == 0x2028 ||
         unit == 0x2029 || unit == 0x202F || unit == 0x205F || unit == 0x3000 || unit == 0xFEFF;
}

uint8_t clamp_to_uint8(double value) {
  if (!(value > 0)) return 0;
  if (value >= 255) return 255;
  // Adding 2^52 leaves no room for a fraction, so the processor rounds it away, ties to even.
  return static_cast<uint8_t>(std::bit_cast<uint64_t>(value + 0x1p52));
}

double number_remainder(double dividend, double divisor) {
  // fmod is slow, and hashes and random number generators take remainders of integers past 32 bits.
  if (std::abs(dividend) < 0x1p63 && std::abs(divisor) < 0x1p63) {
    const auto left = static_cast<int64_t>(dividend);
    const auto right = static_cast<int64_t>(divisor);
    if (right != 0 && static_cast<double>(left) == dividend && static_cast<double>(right) == divisor) {
      return std::copysign(static_cast<double>(left % right), dividend);
    }
  }
  // The result is exact at any precision. Where a long double has 80 bits there is an instruction for that
  // one, and where it has more it is computed in software.
  using Fastest = std::conditional_t<std::numeric_limits<long double>::digits == 64, long double, double>;
  return static_cast<double>(std::fmod(static_cast<Fastest>(dividend), static_cast<Fastest>(divisor)));
}

double number_power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (base == 2 && exponent >= 0 && exponent < 63 && exponent == static_cast<int>(exponent))
    return static_cast<double>(int64_t{1} << static_cast<int>(exponent));
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return NAN;
  return std::pow(base, exponent);
}

double number_round(double value) {
  if (!(std::abs(value) < 0x1p52)) return value;
  auto floor = static_cast<double>(static_cast<int64_t>(value));
  if (floor > value) floor -= 1;
  return std::copysign(value >= floor + 0.5 ? floor + 1 : floor, value);
}

double limbs_to_double(std::span<const uint64_t> limbs, int exponent) {
  while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
  if (limbs.empty()) return 0;
  size_t index = limbs.size() - 1;
  uint64_t top = limbs[index];
  if (index > 0) {
    // Take the highest 64 bits, and let the lowest of them say whether anything lies below.
    const int spare = std::countl_zero(top);
    exponent += static_cast<int>(index * 64) - spare;
    const uint64_t next = limbs[--index];
    if (spare != 0) top = top << spare | next >> (64 - spare);
    bool inexact = next << spare != 0;
    while (!inexact && index > 0) inexact = limbs[--index] != 0;
    top |= inexact;
  }
  return exponent == 0 ? static_cast<double>(top) : std::ldexp(static_cast<double>(top), exponent);
}

String* number_to_string(double value) {
  const Value key = Value::number(value);
  if (key.is_int32() && key.payload() < 10) return create_number(key);

  Value& root = value_runtime().number_strings;
  if (root.is_undefined()) root = Value::cell(ValueArray::create(size_t{2} << kNumberCacheBits));
  auto* cache = root.as<ValueArray>();
  const size_t slot = 2 * (key.is_int32() ? key.payload() & ((1U << kNumberCacheBits) - 1)
                                          : key.bits() * 0x9E3779B97F4A7C15 >> (64 - kNumberCacheBits));
  // An unused entry has the key +0 held as a double, which Value::number never makes.
  if (cache->get(slot) == key) return cache->get(slot + 1).as_string();

  String* string = create_number(key);
  cache->set(slot, key);
  cache->set(slot + 1, string);
  return string;
}

String* integer_to_string(int32_t value) { return create_number(Value::int32(value)); }

Result<String*> concat_integer(String* left, int32_t right) {
  const Digits digits = digits_of(right);
  const uint32_t start = left->length();
  const uint32_t length = start + digits.count;
  if (static_cast<uint32_t>(right) > kMaxWordDigits || start == 0 || length >= kMinSharingLength ||
      left->is_wide())
    return String::concat(left, integer_to_string(right));
  auto* string = Heap::current().make<String>(String::kCharsOffset + length);
  std::memcpy(string->chars<uint8_t>() + length - sizeof digits.text, &digits.text, sizeof digits.text);
  copy_block_before(string->chars<uint8_t>() + start, left->chars<uint8_t>() + start);
  return write_string_header(string, length, 0);
}

void append_number(StringBuilder& builder, double value) {
  NumberBuffer buffer;
  builder.append(format_number(value, buffer));
}

StringView skip_white_space(StringView text) {
  size_t begin = 0;
  while (begin < text.length() && is_white_space(text[begin])) ++begin;
  return text.substring(begin, text.length());
}

StringView strip_white_space(StringView text) {
  size_t end = text.length();
  while (end > 0 && is_white_space(text[end - 1])) --end;
  return skip_white_space(text.substring(0, end));
}

int radix_of_prefix(StringView text) {
  if (text.length() < 2 || text[0] != '0') return 10;
  switch (text[1] | 0x20) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

size_t count_digits(StringView text, int radix) {
  size_t count = 0;
  while (count < text.length() && digit_value(text[count]) < radix) ++count;
  return count;
}

double parse_digits(StringView digits, int radix) {
  // Ten digits of the highest radix are below 2^53.
  if (digits.length() <= (radix <= 10 ? kMaxExactDigits : 10)) {
    int64_t value = 0;
    for (size_t i = 0; i < digits.length(); ++i) value = value * radix + digit_value(digits[i]);
    return static_cast<double>(value);
  }
  if (radix == 10) return parse_decimal_prefix(digits).value;
  const auto bits = static_cast<unsigned>(radix);
  return std::has_single_bit(bits) ? parse_binary_digits(digits, std::countr_zero(bits))
                                   : parse_approximate_digits(digits, radix);
}

DecimalPrefix parse_decimal_prefix(StringView text) {
  if (text.empty()) return {NAN, 0};
  const size_t start = text[0] == '-' || text[0] == '+';
  const double sign = text[0] == '-' ? -1 : 1;

  // With few digits and no exponent, both parts of the fraction are exact, so one division rounds correctly.
  int64_t numerator = 0;
  int64_t denominator = 0;
  size_t digit_count = 0;
  size_t end = start;
  for (; end < text.length() && digit_count <= kMaxExactDigits; ++end) {
    if (is_decimal_digit(text[end])) {
      numerator = numerator * 10 + (text[end] - '0');
      denominator *= 10;
      ++digit_count;
    } else if (text[end] == '.' && denominator == 0) {
      denominator = 1;
    } else {
      break;
    }
  }
  if (digit_count == 0) {
    constexpr std::string_view kInfinity = "Infinity";
    end = start + kInfinity.size();
    if (end <= text.length() && text.substring(start, end) == kInfinity) return {sign * INFINITY, end};
    return {NAN, 0};
  }
  if (digit_count <= kMaxExactDigits && (end == text.length() || (text[end] | 0x20) != 'e')) {
    const double value = sign * static_cast<double>(numerator);
    return {denominator > 1 ? value / static_cast<double>(denominator) : value, end};
  }

  using Converter = double_conversion::StringToDoubleConverter;
  const Converter converter(Converter::ALLOW_TRAILING_JUNK, NAN, NAN, nullptr, nullptr);
  const auto length = static_cast<int>(text.length());
  int used = 0;
  const double value =
      text.is_wide()
          ? converter.StringToDouble(reinterpret_cast<const uint16_t*>(text.utf16().data()), length, &used)
          : converter.StringToDouble(reinterpret_cast<const char*>(text.latin1().data()), length, &used);
  return {value, static_cast<size_t>(used)};
}

double string_to_number(StringView text) {
  // Most are a few digits, such as the keys of a table.
  constexpr uint32_t kMaxShortDigits = 9;
  if (text.length() <= kMaxShortDigits) {
    uint32_t value = 0;
    uint32_t count = 0;
    for (; count < text.length() && text[count] >= '0' && text[count] <= '9'; ++count)
      value = value * 10 + (text[count] - '0');
    if (count == text.length()) return value;
  }
  text = strip_white_space(text);
  if (text.empty()) return 0;
  if (const int radix = radix_of_prefix(text); radix != 10) {
    const StringView digits = text.substring(2, text.length());
    return !digits.empty() && count_digits(digits, radix) == digits.length() ? parse_digits(digits, radix)
                                                                             : NAN;
  }
  const DecimalPrefix prefix = parse_decimal_prefix(text);
  return prefix.length == text.length() ? prefix.value : NAN;
}

}  // namespace tercel
