#pragma once

// What Temporal's classes share: their tables, and the methods that differ only in the class.

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/temporal/conversions.h"
#include "engine/builtins/temporal/differences.h"
#include "engine/builtins/temporal/durations.h"
#include "engine/builtins/temporal/identifiers.h"
#include "engine/builtins/temporal/upcalls.h"

namespace tercel::temporal {

struct ClassDefinition {
  Intrinsic constructor_id;
  Intrinsic prototype_id;
  Method constructor;
  std::span<const Method> functions;
  std::array<std::span<const Getter>, 5> getters;
  // Each class also gets `valueOf`, which throws.
  std::span<const Method> methods;
};

extern const ClassDefinition kDurationClass, kInstantClass, kPlainDateClass, kPlainDateTimeClass,
    kPlainMonthDayClass, kPlainTimeClass, kPlainYearMonthClass, kZonedDateTimeClass;

// ---- Steps

// RequireInternalSlot on the receiver.
template <class T>
Result<typename T::Slots> receiver_slots(Realm& realm, CallArgs args) {
  return TRY(receiver_as<T>(realm, args))->slots;
}

// A constructor's first three arguments: the year, the month and the day.
Result<std::array<int64_t, 3>> date_arguments(Realm& realm, CallArgs args);
// Its arguments from `first` on, as the hour and the smaller units.
Result<TimeFields> time_arguments(Realm& realm, CallArgs args, size_t first);
// The argument of `add`, or the negation of that of `subtract`.
Result<Duration> duration_argument(Realm& realm, Value item, Operation operation);
// The result of `until`, or of `since`.
Result<Value> difference_result(Realm& realm, const Duration& duration, Operation operation);
Result<void> require_same_calendar(Realm& realm, Calendar one, Calendar two);
// It checks the limits.
Result<Value> create_date_time(Realm& realm, const PlainDateTime& date_time, Value new_target = {});
// At the start of the day if `time` is undefined.
Result<Value> create_zoned_on(Realm& realm, const PlainDate& date, TimeZone zone, Value time);

// ---- Methods

template <class T, auto kConvert>
Result<Value> from(Realm& realm, CallArgs args) {
  return create<T>(realm, TRY(kConvert(realm, args[0], args[1])));
}

inline Int128 sort_key(const Instant& instant) { return instant.epoch_ns; }
inline Int128 sort_key(const ZonedDateTime& zoned) { return zoned.epoch_ns; }
inline Int128 sort_key(Time time) { return time.since_midnight; }
inline Int128 sort_key(const PlainDate& date) { return date.iso.epoch_days(); }
inline Int128 sort_key(const PlainDateTime& date_time) { return date_time.iso.utc_epoch_ns(); }

template <auto kConvert>
Result<Value> compare(Realm& realm, CallArgs args) {
  const Int128 one = sort_key(TRY(kConvert(realm, args[0], Value::undefined())));
  const Int128 two = sort_key(TRY(kConvert(realm, args[1], Value::undefined())));
  return Value::int32(sign_of(one - two));
}

template <class T, auto kConvert>
Result<Value> equals(Realm& realm, CallArgs args) {
  const auto self = TRY(receiver_slots<T>(realm, args));
  return Value::boolean(self == TRY(kConvert(realm, args[0], Value::undefined())));
}

template <class T>
Result<Value> with_calendar(Realm& realm, CallArgs args) {
  auto self = TRY(receiver_slots<T>(realm, args));
  self.calendar = TRY(to_calendar(realm, args[0]));
  return create<T>(realm, self);
}

// `kFormat` takes the slots and the options, and gives a Result<std::string>.
template <class T, auto kFormat>
Result<Value> to_text(Realm& realm, CallArgs args) {
  const auto self = TRY(receiver_slots<T>(realm, args));
  return String::from_utf8(TRY(kFormat(realm, self, TRY(Options::from(realm, args[0])))));
}

template <class T, auto kFormat>
Result<Value> to_json(Realm& realm, CallArgs args) {
  return String::from_utf8(TRY(kFormat(realm, TRY(receiver_slots<T>(realm, args)), Options())));
}

template <class T>
Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  return temporal_to_locale_string(realm, TRY(receiver_as<T>(realm, args)), args[0], args[1]);
}

