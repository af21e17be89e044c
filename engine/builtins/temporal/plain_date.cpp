// Temporal.PlainDate, and its two parts that are held as dates too: PlainYearMonth and PlainMonthDay.

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"
#include "engine/builtins/temporal/iso_parser.h"

namespace tercel::temporal {
namespace {

// ---- What the three share

template <class T, FieldSet kHeld, auto kFromFields>
Result<Value> with(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<T>(realm, args));
  // A month and day may take a year, which gives `month` its meaning.
  const Fields fields = TRY(
      merge_partial(realm, self.calendar, date_to_fields(self, kHeld), args[0], kHeld | kYearMonthFields));
  return create<T>(realm, TRY(kFromFields(realm, self.calendar, fields, TRY(get_overflow(realm, args[1])))));
}

// The reference date is left out only where it means nothing.
template <std::string (*kFormatPart)(IsoDate)>
Result<std::string> format(Realm& realm, const PlainDate& self, const Options& options) {
  const Show show = TRY(options.show_calendar());
  const bool is_whole =
      show == Show::kAlways || show == Show::kCritical || self.calendar != Calendar::kIso8601;
  return (is_whole ? format_date(self.iso) : kFormatPart(self.iso)) + format_calendar(self.calendar, show);
}

// The date that a part makes with the missing field.
template <class T, FieldSet kMissing>
Result<Value> complete(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<T>(realm, args));
  if (!args[0].is_object())
    return throw_type_error(realm, "toPlainDate() takes an object, not " + describe(args[0]));
  const Fields fields =
      merge_fields(date_to_fields(self, kDateFields & ~kMissing),
                   TRY(prepare_fields(realm, self.calendar, args[0].as_object(), kMissing)));
  return create<PlainDateObject>(realm,
                                 TRY(date_from_fields(realm, self.calendar, fields, Overflow::kConstrain)));
}

// The common end of DifferenceTemporalPlainDate and DifferenceTemporalPlainYearMonth.
Result<Duration> date_difference(Realm& realm, const PlainDate& start, IsoDate end,
                                 const DifferenceSettings& settings, Unit finest) {
  InternalDuration duration = {calendar_date_until(start.calendar, start.iso, end, settings.largest_unit)};
  if (start.iso != end && (settings.rounding.unit != finest || settings.rounding.increment != 1)) {
    const Origin origin = Origin::of(PlainDateTime{{start.iso}, start.calendar});
    duration = TRY(round_relative(realm, origin, IsoDateTime{end}.utc_epoch_ns(), duration, settings));
  }
  return duration_from_internal(realm, duration, Unit::kDay);
}

// ---- PlainDate

Result<Value> construct_date(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const auto [year, month, day] = TRY(date_arguments(realm, args));
  const Calendar calendar = TRY(calendar_argument(realm, args[3]));
  const IsoDate date = TRY(valid_iso_date(realm, year, month, day));
  return create<PlainDateObject>(realm, TRY(check_date(realm, {date, calendar})), args.new_target());
}

// ECMA-262, AddDurationToDate
template <Operation kOperation>
Result<Value> add_to_date(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainDateObject>(realm, args));
  const DateDuration duration =
      to_date_duration_without_time(TRY(duration_argument(realm, args[0], kOperation)));
  const IsoDate date = TRY(calendar_date_add(realm, self, duration, TRY(get_overflow(realm, args[1]))));
  return create<PlainDateObject>(realm, {date, self.calendar});
}

// ECMA-262, DifferenceTemporalPlainDate
template <Operation kOperation>
Result<Value> difference_of_dates(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainDateObject>(realm, args));
  const PlainDate other = TRY(to_temporal_date(realm, args[0]));
  TRY(require_same_calendar(realm, self.calendar, other.calendar));
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, {Unit::kYear, Unit::kDay}, Unit::kDay));
  return difference_result(realm, TRY(date_difference(realm, self, other.iso, settings, Unit::kDay)),
                           kOperation);
}

template <class Part, auto kFromFields>
Result<Value> to_part(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainDateObject>(realm, args));
  return create<Part>(
      realm, TRY(kFromFields(realm, self.calendar, date_to_fields(self, kDateFields), Overflow::kConstrain)));
}

