#pragma once

// Where the months and years of each calendar begin.
//
// A calendar numbers all its months in one sequence, from an origin of its own. That *serial month* makes
// adding months, and counting them, one step for any span. Days count from 1970.

#include "engine/builtins/temporal/calendar_id.h"

namespace tercel::temporal {

constexpr double kGregorianYearDays = 365.2425;
constexpr double kLunationDays = 29.530588861;

// Any thread may ask, for any year of less than 2^40.
class CalendarSystem {
 public:
  static const CalendarSystem& of(Calendar calendar);

  virtual int64_t first_day(int64_t serial_month) const = 0;
  // The serial month that starts this arithmetic year.
  virtual int64_t first_month(int64_t year) const = 0;
  // The position in the year, from 1, of its leap month. Zero if it has none.
  virtual int leap_month(int64_t year) const { return 0; }

  int64_t month_of_day(int64_t day) const;
  int64_t year_of_month(int64_t serial_month) const;
  int days_in_month(int64_t serial_month) const {
    return static_cast<int>(first_day(serial_month + 1) - first_day(serial_month));
  }
  int months_in_year(int64_t year) const {
    return static_cast<int>(first_month(year + 1) - first_month(year));
  }
  int64_t new_year(int64_t year) const { return first_day(first_month(year)); }
  double mean_year_days() const { return mean_month_days_ * mean_year_months_; }

 protected:
  // The means only start a search. With exact ones it takes a step or two.
  constexpr CalendarSystem(double mean_year_days, double mean_year_months)
      : mean_month_days_(mean_year_days / mean_year_months), mean_year_months_(mean_year_months) {}
  ~CalendarSystem() = default;

 private:
  double mean_month_days_;
  double mean_year_months_;
};

// For Calendar::kChinese and Calendar::kDangi.
const CalendarSystem& astronomical_system(Calendar calendar);

}  // namespace tercel::temporal
