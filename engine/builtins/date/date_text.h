#pragma once

// Time values as text, and back.

#include <string>

#include "engine/value/string.h"

namespace tercel {

constexpr const char* kMonthNames[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

// Each takes a valid time value, and gives UTF-8.
std::string format_iso(int64_t time);   // 2024-03-09T17:05:00.000Z
std::string format_utc(int64_t time);   // Sat, 09 Mar 2024 17:05:00 GMT
std::string format_date(int64_t time);  // Sat Mar 09 2024
std::string format_time(int64_t time);  // 12:05:00 GMT-0500 (Eastern Standard Time)
std::string format_date_and_time(int64_t time);
std::string format_locale_date(int64_t time);  // 3/9/2024
std::string format_locale_time(int64_t time);  // 12:05:00 PM
std::string format_locale_date_and_time(int64_t time);

// ECMA-262, Date.parse: a time value, or NaN.
double parse_date(StringView text);

}  // namespace tercel
