#pragma once

// The ways to write a number other than Number::toString in radix 10.

#include "engine/vm/core/runtime.h"

namespace tercel {

constexpr int kMaxFractionDigits = 100;
// For format_exponential: as many digits as tell the value from its neighbours.
constexpr int kShortestDigits = -1;

// These take finite values. The first needs one below 10^21.
String* format_fixed(double value, int fraction_digits);
String* format_exponential(double value, int fraction_digits);
String* format_precision(double value, int precision);
String* format_in_radix(double value, int radix);

// As American English writes it, with at most three decimals: -1,234.568.
Result<String*> format_for_locale(double value);
// Puts commas between the thousands of an integer's text.
void append_grouped(StringBuilder& builder, StringView integer);

// The radix that an argument of `toString` asks for.
Result<int> to_radix(Realm& realm, Value value);

}  // namespace tercel