template <class T>
Result<Value> to_plain_date(Realm& realm, CallArgs args) {
  return create<PlainDateObject>(realm, date_of(TRY(receiver_slots<T>(realm, args))));
}

template <class T>
Result<Value> to_plain_time(Realm& realm, CallArgs args) {
  return create<PlainTimeObject>(realm, time_of(TRY(receiver_slots<T>(realm, args))));
}

// ---- Getters

enum class DateProperty : uint8_t {
  kCalendarId,
  kEra,
  kEraYear,
  kYear,
  kMonth,
  kMonthCode,
  kDay,
  kDayOfWeek,
  kDayOfYear,
  kWeekOfYear,
  kYearOfWeek,
  kDaysInWeek,
  kDaysInMonth,
  kDaysInYear,
  kMonthsInYear,
  kInLeapYear,
};

Value date_property(const PlainDate& date, DateProperty property);

template <class T, DateProperty kProperty>
Result<Value> get_date_property(Realm& realm, CallArgs args) {
  return date_property(date_of(TRY(receiver_as<T>(realm, args))->slots), kProperty);
}

template <class T, Unit kUnit>
Result<Value> get_time_field(Realm& realm, CallArgs args) {
  return Value::int32(time_of(TRY(receiver_as<T>(realm, args))->slots)[kUnit]);
}

template <class T>
Result<Value> get_epoch_milliseconds(Realm& realm, CallArgs args) {
  return Value::integer(epoch_milliseconds(TRY(receiver_slots<T>(realm, args)).epoch_ns));
}

template <class T>
Result<Value> get_epoch_nanoseconds(Realm& realm, CallArgs args) {
  return epoch_ns_to_bigint(TRY(receiver_slots<T>(realm, args)).epoch_ns);
}

template <class T>
constexpr Getter kYearMonthGetters[] = {
    {"calendarId", get_date_property<T, DateProperty::kCalendarId>},
    {"era", get_date_property<T, DateProperty::kEra>},
    {"eraYear", get_date_property<T, DateProperty::kEraYear>},
    {"year", get_date_property<T, DateProperty::kYear>},
    {"month", get_date_property<T, DateProperty::kMonth>},
    {"monthCode", get_date_property<T, DateProperty::kMonthCode>},
    {"daysInMonth", get_date_property<T, DateProperty::kDaysInMonth>},
    {"daysInYear", get_date_property<T, DateProperty::kDaysInYear>},
    {"monthsInYear", get_date_property<T, DateProperty::kMonthsInYear>},
    {"inLeapYear", get_date_property<T, DateProperty::kInLeapYear>},
};

template <class T>
constexpr Getter kDayGetters[] = {
    {"day", get_date_property<T, DateProperty::kDay>},
    {"dayOfWeek", get_date_property<T, DateProperty::kDayOfWeek>},
    {"dayOfYear", get_date_property<T, DateProperty::kDayOfYear>},
    {"weekOfYear", get_date_property<T, DateProperty::kWeekOfYear>},
    {"yearOfWeek", get_date_property<T, DateProperty::kYearOfWeek>},
    {"daysInWeek", get_date_property<T, DateProperty::kDaysInWeek>},
};

template <class T>
constexpr Getter kTimeGetters[] = {
    {"hour", get_time_field<T, Unit::kHour>},
    {"minute", get_time_field<T, Unit::kMinute>},
    {"second", get_time_field<T, Unit::kSecond>},
    {"millisecond", get_time_field<T, Unit::kMillisecond>},
    {"microsecond", get_time_field<T, Unit::kMicrosecond>},
    {"nanosecond", get_time_field<T, Unit::kNanosecond>},
};

template <class T>
constexpr Getter kEpochGetters[] = {
    {"epochMilliseconds", get_epoch_milliseconds<T>},
    {"epochNanoseconds", get_epoch_nanoseconds<T>},
};

}  // namespace tercel::temporal
