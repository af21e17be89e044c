#pragma once

// Dates and times as text: ISO 8601, with the annotations of RFC 9557.

#include "engine/builtins/temporal/objects.h"

namespace tercel::temporal {

// The ISO year of a month and day: the first leap year after 1970.
constexpr int kReferenceYear = 1972;

// What the text must describe.
enum class Goal : uint8_t {
  kDateTime,
  kZonedDateTime,
  kRelativeTo,  // Either of those.
  kInstant,
  kTime,
  kYearMonth,
  kMonthDay,
  kAny,
};

// ECMA-262, ISO Date-Time Parse Record. It lives on the native stack.
struct ParsedText {
  IsoDateTime date_time() const { return {date, time.value_or(Time())}; }

  IsoDate date = {kReferenceYear, 1, 1};
  std::optional<Time> time;
  bool has_z = false;
  std::optional<int64_t> offset_ns;
  bool offset_has_seconds = false;
  // Empty where there is no annotation.
  StringView zone;
  StringView calendar;
};

// ECMA-262, ParseISODateTime. The first throws TypeError for what is no string, and RangeError for bad text.
Result<ParsedText> parse_iso(Realm& realm, Value text, Goal goal);
std::optional<ParsedText> try_parse_iso(StringView text, Goal goal);
// ECMA-262, ParseDateTimeUTCOffset, in nanoseconds.
std::optional<int64_t> parse_utc_offset(StringView text);
// Whether it has the form of a TimeZoneIdentifier.
bool is_time_zone_identifier(StringView text);

}  // namespace tercel::temporal