Result<Value> to_plain_date_time(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainDateObject>(realm, args));
  return create_date_time(realm, {{self.iso, TRY(to_time_or_midnight(realm, args[0]))}, self.calendar});
}

Result<Value> to_zoned_date_time(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainDateObject>(realm, args));
  const Value item = args[0];
  const Value inner =
      item.is_object() ? TRY(item.as_object()->get(realm, "timeZone"_key)) : Value::undefined();
  const TimeZone zone = TRY(to_time_zone(realm, inner.is_undefined() ? item : inner));
  const Value time = inner.is_undefined() ? inner : TRY(item.as_object()->get(realm, "plainTime"_key));
  return create_zoned_on(realm, self, zone, time);
}

constexpr Method kDateFunctions[] = {
    {"from", 1, from<PlainDateObject, to_temporal_date>},
    {"compare", 2, compare<to_temporal_date>},
};

constexpr Method kDateMethods[] = {
    {"with", 1, with<PlainDateObject, kDateFields, date_from_fields>},
    {"withCalendar", 1, with_calendar<PlainDateObject>},
    {"add", 1, add_to_date<Operation::kAdd>},
    {"subtract", 1, add_to_date<Operation::kSubtract>},
    {"until", 1, difference_of_dates<Operation::kUntil>},
    {"since", 1, difference_of_dates<Operation::kSince>},
    {"equals", 1, equals<PlainDateObject, to_temporal_date>},
    {"toString", 0, to_text<PlainDateObject, format<format_date>>},
    {"toJSON", 0, to_json<PlainDateObject, format<format_date>>},
    {"toLocaleString", 0, to_locale_string<PlainDateObject>},
    {"toPlainYearMonth", 0, to_part<PlainYearMonthObject, year_month_from_fields>},
    {"toPlainMonthDay", 0, to_part<PlainMonthDayObject, month_day_from_fields>},
    {"toPlainDateTime", 0, to_plain_date_time},
    {"toZonedDateTime", 1, to_zoned_date_time},
};

// ---- PlainYearMonth

Result<PlainDate> first_day_of(Realm& realm, const PlainDate& year_month) {
  const CalendarDate parts(year_month);
  return PlainDate{TRY(checked_date(realm, parts.system.first_day(parts.serial_month))), year_month.calendar};
}

Result<Value> construct_year_month(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const int64_t year = TRY(to_integer_with_truncation(realm, args[0], "year"));
  const int64_t month = TRY(to_integer_with_truncation(realm, args[1], "month"));
  const Calendar calendar = TRY(calendar_argument(realm, args[2]));
  const int64_t day = args[3].is_undefined() ? 1 : TRY(to_integer_with_truncation(realm, args[3], "day"));
  const IsoDate date = TRY(valid_iso_date(realm, year, month, day));
  TRY(check_year_month(realm, date));
  return create<PlainYearMonthObject>(realm, {date, calendar}, args.new_target());
}

// ECMA-262, AddDurationToYearMonth
template <Operation kOperation>
Result<Value> add_to_year_month(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainYearMonthObject>(realm, args));
  const auto [duration, time] = to_internal(TRY(duration_argument(realm, args[0], kOperation)));
  const Overflow overflow = TRY(get_overflow(realm, args[1]));
  if (duration.weeks != 0 || duration.days != 0 || time != 0)
    return throw_range_error(realm, "Only years and months can be added to a PlainYearMonth");
  const IsoDate date = TRY(calendar_date_add(realm, TRY(first_day_of(realm, self)), duration, overflow));
  return create<PlainYearMonthObject>(realm, {date, self.calendar});
}

// ECMA-262, DifferenceTemporalPlainYearMonth
template <Operation kOperation>
Result<Value> difference_of_year_months(Realm& realm, CallArgs args) {
  const PlainDate self = TRY(receiver_slots<PlainYearMonthObject>(realm, args));
  const PlainDate other = TRY(to_temporal_year_month(realm, args[0]));
  TRY(require_same_calendar(realm, self.calendar, other.calendar));
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, {Unit::kYear, Unit::kMonth}, Unit::kYear));
  if (self == other) return create<DurationObject>(realm, {});
  const PlainDate start = TRY(first_day_of(realm, self));
  const PlainDate end = TRY(first_day_of(realm, other));
  return difference_result(realm, TRY(date_difference(realm, start, end.iso, settings, Unit::kMonth)),
                           kOperation);
}

