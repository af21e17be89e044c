#pragma once

// The proleptic Gregorian calendar, on the standard's time values: milliseconds since 1970.

#include <array>
#include <cstdint>
#include <type_traits>

namespace tercel {

constexpr int64_t kMsPerSecond = 1000;
constexpr int64_t kMsPerMinute = 60 * kMsPerSecond;
constexpr int64_t kMsPerHour = 60 * kMsPerMinute;
constexpr int64_t kMsPerDay = 24 * kMsPerHour;
constexpr int64_t kMaxTime = 100'000'000 * kMsPerDay;

// The divisor is positive.
template <class Integer>
constexpr Integer floor_divide(Integer dividend, std::type_identity_t<Integer> divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}
template <class Integer>
constexpr Integer floor_modulo(Integer dividend, std::type_identity_t<Integer> divisor) {
  return dividend - floor_divide(dividend, divisor) * divisor;
}

// In days since 1970. Months count from 0, and may lie outside the year.
int64_t first_day_of_month(int64_t year, int64_t month);

// In the order that the Date constructor and the setters take them. Months count from 0, and days from 1.
enum DateField : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kMillisecond, kDateFieldCount };
using DateFields = std::array<double, kDateFieldCount>;

struct CalendarDay {
  int64_t days = INT64_MIN;  // Since the epoch.
  int year = 0;
  int month = 0;
  int day = 0;
  int weekday = 0;
};

// The result is good until the thread's next call.
const CalendarDay& calendar_day(int64_t days);

// A time value taken apart. It is inline, so that a getter computes only its own field.
struct CivilTime {
  [[gnu::always_inline]] explicit CivilTime(int64_t time) {
    const int64_t days = floor_divide(time, kMsPerDay);
    const CalendarDay& date = calendar_day(days);
    const auto ms = static_cast<int>(time - days * kMsPerDay);
    const int seconds = ms / int{kMsPerSecond};
    fields = {date.year,
              date.month,
              date.day,
              seconds / 3600,
              seconds / 60 % 60,
              seconds % 60,
              ms % int{kMsPerSecond}};
    weekday = date.weekday;
  }
  int operator[](DateField field) const { return fields[field]; }

  std::array<int, kDateFieldCount> fields;
  int weekday;  // Sunday is 0.
};

// ECMA-262, MakeDate(MakeDay(...), MakeTime(...)). A field may lie outside its usual range.
double make_date(const DateFields& fields);
// ECMA-262, TimeClip
double time_clip(double time);

}  // namespace tercel
