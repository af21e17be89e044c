// Numbers as text with a given radix or precision.

#include "engine/builtins/numbers/number_format.h"

#include <double-conversion/double-to-string.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/value/number_text.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

using Converter = double_conversion::DoubleToStringConverter;
static_assert(Converter::kMaxFixedDigitsAfterPoint >= kMaxFractionDigits);

String* convert(bool (Converter::*method)(double, int, double_conversion::StringBuilder*) const, double value,
                int digits) {
  // A sign, 21 digits and a point come before the fraction; an exponent takes less.
  char buffer[kMaxFractionDigits + 28];
  double_conversion::StringBuilder text(buffer, sizeof(buffer));
  (Converter::EcmaScriptConverter().*method)(value, digits, &text);
  return String::create(std::string_view(buffer, text.position()));
}

// Adds one to the last digit, dropping the digits that become zero. True if the carry passes the first.
bool round_up(std::string& digits, int radix) {
  while (!digits.empty() && digit_value(digits.back()) + 1 == radix) digits.pop_back();
  if (digits.empty()) return true;
  digits.back() = kDigitCharacters[digit_value(digits.back()) + 1];
  return false;
}

// Digits past a double's precision are written as zeros.
std::string integer_digits(double integer, int radix) {
  std::string digits;
  for (; integer / radix >= 0x1p53; integer /= radix) digits += '0';
  do {
    const double digit = std::fmod(integer, radix);
    digits += kDigitCharacters[static_cast<size_t>(digit)];
    integer = (integer - digit) / radix;
  } while (integer > 0);
  std::reverse(digits.begin(), digits.end());
  return digits;
}

}  // namespace

String* format_fixed(double value, int fraction_digits) {
  return convert(&Converter::ToFixed, value, fraction_digits);
}

String* format_exponential(double value, int fraction_digits) {
  return convert(&Converter::ToExponential, value, fraction_digits);
}

String* format_precision(double value, int precision) {
  return convert(&Converter::ToPrecision, value, precision);
}

String* format_in_radix(double value, int radix) {
  const double magnitude = std::abs(value);
  double integer = std::floor(magnitude);
  if (integer == magnitude && magnitude <= kMaxSafeInteger) {
    char text[64];
    const char* end = std::to_chars(text, std::end(text), static_cast<int64_t>(value), radix).ptr;
    return String::create(std::string_view(text, end));
  }

  // Digits stop once what is left is less than half the distance to the next double.
  double rest = magnitude - integer;
  double margin = std::max((std::nextafter(magnitude, INFINITY) - magnitude) / 2, 0x1p-1074);
  std::string fraction;
  while (rest >= margin) {
    rest *= radix;
    margin *= radix;
    const int digit = static_cast<int>(rest);
    fraction += kDigitCharacters[digit];
    rest -= digit;
    const bool is_nearer_next = rest > 0.5 || (rest == 0.5 && digit % 2 != 0);
    if (is_nearer_next && rest + margin > 1) {
      if (round_up(fraction, radix)) integer += 1;
      break;
    }
  }
  const std::string text =
      (value < 0 ? "-" : "") + integer_digits(integer, radix) + (fraction.empty() ? "" : ".") + fraction;
  return String::create(std::string_view(text));
}

void append_grouped(StringBuilder& builder, StringView integer) {
  for (size_t i = 0; i < integer.length(); ++i) {
    if (i > 0 && integer[i - 1] != '-' && (integer.length() - i) % 3 == 0) builder.append(',');
    builder.append(integer[i]);
  }
}

Result<String*> format_for_locale(double value) {
  constexpr int kDecimals = 3;
  if (std::isnan(value)) return number_to_string(value);
  if (std::isinf(value)) return String::from_utf8(value < 0 ? "-∞" : "∞");

  char shortest[Converter::kBase10MaximalLength + 1];
  bool negative = false;
  int length = 0;
  int point = 0;
  Converter::DoubleToAscii(value, Converter::SHORTEST, 0, shortest, sizeof(shortest), &negative, &length,
                           &point);

  // The leading zero takes a carry. It is the shortest text that is rounded, so 1.0005 goes up.
  std::string digits = std::string(1 + std::max(-point, 0), '0') + shortest;
  const size_t whole = 1 + std::max(point, 0);
  digits.resize(whole + kDecimals + 1, '0');
  const bool rounds_up = digits.back() >= '5';
  digits.pop_back();
  if (rounds_up) round_up(digits, 10);
  while (digits.size() > whole && digits.back() == '0') digits.pop_back();
  if (digits.size() < whole) digits.resize(whole, '0');

  const std::string_view text = digits;
  const size_t first = std::min(text.find_first_not_of('0'), whole - 1);
  StringBuilder builder;
  if (negative) builder.append('-');
  append_grouped(builder, text.substr(first, whole - first));
  if (text.size() > whole) builder.append('.');
  builder.append(text.substr(whole));
  return builder.finish();
}

Result<int> to_radix(Realm& realm, Value value) {
  if (value.is_undefined()) return 10;
  const double radix = TRY(to_integer_or_infinity(realm, value));
  if (radix >= kMinRadix && radix <= kMaxRadix) return static_cast<int>(radix);
  return throw_range_error(realm, "toString() radix must be between 2 and 36");
}

}  // namespace tercel
