// Both directions count years from 1 March, which puts the leap day last, in eras of 400 years.

#include "engine/builtins/time/calendar.h"

#include <algorithm>
#include <cmath>

namespace tercel {
namespace {

constexpr int64_t kDaysPerEra = 146097;
// From 1 March of the year 0 to 1 January 1970.
constexpr int64_t kDaysBeforeEpoch = 719468;
constexpr int kMarch = 2;
constexpr int kThursday = 4;
// Below this, the count of days is exact in a double.
constexpr double kMaxYearOrMonth = 1e13;

int64_t days_before_year(int64_t year_of_era) {
  return year_of_era * 365 + year_of_era / 4 - year_of_era / 100;
}
// From March on, every five months have 153 days.
int64_t days_before_month(int64_t months_after_march) { return (153 * months_after_march + 2) / 5; }

CalendarDay compute_day(int64_t days) {
  const int64_t era = floor_divide(days + kDaysBeforeEpoch, kDaysPerEra);
  const int64_t day_of_era = days + kDaysBeforeEpoch - era * kDaysPerEra;
  const int64_t leap_days = day_of_era / 1460 - day_of_era / 36524 + day_of_era / (kDaysPerEra - 1);
  const int64_t year_of_era = (day_of_era - leap_days) / 365;
  const int64_t day_of_year = day_of_era - days_before_year(year_of_era);
  const int64_t months_after_march = (5 * day_of_year + 2) / 153;
  return {days, static_cast<int>(era * 400 + year_of_era + (months_after_march + kMarch) / 12),
          static_cast<int>((months_after_march + kMarch) % 12),
          static_cast<int>(day_of_year - days_before_month(months_after_march) + 1),
          static_cast<int>(floor_modulo(days + kThursday, 7))};
}

}  // namespace

int64_t first_day_of_month(int64_t year, int64_t month) {
  const int64_t march_year = year + floor_divide(month - kMarch, 12);
  return floor_divide(march_year, 400) * kDaysPerEra + days_before_year(floor_modulo(march_year, 400)) +
         days_before_month(floor_modulo(month - kMarch, 12)) - kDaysBeforeEpoch;
}

const CalendarDay& calendar_day(int64_t days) {
  // Scripts ask for the fields of one date in turn. Its local and its UTC day are neighbours, so both fit
  // here.
  static thread_local constinit CalendarDay recent[2];
  CalendarDay& date = recent[days & 1];
  if (date.days != days) date = compute_day(days);
  return date;
}

double make_date(const DateFields& fields) {
  if (!std::ranges::all_of(fields, [](double field) { return std::isfinite(field); })) return NAN;
  if (std::abs(fields[kYear]) > kMaxYearOrMonth || std::abs(fields[kMonth]) > kMaxYearOrMonth) return NAN;
  const int64_t first_day =
      first_day_of_month(static_cast<int64_t>(fields[kYear]), static_cast<int64_t>(fields[kMonth]));
  const double day = static_cast<double>(first_day) + std::trunc(fields[kDay]) - 1;
  const double time = std::trunc(fields[kHour]) * kMsPerHour + std::trunc(fields[kMinute]) * kMsPerMinute +
                      std::trunc(fields[kSecond]) * kMsPerSecond + std::trunc(fields[kMillisecond]);
  return day * kMsPerDay + time;
}

double time_clip(double time) {
  return std::abs(time) <= kMaxTime ? static_cast<double>(static_cast<int64_t>(time)) : NAN;
}

}  // namespace tercel
