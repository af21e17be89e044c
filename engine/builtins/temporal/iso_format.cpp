// Temporal's values as ISO 8601 text.

#include "engine/builtins/temporal/iso_format.h"

#include <absl/strings/str_cat.h>

#include "engine/builtins/temporal/durations.h"

namespace tercel::temporal {
namespace {

absl::Dec two_digits(int number) { return absl::Dec(number, absl::kZeroPad2); }

std::string format_year(int year) {
  if (year >= 0 && year <= 9999) return absl::StrCat(absl::Dec(year, absl::kZeroPad4));
  return absl::StrCat(year < 0 ? "-" : "+", absl::Dec(std::abs(year), absl::kZeroPad6));
}

// ECMA-262, FormatFractionalSeconds
std::string format_fraction(int64_t nanoseconds, int digits) {
  if (digits == 0 || (digits == Precision::kAuto && nanoseconds == 0)) return "";
  std::string text = absl::StrCat(".", absl::Dec(nanoseconds, absl::kZeroPad9));
  text.resize(1 + (digits == Precision::kAuto ? text.find_last_not_of('0') : digits));
  return text;
}

}  // namespace

std::string format_year_month(IsoDate date) {
  return absl::StrCat(format_year(date.year), "-", two_digits(date.month));
}

std::string format_month_day(IsoDate date) {
  return absl::StrCat(two_digits(date.month), "-", two_digits(date.day));
}

std::string format_date(IsoDate date) {
  return absl::StrCat(format_year_month(date), "-", two_digits(date.day));
}

std::string format_time(Time time, int digits) {
  std::string text = absl::StrCat(two_digits(time[Unit::kHour]), ":", two_digits(time[Unit::kMinute]));
  if (digits != Precision::kMinute) {
    absl::StrAppend(&text, ":", two_digits(time[Unit::kSecond]),
                    format_fraction(time.since_midnight % kNsPerSecond, digits));
  }
  return text;
}

std::string format_date_time(const IsoDateTime& date_time, int digits) {
  return absl::StrCat(format_date(date_time.date), "T", format_time(date_time.time, digits));
}

std::string format_duration(const Duration& duration, int digits) {
  // Each of these is below 2^53.
  const auto part = [&](Unit unit, const char* designator) {
    return duration[unit] == 0 ? ""
                               : absl::StrCat(static_cast<int64_t>(std::abs(duration[unit])), designator);
  };
  Duration below_minutes = duration;
  below_minutes[Unit::kHour] = below_minutes[Unit::kMinute] = 0;
  const Int128 nanoseconds = magnitude(to_internal(below_minutes).time);
  std::string time = part(Unit::kHour, "H") + part(Unit::kMinute, "M");
  if (nanoseconds != 0 || digits != Precision::kAuto || duration_sign(duration) == 0) {
    absl::StrAppend(&time, static_cast<int64_t>(nanoseconds / kNsPerSecond),
                    format_fraction(static_cast<int64_t>(nanoseconds % kNsPerSecond), digits), "S");
  }
  return absl::StrCat(duration_sign(duration) < 0 ? "-P" : "P", part(Unit::kYear, "Y"),
                      part(Unit::kMonth, "M"), part(Unit::kWeek, "W"), part(Unit::kDay, "D"),
                      time.empty() ? "" : "T", time);
}

std::string format_offset(int64_t offset_ns) {
  const int digits = offset_ns % kNsPerMinute == 0 ? Precision::kMinute : Precision::kAuto;
  return (offset_ns < 0 ? '-' : '+') + format_time({std::abs(offset_ns)}, digits);
}

std::string format_rounded_offset(int64_t offset_ns) {
  return format_offset(
      static_cast<int64_t>(round_to_increment(offset_ns, kNsPerMinute, RoundingMode::kHalfExpand)));
}

std::string format_calendar(Calendar calendar, Show show) {
  if (show == Show::kNever || (show == Show::kAuto && calendar == Calendar::kIso8601)) return "";
  return (show == Show::kCritical ? "[!u-ca=" : "[u-ca=") + std::string(calendar_identifier(calendar)) + ']';
}

}  // namespace tercel::temporal
