#pragma once

// The proleptic Gregorian calendar, on the standard's time values: milliseconds since 1970.

#include <array>
#include <cstdint>

namespace tercel {

constexpr int64_t kMsPerSecond = 1000;
constexpr int64_t kMsPerMinute = 60 * kMsPerSecond;
constexpr int64_t kMsPerHour = 60 * kMsPerMinute;
constexpr int64_t kMsPerDay = 24 * kMsPerHour;
constexpr int64_t kMaxTime = 100'000'000 * kMsPerDay;

// In the order that the Date constructor and the setters take them. Months count from 0, and days from 1.
enum DateField : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kMillisecond, kDateFieldCount };
using DateFields = std::array<double, kDateFieldCount>;

// A time value taken apart.
struct CivilTime {
  explicit CivilTime(int64_t time);
  int operator[](DateField field) const { return fields[field]; }

  std::array<int, kDateFieldCount> fields;
  int weekday;  // Sunday is 0.
};

// ECMA-262, MakeDate(MakeDay(...), MakeTime(...)). A field may lie outside its usual range.
double make_date(const DateFields& fields);
// ECMA-262, TimeClip
double time_clip(double time);

}  // namespace tercel
