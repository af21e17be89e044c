#pragma once

// Operations on doubles whose meaning the standard fixes. Every tier calls these, so all agree.

#include "engine/base/numbers.h"
#include "engine/value/string.h"

namespace tercel {

// ECMA-262, ToUint8Clamp
uint8_t clamp_to_uint8(double value);
// ECMA-262, Number::remainder
double number_remainder(double dividend, double divisor);
// ECMA-262, Number::exponentiate
double number_power(double base, double exponent);
// ECMA-262, Math.round
double number_round(double value);

// ECMA-262, Number::toString in radix 10
String* number_to_string(double value);
// The same for text that is about to be joined to other text, which gains nothing from being cached.
String* integer_to_string(int32_t value);
// `left + right`, with no string for the number if the result is short.
Result<String*> concat_integer(String* left, int32_t right);
void append_number(StringBuilder& builder, double value);
// ECMA-262, StringToNumber
double string_to_number(StringView text);

}  // namespace tercel
