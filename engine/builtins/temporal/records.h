#pragma once

// Temporal's plain data: units, ISO dates and times, and durations. An exact time, or a length of time, is a
// count of nanoseconds in 128 bits.

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

#include "engine/builtins/time/calendar.h"

namespace tercel::temporal {

using Int128 = __int128;

constexpr int64_t kNsPerMillisecond = 1'000'000;
constexpr int64_t kNsPerSecond = 1000 * kNsPerMillisecond;
constexpr int64_t kNsPerMinute = 60 * kNsPerSecond;
constexpr int64_t kNsPerHour = 60 * kNsPerMinute;
constexpr int64_t kNsPerDay = 24 * kNsPerHour;
constexpr int64_t kMaxEpochDays = kMaxTime / kMsPerDay;
constexpr Int128 kMaxEpochNs = Int128{kMaxEpochDays} * kNsPerDay;

template <class Number>
constexpr int sign_of(Number number) {
  return (number > 0) - (number < 0);
}
constexpr Int128 magnitude(Int128 number) { return number < 0 ? -number : number; }

// From the largest to the smallest. Only options have the last two.
enum class Unit : uint8_t {
  kYear,
  kMonth,
  kWeek,
  kDay,
  kHour,
  kMinute,
  kSecond,
  kMillisecond,
  kMicrosecond,
  kNanosecond,
  kAuto,
  kUnset,
};

constexpr std::array kUnits = {Unit::kYear,        Unit::kMonth,     Unit::kWeek,   Unit::kDay,
                               Unit::kHour,        Unit::kMinute,    Unit::kSecond, Unit::kMillisecond,
                               Unit::kMicrosecond, Unit::kNanosecond};
constexpr std::array kTimeUnits = {Unit::kHour,        Unit::kMinute,      Unit::kSecond,
                                   Unit::kMillisecond, Unit::kMicrosecond, Unit::kNanosecond};

// One T for each unit.
template <class T>
struct PerUnit {
  constexpr T& operator[](Unit unit) { return values[static_cast<size_t>(unit)]; }
  constexpr const T& operator[](Unit unit) const { return values[static_cast<size_t>(unit)]; }
  bool operator==(const PerUnit&) const = default;

  std::array<T, kUnits.size()> values{};
};

constexpr PerUnit<const char*> kSingularNames = {
    {"year", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond"}};
constexpr PerUnit<const char*> kPluralNames = {{"years", "months", "weeks", "days", "hours", "minutes",
                                                "seconds", "milliseconds", "microseconds", "nanoseconds"}};
// In nanoseconds, for days and smaller units.
constexpr PerUnit<int64_t> kUnitLengths = {
    {0, 0, 0, kNsPerDay, kNsPerHour, kNsPerMinute, kNsPerSecond, kNsPerMillisecond, 1000, 1}};
// How many of a time unit make the next larger unit.
constexpr PerUnit<int> kUnitsInNextLarger = {{0, 0, 0, 0, 24, 60, 60, 1000, 1000, 1000}};

constexpr Unit larger_of(Unit one, Unit two) { return one < two ? one : two; }
constexpr bool is_calendar_unit(Unit unit) { return unit < Unit::kDay; }
constexpr bool is_date_unit(Unit unit) { return unit <= Unit::kDay; }

// Months and days count from 1.
struct IsoDate {
  static IsoDate from_epoch_days(int64_t days) {
    const CivilTime civil(days * kMsPerDay);
    return {civil[kYear], civil[kMonth] + 1, civil[kDay]};
  }
  int64_t epoch_days() const { return first_day_of_month(year, month - 1) + day - 1; }
  // For at most a few times the range of dates.
  IsoDate plus_days(int64_t days) const { return days == 0 ? *this : from_epoch_days(epoch_days() + days); }
  auto operator<=>(const IsoDate&) const = default;

  int32_t year = 1970;
  int32_t month = 1;
  int32_t day = 1;
};

// A time of day.
struct Time {
  int operator[](Unit unit) const {
    return static_cast<int>(since_midnight / kUnitLengths[unit] % kUnitsInNextLarger[unit]);
  }
  auto operator<=>(const Time&) const = default;

  int64_t since_midnight = 0;  // In nanoseconds.
};

constexpr Time kNoon = {12 * kNsPerHour};

struct IsoDateTime {
  static IsoDateTime from_utc_epoch_ns(Int128 epoch_ns) {
    const Int128 days = floor_divide(epoch_ns, kNsPerDay);
    return {IsoDate::from_epoch_days(static_cast<int64_t>(days)),
            {static_cast<int64_t>(epoch_ns - days * kNsPerDay)}};
  }
  // ECMA-262, GetUTCEpochNanoseconds
  Int128 utc_epoch_ns() const { return Int128{date.epoch_days()} * kNsPerDay + time.since_midnight; }
  auto operator<=>(const IsoDateTime&) const = default;

  IsoDate date;
  Time time;
};

// Rounded down.
inline int64_t epoch_milliseconds(Int128 epoch_ns) {
  return static_cast<int64_t>(floor_divide(epoch_ns, kNsPerMillisecond));
}

// The fields of a Temporal.Duration: whole numbers of one sign, and never -0.
using Duration = PerUnit<double>;

struct DateDuration {
  int sign() const { return sign_of(years ? years : months ? months : weeks ? weeks : days); }

  int64_t years = 0;
  int64_t months = 0;
  int64_t weeks = 0;
  int64_t days = 0;
};

struct InternalDuration {
  int sign() const { return date.sign() ? date.sign() : sign_of(time); }

  DateDuration date;
  Int128 time = 0;
};

}  // namespace tercel::temporal