constexpr Method kYearMonthFunctions[] = {
    {"from", 1, from<PlainYearMonthObject, to_temporal_year_month>},
    {"compare", 2, compare<to_temporal_year_month>},
};

constexpr Method kYearMonthMethods[] = {
    {"with", 1, with<PlainYearMonthObject, kYearMonthFields, year_month_from_fields>},
    {"add", 1, add_to_year_month<Operation::kAdd>},
    {"subtract", 1, add_to_year_month<Operation::kSubtract>},
    {"until", 1, difference_of_year_months<Operation::kUntil>},
    {"since", 1, difference_of_year_months<Operation::kSince>},
    {"equals", 1, equals<PlainYearMonthObject, to_temporal_year_month>},
    {"toString", 0, to_text<PlainYearMonthObject, format<format_year_month>>},
    {"toJSON", 0, to_json<PlainYearMonthObject, format<format_year_month>>},
    {"toLocaleString", 0, to_locale_string<PlainYearMonthObject>},
    {"toPlainDate", 1, complete<PlainYearMonthObject, kDayField>},
};

// ---- PlainMonthDay

Result<Value> construct_month_day(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const int64_t month = TRY(to_integer_with_truncation(realm, args[0], "month"));
  const int64_t day = TRY(to_integer_with_truncation(realm, args[1], "day"));
  const Calendar calendar = TRY(calendar_argument(realm, args[2]));
  const int64_t year =
      args[3].is_undefined() ? kReferenceYear : TRY(to_integer_with_truncation(realm, args[3], "year"));
  const IsoDate date = TRY(valid_iso_date(realm, year, month, day));
  return create<PlainMonthDayObject>(realm, TRY(check_date(realm, {date, calendar})), args.new_target());
}

constexpr Method kMonthDayFunctions[] = {{"from", 1, from<PlainMonthDayObject, to_temporal_month_day>}};

constexpr Getter kMonthDayGetters[] = {
    {"calendarId", get_date_property<PlainMonthDayObject, DateProperty::kCalendarId>},
    {"monthCode", get_date_property<PlainMonthDayObject, DateProperty::kMonthCode>},
    {"day", get_date_property<PlainMonthDayObject, DateProperty::kDay>},
};

constexpr Method kMonthDayMethods[] = {
    {"with", 1, with<PlainMonthDayObject, kMonthFields | kDayField, month_day_from_fields>},
    {"equals", 1, equals<PlainMonthDayObject, to_temporal_month_day>},
    {"toString", 0, to_text<PlainMonthDayObject, format<format_month_day>>},
    {"toJSON", 0, to_json<PlainMonthDayObject, format<format_month_day>>},
    {"toLocaleString", 0, to_locale_string<PlainMonthDayObject>},
    {"toPlainDate", 1, complete<PlainMonthDayObject, kYearFields>},
};

}  // namespace

constexpr ClassDefinition kPlainDateClass = {
    Intrinsic::kTemporalPlainDate,
    PlainDateObject::kPrototype,
    {"PlainDate", 3, construct_date},
    kDateFunctions,
    {kYearMonthGetters<PlainDateObject>, kDayGetters<PlainDateObject>},
    kDateMethods};

constexpr ClassDefinition kPlainYearMonthClass = {
    Intrinsic::kTemporalPlainYearMonth,          PlainYearMonthObject::kPrototype,
    {"PlainYearMonth", 2, construct_year_month}, kYearMonthFunctions,
    {kYearMonthGetters<PlainYearMonthObject>},   kYearMonthMethods};

constexpr ClassDefinition kPlainMonthDayClass = {Intrinsic::kTemporalPlainMonthDay,
                                                 PlainMonthDayObject::kPrototype,
                                                 {"PlainMonthDay", 2, construct_month_day},
                                                 kMonthDayFunctions,
                                                 {kMonthDayGetters},
                                                 kMonthDayMethods};

}  // namespace tercel::temporal
