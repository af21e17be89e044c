// Dates as text.

#include <absl/strings/str_format.h>

#include "engine/builtins/date/date_text.h"
#include "engine/builtins/time/calendar.h"
#include "engine/builtins/time/time_zone.h"

namespace tercel {
namespace {

constexpr const char* kWeekdayNames[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};

CivilTime local_civil_time(int64_t time) { return CivilTime(time + local_offset(time)); }

std::string format_year(int year) { return absl::StrFormat("%0*d", year < 0 ? 5 : 4, year); }

std::string format_clock(const CivilTime& civil) {
  const auto tens = [&](DateField field) { return static_cast<char>('0' + civil[field] / 10); };
  const auto ones = [&](DateField field) { return static_cast<char>('0' + civil[field] % 10); };
  return {tens(kHour), ones(kHour), ':', tens(kMinute), ones(kMinute), ':', tens(kSecond), ones(kSecond)};
}

}  // namespace

std::string format_iso(int64_t time) {
  const CivilTime civil(time);
  const int year = civil[kYear];
  const bool is_expanded = year < 0 || year > 9999;
  return absl::StrFormat("%s%0*d-%02d-%02dT%s.%03dZ",
                         !is_expanded ? ""
                         : year < 0   ? "-"
                                      : "+",
                         is_expanded ? 6 : 4, std::abs(year), civil[kMonth] + 1, civil[kDay],
                         format_clock(civil), civil[kMillisecond]);
}

std::string format_utc(int64_t time) {
  const CivilTime civil(time);
  return absl::StrFormat("%s, %02d %s %s %s GMT", kWeekdayNames[civil.weekday], civil[kDay],
                         kMonthNames[civil[kMonth]], format_year(civil[kYear]), format_clock(civil));
}

std::string format_date(int64_t time) {
  const CivilTime civil = local_civil_time(time);
  return absl::StrFormat("%s %s %02d %s", kWeekdayNames[civil.weekday], kMonthNames[civil[kMonth]],
                         civil[kDay], format_year(civil[kYear]));
}

std::string format_time(int64_t time) {
  const int64_t offset = local_offset(time);
  const int64_t minutes = std::abs(offset) / kMsPerMinute;
  return absl::StrFormat("%s GMT%c%02d%02d (%s)", format_clock(CivilTime(time + offset)),
                         offset < 0 ? '-' : '+', minutes / 60, minutes % 60, local_zone_name(time));
}

std::string format_date_and_time(int64_t time) { return format_date(time) + ' ' + format_time(time); }

std::string format_locale_date(int64_t time) {
  const CivilTime civil = local_civil_time(time);
  // The year before 1 is 1 BC.
  const int year_of_era = civil[kYear] > 0 ? civil[kYear] : 1 - civil[kYear];
  return absl::StrFormat("%d/%d/%d", civil[kMonth] + 1, civil[kDay], year_of_era);
}

std::string format_locale_time(int64_t time) {
  const CivilTime civil = local_civil_time(time);
  return absl::StrFormat("%d:%02d:%02d %s", (civil[kHour] + 11) % 12 + 1, civil[kMinute], civil[kSecond],
                         civil[kHour] < 12 ? "AM" : "PM");
}

std::string format_locale_date_and_time(int64_t time) {
  return format_locale_date(time) + ", " + format_locale_time(time);
}

}  // namespace tercel
