// Dates as each calendar names them, and arithmetic in its years and months.

#include "engine/builtins/temporal/calendars.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "engine/builtins/temporal/durations.h"

namespace tercel::temporal {
namespace {

constexpr IsoDate kAlways = {INT32_MIN, 1, 1};

struct Era {
  Calendar calendar;
  const char* name;
  // The arithmetic year of its year 1, and whether its years count forward or backward.
  int first_year = 1;
  int direction = 1;
  IsoDate start = kAlways;
  const char* alias = nullptr;
};

// ECMA-402's table of eras, with each calendar's latest first.
constexpr Era kEras[] = {
    {Calendar::kBuddhist, "be"},
    {Calendar::kCoptic, "am"},
    {Calendar::kEthioaa, "aa"},
    {Calendar::kEthiopic, "am", 1, 1, {8, 8, 27}},
    {Calendar::kEthiopic, "aa", -5499},
    {Calendar::kGregory, "ce", 1, 1, {1, 1, 1}, "ad"},
    {Calendar::kGregory, "bce", 0, -1, kAlways, "bc"},
    {Calendar::kHebrew, "am"},
    {Calendar::kIndian, "shaka"},
    {Calendar::kIslamicCivil, "ah", 1, 1, {622, 7, 19}},
    {Calendar::kIslamicCivil, "bh", 0, -1},
    {Calendar::kIslamicTbla, "ah", 1, 1, {622, 7, 18}},
    {Calendar::kIslamicTbla, "bh", 0, -1},
    {Calendar::kIslamicUmalqura, "ah", 1, 1, {622, 7, 19}},
    {Calendar::kIslamicUmalqura, "bh", 0, -1},
    {Calendar::kJapanese, "reiwa", 2019, 1, {2019, 5, 1}},
    {Calendar::kJapanese, "heisei", 1989, 1, {1989, 1, 8}},
    {Calendar::kJapanese, "showa", 1926, 1, {1926, 12, 25}},
    {Calendar::kJapanese, "taisho", 1912, 1, {1912, 7, 30}},
    // Its first five years were not Gregorian.
    {Calendar::kJapanese, "meiji", 1868, 1, {1873, 1, 1}},
    {Calendar::kJapanese, "ce", 1, 1, {1, 1, 1}, "ad"},
    {Calendar::kJapanese, "bce", 0, -1, kAlways, "bc"},
    {Calendar::kPersian, "ap"},
    {Calendar::kRoc, "roc", 1, 1, {1912, 1, 1}},
    {Calendar::kRoc, "broc", 0, -1},
};

int64_t constrained_serial_month(Calendar calendar, int64_t year, MonthCode code) {
  return CalendarSystem::of(calendar).first_month(year) + constrained_month(calendar, year, code) - 1;
}

// The serial month that lies so many whole years from the date.
int64_t month_after_years(Calendar calendar, const CalendarDate& date, int64_t years) {
  return years == 0 ? date.serial_month
                    : constrained_serial_month(calendar, date.year + years, date.month_code());
}

// ECMA-402, NonISODateSurpasses, for whole years.
bool years_surpass(Calendar calendar, int sign, const CalendarDate& from, const CalendarDate& to,
                   int64_t years) {
  const auto surpasses = [&](const auto& moved, const auto& target) {
    return sign > 0 ? moved > target : moved < target;
  };
  return surpasses(std::tuple(from.year + years, from.month_code(), from.day),
                   std::tuple(to.year, to.month_code(), to.day)) ||
         surpasses(std::pair(month_after_years(calendar, from, years), from.day),
                   std::pair(to.serial_month, to.day));
}

}  // namespace

std::string MonthCode::text() const {
  return absl::StrCat("M", absl::Dec(number, absl::kZeroPad2), is_leap ? "L" : "");
}

CalendarDate::CalendarDate(const PlainDate& date) : system(CalendarSystem::of(date.calendar)) {
  if (date.calendar == Calendar::kIso8601) {
    year = date.iso.year;
    month = date.iso.month;
    day = date.iso.day;
    serial_month = year * 12 + month - 1;
    return;
  }
  const int64_t epoch_days = date.iso.epoch_days();
  serial_month = system.month_of_day(epoch_days);
  year = system.year_of_month(serial_month);
  month = static_cast<int>(serial_month - system.first_month(year) + 1);
  day = static_cast<int>(epoch_days - system.first_day(serial_month) + 1);
}

MonthCode CalendarDate::month_code() const { return month_code_at(system, year, month); }

bool has_eras(Calendar calendar) { return calendar != Calendar::kIso8601 && !is_astronomical(calendar); }

std::optional<YearOfEra> year_of_era(const PlainDate& date) {
  for (const Era& era : kEras) {
    if (era.calendar == date.calendar && date.iso >= era.start)
      return YearOfEra{era.name, (CalendarDate(date).year - era.first_year) * era.direction + 1};
  }
  return std::nullopt;
}

std::optional<int64_t> arithmetic_year(Calendar calendar, StringView name, int64_t era_year) {
  for (const Era& era : kEras) {
    if (era.calendar == calendar && (name == era.name || (era.alias && name == era.alias)))
      return era.first_year + (era_year - 1) * era.direction;
  }
  return std::nullopt;
}

int day_of_week(IsoDate date) { return static_cast<int>(floor_modulo(date.epoch_days() + 3, 7)) + 1; }

YearWeek iso_week(IsoDate date) {
  // A week belongs to the year of its Thursday.
  const IsoDate thursday = date.plus_days(4 - day_of_week(date));
  return {thursday.year,
          static_cast<int>(thursday.epoch_days() - first_day_of_month(thursday.year, 0)) / 7 + 1};
}

bool is_valid_month_code(Calendar calendar, MonthCode code) {
  if (code.number < 1) return false;
  if (code.is_leap)
    return is_astronomical(calendar) ? code.number <= 12 : calendar == Calendar::kHebrew && code.number == 5;
  const bool has_thirteen =
      calendar == Calendar::kCoptic || calendar == Calendar::kEthioaa || calendar == Calendar::kEthiopic;
  return code.number <= 12 + has_thirteen;
}

bool year_contains(Calendar calendar, int64_t year, MonthCode code) {
  return !code.is_leap || CalendarSystem::of(calendar).leap_month(year) == code.number + 1;
}

int constrained_month(Calendar calendar, int64_t year, MonthCode code) {
  const int leap = CalendarSystem::of(calendar).leap_month(year);
  // Adar I gives way to the month after it, and a Chinese leap month to the one before.
  if (code.is_leap && (leap == code.number + 1 || calendar == Calendar::kHebrew)) return code.number + 1;
  return code.number + (leap != 0 && code.number >= leap);
}

MonthCode month_code_at(const CalendarSystem& system, int64_t year, int month) {
  const int leap = system.leap_month(year);
  return {month - (leap != 0 && month >= leap), month == leap};
}

Result<void> check_month_code(Realm& realm, Calendar calendar, int64_t year, MonthCode code,
                              Overflow overflow) {
  if (overflow == Overflow::kConstrain || year_contains(calendar, year, code)) return {};
  return throw_range_error(realm, absl::StrCat("The year ", year, " has no month ", code.text()));
}

Result<int> regulate(Realm& realm, const char* name, int64_t value, int least, int most, Overflow overflow) {
  const auto clamped = static_cast<int>(std::clamp<int64_t>(value, least, most));
  if (clamped == value || overflow == Overflow::kConstrain) return clamped;
  return throw_range_error(realm, absl::StrCat(name, " must be from ", least, " to ", most));
}

Thrown throw_out_of_range(Realm& realm) {
  return throw_range_error(realm, "The date is out of range: it must lie within 10^8 days of 1970");
}

Result<IsoDate> checked_date(Realm& realm, int64_t epoch_days) {
  if (!is_day_within_limits(epoch_days)) return throw_out_of_range(realm);
  return IsoDate::from_epoch_days(epoch_days);
}

Result<PlainDate> check_date(Realm& realm, const PlainDate& date) {
  if (!is_day_within_limits(date.iso.epoch_days())) return throw_out_of_range(realm);
  return date;
}

Result<void> check_date_time(Realm& realm, const IsoDateTime& date_time) {
  if (magnitude(date_time.utc_epoch_ns()) >= kMaxEpochNs + kNsPerDay) return throw_out_of_range(realm);
  return {};
}

Result<void> check_year_month(Realm& realm, IsoDate date) {
  if (date < IsoDate{-271821, 4, 1} || date >= IsoDate{275760, 10, 1}) return throw_out_of_range(realm);
  return {};
}

Result<Int128> check_epoch_ns(Realm& realm, Int128 epoch_ns) {
  if (magnitude(epoch_ns) > kMaxEpochNs) return throw_out_of_range(realm);
  return epoch_ns;
}

Result<IsoDate> calendar_date_add(Realm& realm, const PlainDate& date, const DateDuration& duration,
                                  Overflow overflow) {
  const int64_t days = duration.weeks * 7 + duration.days;
  if (duration.years == 0 && duration.months == 0) return checked_date(realm, date.iso.epoch_days() + days);
  const CalendarDate from(date);
  TRY(check_month_code(realm, date.calendar, from.year + duration.years, from.month_code(), overflow));
  const int64_t month = month_after_years(date.calendar, from, duration.years) + duration.months;
  const int day = TRY(regulate(realm, "day", from.day, 1, from.system.days_in_month(month), overflow));
  return checked_date(realm, from.system.first_day(month) + day - 1 + days);
}

Result<IsoDateTime> add_to_date_time(Realm& realm, const PlainDateTime& start, const Duration& duration,
                                     Overflow overflow) {
  auto [date, time] = to_internal_with_24_hour_days(duration);
  time += start.iso.time.since_midnight;
  date.days = static_cast<int64_t>(floor_divide(time, kNsPerDay));
  return IsoDateTime{TRY(calendar_date_add(realm, {start.iso.date, start.calendar}, date, overflow)),
                     {static_cast<int64_t>(floor_modulo(time, kNsPerDay))}};
}

DateDuration calendar_date_until(Calendar calendar, IsoDate one, IsoDate two, Unit largest_unit) {
  DateDuration result = {.days = two.epoch_days() - one.epoch_days()};
  if (largest_unit == Unit::kWeek) return {.weeks = result.days / 7, .days = result.days % 7};
  const int sign = sign_of(result.days);
  if (largest_unit == Unit::kDay || sign == 0) return result;

  const CalendarDate from({one, calendar});
  const CalendarDate to({two, calendar});
  if (largest_unit == Unit::kYear) {
    result.years = to.year - from.year;
    while (result.years != 0 && years_surpass(calendar, sign, from, to, result.years)) result.years -= sign;
  }
  const int64_t start = month_after_years(calendar, from, result.years);
  result.months = to.serial_month - start;
  if (result.months != 0 && sign_of(from.day - to.day) == sign) result.months -= sign;
  const int64_t month = start + result.months;
  const int day = std::min(from.day, from.system.days_in_month(month));
  result.days = two.epoch_days() - (from.system.first_day(month) + day - 1);
  return result;
}

}  // namespace tercel::temporal
