#pragma once

// Property bags such as {year: 2024, monthCode: "M03", day: 9}: reading them, and finding the date they mean.

#include "engine/builtins/temporal/calendars.h"

namespace tercel::temporal {

using TimeFields = PerUnit<std::optional<int64_t>>;

// ECMA-262, Calendar Fields Record. It lives on the native stack.
struct Fields {
  String* era = nullptr;
  std::optional<int64_t> era_year;
  std::optional<int64_t> year;
  std::optional<int64_t> month;
  std::optional<MonthCode> month_code;
  std::optional<int64_t> day;
  TimeFields time;
  std::optional<int64_t> offset_ns;
  std::optional<TimeZone> zone;
};

// Which fields to read.
using FieldSet = uint8_t;
constexpr FieldSet kYearFields = 1;   // With era and eraYear, where the calendar has eras.
constexpr FieldSet kMonthFields = 2;  // month and monthCode.
constexpr FieldSet kDayField = 4;
constexpr FieldSet kTimeFields = 8;
constexpr FieldSet kOffsetField = 16;
constexpr FieldSet kTimeZoneField = 32;
constexpr FieldSet kRequireTimeZone = 64;
constexpr FieldSet kRequireAny = 128;
constexpr FieldSet kYearMonthFields = kYearFields | kMonthFields;
constexpr FieldSet kDateFields = kYearMonthFields | kDayField;
constexpr FieldSet kDateTimeFields = kDateFields | kTimeFields;

// ECMA-262, ToIntegerWithTruncation. A number beyond any date becomes another such, which as a year is leap
// or common alike.
Result<int64_t> to_integer_with_truncation(Realm& realm, Value value, const char* name);

// ECMA-262, PrepareCalendarFields
Result<Fields> prepare_fields(Realm& realm, Calendar calendar, Object* object, FieldSet wanted);
// ECMA-262, ISODateToFields
Fields date_to_fields(const PlainDate& date, FieldSet wanted);
TimeFields time_to_fields(Time time);
Fields date_time_to_fields(const PlainDateTime& date_time);
// ECMA-262, CalendarMergeFields
Fields merge_fields(Fields fields, const Fields& additional);
// For `with`: checks IsPartialTemporalObject, reads the argument, and merges it into `fields`.
Result<Fields> merge_partial(Realm& realm, Calendar calendar, const Fields& fields, Value partial,
                             FieldSet wanted);

// ECMA-262, CalendarDateFromFields, CalendarYearMonthFromFields and CalendarMonthDayFromFields
Result<PlainDate> date_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow);
Result<PlainDate> year_month_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow);
Result<PlainDate> month_day_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow);
// ECMA-262, RegulateTime. A missing field is zero.
Result<Time> time_from_fields(Realm& realm, const TimeFields& fields, Overflow overflow);
// ECMA-262, InterpretTemporalDateTimeFields
Result<IsoDateTime> date_time_from_fields(Realm& realm, Calendar calendar, const Fields& fields,
                                          Overflow overflow);
// Throws RangeError unless ECMA-262's IsValidISODate holds.
Result<IsoDate> valid_iso_date(Realm& realm, int64_t year, int64_t month, int64_t day);

}  // namespace tercel::temporal
