#pragma once

// Temporal's values as ISO 8601 text.

#include <string>

#include "engine/builtins/temporal/options.h"

namespace tercel::temporal {

std::string format_year_month(IsoDate date);  // 2024-03
std::string format_month_day(IsoDate date);   // 03-09
std::string format_date(IsoDate date);        // 2024-03-09
// `digits` is that of a Precision. These do not round.
std::string format_time(Time time, int digits);
std::string format_date_time(const IsoDateTime& date_time, int digits);
std::string format_duration(const Duration& duration, int digits);
// ECMA-262, FormatUTCOffsetNanoseconds and FormatDateTimeUTCOffsetRounded
std::string format_offset(int64_t offset_ns);
std::string format_rounded_offset(int64_t offset_ns);
// ECMA-262, FormatCalendarAnnotation
std::string format_calendar(Calendar calendar, Show show);

}  // namespace tercel::temporal
