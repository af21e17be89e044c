// The steps that Temporal's classes share.

#include "engine/builtins/temporal/classes.h"

namespace tercel::temporal {

Result<std::array<int64_t, 3>> date_arguments(Realm& realm, CallArgs args) {
  const int64_t year = TRY(to_integer_with_truncation(realm, args[0], "year"));
  const int64_t month = TRY(to_integer_with_truncation(realm, args[1], "month"));
  return std::array{year, month, TRY(to_integer_with_truncation(realm, args[2], "day"))};
}

Result<TimeFields> time_arguments(Realm& realm, CallArgs args, size_t first) {
  TimeFields fields;
  for (const Unit unit : kTimeUnits) {
    const Value value = args[first++];
    if (!value.is_undefined())
      fields[unit] = TRY(to_integer_with_truncation(realm, value, kSingularNames[unit]));
  }
  return fields;
}

Result<Duration> duration_argument(Realm& realm, Value item, Operation operation) {
  const Duration duration = TRY(to_temporal_duration(realm, item));
  return operation == Operation::kSubtract ? negated(duration) : duration;
}

Result<Value> difference_result(Realm& realm, const Duration& duration, Operation operation) {
  return create<DurationObject>(realm, operation == Operation::kSince ? negated(duration) : duration);
}

Result<void> require_same_calendar(Realm& realm, Calendar one, Calendar two) {
  if (one == two) return {};
  return throw_range_error(realm, "The calendars differ: " + std::string(calendar_identifier(one)) + " and " +
                                      std::string(calendar_identifier(two)));
}

Result<Value> create_date_time(Realm& realm, const PlainDateTime& date_time, Value new_target) {
  TRY(check_date_time(realm, date_time.iso));
  return create<PlainDateTimeObject>(realm, date_time, new_target);
}

Result<Value> create_zoned_on(Realm& realm, const PlainDate& date, TimeZone zone, Value time) {
  const Int128 epoch_ns =
      time.is_undefined() ? TRY(start_of_day(realm, zone, date.iso))
                          : TRY(epoch_ns_for(realm, zone, {date.iso, TRY(to_temporal_time(realm, time))}));
  return create<ZonedDateTimeObject>(realm, {epoch_ns, zone, date.calendar});
}

Value date_property(const PlainDate& date, DateProperty property) {
  const CalendarDate parts(date);
  switch (property) {
    case DateProperty::kCalendarId: return String::intern(calendar_identifier(date.calendar));
    case DateProperty::kEra:
    case DateProperty::kEraYear: {
      const std::optional<YearOfEra> year = year_of_era(date);
      if (!year) return Value::undefined();
      return property == DateProperty::kEra ? String::intern(year->era) : Value::integer(year->year);
    }
    case DateProperty::kYear: return Value::integer(parts.year);
    case DateProperty::kMonth: return Value::int32(parts.month);
    case DateProperty::kMonthCode: return String::from_utf8(parts.month_code().text());
    case DateProperty::kDay: return Value::int32(parts.day);
    case DateProperty::kDayOfWeek: return Value::int32(day_of_week(date.iso));
    case DateProperty::kDayOfYear:
      return Value::integer(date.iso.epoch_days() - parts.system.new_year(parts.year) + 1);
    case DateProperty::kWeekOfYear:
    case DateProperty::kYearOfWeek: {
      if (date.calendar != Calendar::kIso8601) return Value::undefined();
      const YearWeek week = iso_week(date.iso);
      return Value::int32(property == DateProperty::kWeekOfYear ? week.week : week.year);
    }
    case DateProperty::kDaysInWeek: return Value::int32(7);
    case DateProperty::kDaysInMonth: return Value::int32(parts.system.days_in_month(parts.serial_month));
    case DateProperty::kDaysInYear: return Value::int32(parts.days_in_year());
    case DateProperty::kMonthsInYear: return Value::int32(parts.system.months_in_year(parts.year));
    case DateProperty::kInLeapYear: return Value::boolean(parts.in_leap_year());
  }
  TERCEL_UNREACHABLE();
}

}  // namespace tercel::temporal
