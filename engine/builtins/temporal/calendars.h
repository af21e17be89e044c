#pragma once

// Dates as each calendar names them, and arithmetic in its years and months.

#include "engine/builtins/temporal/calendar_systems.h"
#include "engine/builtins/temporal/options.h"

namespace tercel::temporal {

// "M05L" is {5, true}: the leap month after the fifth.
struct MonthCode {
  std::string text() const;
  auto operator<=>(const MonthCode&) const = default;

  int number = 0;
  bool is_leap = false;
};

// ECMA-262, CalendarISOToDate
struct CalendarDate {
  explicit CalendarDate(const PlainDate& date);
  MonthCode month_code() const;
  int days_in_year() const { return static_cast<int>(system.new_year(year + 1) - system.new_year(year)); }
  bool in_leap_year() const { return days_in_year() > system.mean_year_days(); }

  const CalendarSystem& system;
  int64_t year;
  int64_t serial_month;
  int month;
  int day;
};

struct YearOfEra {
  const char* era;
  int64_t year;
};
struct YearWeek {
  int year;
  int week;
};

// ECMA-402, CalendarSupportsEra
bool has_eras(Calendar calendar);
std::optional<YearOfEra> year_of_era(const PlainDate& date);
// ECMA-402, CalendarDateArithmeticYearForEraYear. Empty if the calendar has no such era.
std::optional<int64_t> arithmetic_year(Calendar calendar, StringView era, int64_t era_year);
// Monday is 1.
int day_of_week(IsoDate date);
// ECMA-262, ISOWeekOfYear
YearWeek iso_week(IsoDate date);

constexpr bool is_astronomical(Calendar calendar) {
  return calendar == Calendar::kChinese || calendar == Calendar::kDangi;
}
// ECMA-402, IsValidMonthCodeForCalendar
bool is_valid_month_code(Calendar calendar, MonthCode code);
// ECMA-402, YearContainsMonthCode
bool year_contains(Calendar calendar, int64_t year, MonthCode code);
// The position in the year of this month, or of the one that stands in for it.
int constrained_month(Calendar calendar, int64_t year, MonthCode code);
MonthCode month_code_at(const CalendarSystem& system, int64_t year, int month);
// Throws RangeError if the year lacks that month and `overflow` rejects.
Result<void> check_month_code(Realm& realm, Calendar calendar, int64_t year, MonthCode code,
                              Overflow overflow);
// Clamps a field into its range, or throws RangeError.
Result<int> regulate(Realm& realm, const char* name, int64_t value, int least, int most, Overflow overflow);

[[gnu::cold]] Thrown throw_out_of_range(Realm& realm);
// ECMA-262, ISODateWithinLimits
constexpr bool is_day_within_limits(int64_t epoch_days) {
  return epoch_days >= -kMaxEpochDays - 1 && epoch_days <= kMaxEpochDays;
}
// These throw RangeError outside the limits of their class.
Result<IsoDate> checked_date(Realm& realm, int64_t epoch_days);
Result<PlainDate> check_date(Realm& realm, const PlainDate& date);
Result<void> check_date_time(Realm& realm, const IsoDateTime& date_time);
Result<void> check_year_month(Realm& realm, IsoDate date);
Result<Int128> check_epoch_ns(Realm& realm, Int128 epoch_ns);

// ECMA-262, CalendarDateAdd
Result<IsoDate> calendar_date_add(Realm& realm, const PlainDate& date, const DateDuration& duration,
                                  Overflow overflow = Overflow::kConstrain);
// ECMA-262, the arithmetic of AddDurationToDateTime. Only the date is checked against the limits.
Result<IsoDateTime> add_to_date_time(Realm& realm, const PlainDateTime& start, const Duration& duration,
                                     Overflow overflow = Overflow::kConstrain);
// ECMA-262, CalendarDateUntil
DateDuration calendar_date_until(Calendar calendar, IsoDate one, IsoDate two, Unit largest_unit);

}  // namespace tercel::temporal
