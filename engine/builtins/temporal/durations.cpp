// Durations: their validity, their two forms, and reading them from a script's values.

#include "engine/builtins/temporal/durations.h"

#include <cmath>

#include "engine/builtins/temporal/scanner.h"

namespace tercel::temporal {
namespace {

constexpr double kCalendarUnitLimit = 0x1p32;
constexpr Int128 kTimeLimit = (Int128{1} << 53) * kNsPerSecond;

constexpr std::array kAlphabeticalUnits = {
    Unit::kDay,   Unit::kHour,       Unit::kMicrosecond, Unit::kMillisecond, Unit::kMinute,
    Unit::kMonth, Unit::kNanosecond, Unit::kSecond,      Unit::kWeek,        Unit::kYear};

Thrown throw_too_long(Realm& realm) {
  return throw_range_error(realm, "A duration's days and time must come to less than 2^53 seconds");
}

Int128 nanoseconds_in(const Duration& duration, Unit unit) {
  const double count = duration[unit];
  // The conversion to 128 bits is a library call.
  return (std::abs(count) < 0x1p63 ? static_cast<int64_t>(count) : static_cast<Int128>(count)) *
         kUnitLengths[unit];
}

// ECMA-262, the grammar of TemporalDurationString. Fields may come out too large, or infinite.
class DurationParser : Scanner {
 public:
  using Scanner::Scanner;

  std::optional<Duration> parse() {
    const bool is_negative = !take('+') && take('-');
    if (!take_letter('P')) return std::nullopt;
    bool is_complete = read_fields(Unit::kYear, "YMWD");
    if (take_letter('T')) is_complete = read_fields(Unit::kHour, "HMS");
    if (!is_complete || !at_end()) return std::nullopt;
    return is_negative ? negated(duration_) : duration_;
  }

 private:
  // Says whether it read any. It stops before one that is ill-formed or out of order.
  bool read_fields(Unit first, std::string_view designators) {
    const size_t start = position();
    for (size_t i = 0; i < designators.size(); ++i) {
      const Unit unit = kUnits[static_cast<size_t>(first) + i];
      const size_t field_start = position();
      const double whole = read_whole_number();
      if (position() == field_start) break;
      const std::optional<int64_t> fraction = is_date_unit(unit) ? std::nullopt : read_fraction();
      if (!take_letter(designators[i])) {
        rewind(field_start);
        continue;
      }
      duration_[unit] = whole;
      if (fraction) {
        spread(*fraction * (kUnitLengths[unit] / kNsPerSecond), unit);
        break;
      }
    }
    return position() != start;
  }

  // It is inexact only where no field could hold it.
  double read_whole_number() {
    double number = 0;
    while (is_digit(peek())) number = number * 10 + (next() - '0');
    return number;
  }

  void spread(int64_t nanoseconds, Unit below) {
    for (const Unit unit : kTimeUnits) {
      if (unit > below) duration_[unit] = Time{nanoseconds}[unit];
    }
  }

  Duration duration_;
};

}  // namespace

int duration_sign(const Duration& duration) { return sign_of(duration[default_largest_unit(duration)]); }

Duration negated(Duration duration) {
  for (double& field : duration.values) field = 0 - field;
  return duration;
}

Unit default_largest_unit(const Duration& duration) {
  for (const Unit unit : kUnits) {
    if (duration[unit] != 0) return unit;
  }
  return Unit::kNanosecond;
}

Result<void> check_duration(Realm& realm, const Duration& duration) {
  const int sign = duration_sign(duration);
  Int128 time = 0;
  for (const Unit unit : kUnits) {
    const double size = duration[unit] * sign;
    if (size < 0) return throw_range_error(realm, "A duration's fields must not have mixed signs");
    if (is_calendar_unit(unit)) {
      if (size >= kCalendarUnitLimit)
        return throw_range_error(realm,
                                 std::string("A duration must have fewer than 2^32 ") + kPluralNames[unit]);
    } else {
      // This rough test keeps the exact one from overflowing.
      if (size * static_cast<double>(kUnitLengths[unit]) > 0x1p100) return throw_too_long(realm);
      time += nanoseconds_in(duration, unit);
    }
  }
  TRY(check_time_duration(realm, time));
  return {};
}

Result<Int128> check_time_duration(Realm& realm, Int128 time) {
  if (magnitude(time) >= kTimeLimit) return throw_too_long(realm);
  return time;
}

InternalDuration to_internal(const Duration& duration) {
  const auto whole = [&](Unit unit) { return static_cast<int64_t>(duration[unit]); };
  InternalDuration internal = {
      {whole(Unit::kYear), whole(Unit::kMonth), whole(Unit::kWeek), whole(Unit::kDay)}};
  for (const Unit unit : kTimeUnits) internal.time += nanoseconds_in(duration, unit);
  return internal;
}

InternalDuration to_internal_with_24_hour_days(const Duration& duration) {
  InternalDuration internal = to_internal(duration);
  internal.time += Int128{std::exchange(internal.date.days, 0)} * kNsPerDay;
  return internal;
}

DateDuration to_date_duration_without_time(const Duration& duration) {
  InternalDuration internal = to_internal_with_24_hour_days(duration);
  internal.date.days = static_cast<int64_t>(internal.time / kNsPerDay);
  return internal.date;
}

Result<Duration> duration_from_internal(Realm& realm, const InternalDuration& internal, Unit largest_unit) {
  const auto& [years, months, weeks, days] = internal.date;
  Duration duration = {{double(years), double(months), double(weeks), double(days)}};
  const Unit top = is_date_unit(largest_unit) ? Unit::kDay : largest_unit;
  const Int128 whole = internal.time / kUnitLengths[top];
  duration[top] += static_cast<double>(whole);
  const Time rest = {static_cast<int64_t>(internal.time % kUnitLengths[top])};
  for (const Unit unit : kTimeUnits) {
    if (unit > top) duration[unit] = rest[unit];
  }
  TRY(check_duration(realm, duration));
  return duration;
}

Result<double> to_integer_if_integral(Realm& realm, Value value, const char* name) {
  const double number = TRY(to_number(realm, value));
  if (std::isfinite(number) && std::trunc(number) == number) return number + 0.0;
  return throw_range_error(realm,
                           std::string(name) + " must be an integer, not " + describe(Value::number(number)));
}

Result<Duration> merge_partial_duration(Realm& realm, Value item, Duration base) {
  if (!item.is_object()) return throw_type_error(realm, describe(item) + " is not a duration");
  bool has_any = false;
  for (const Unit unit : kAlphabeticalUnits) {
    const Value value = TRY(item.as_object()->get(realm, PropertyKey::from_text(kPluralNames[unit])));
    if (value.is_undefined()) continue;
    base[unit] = TRY(to_integer_if_integral(realm, value, kPluralNames[unit]));
    has_any = true;
  }
  if (!has_any)
    return throw_type_error(realm, "A duration needs at least one field, such as 'days' or 'hours'");
  return base;
}

Result<Duration> to_temporal_duration(Realm& realm, Value item) {
  if (const auto* object = item.try_as<DurationObject>()) return object->slots;
  const std::optional<Duration> duration = item.is_string()
                                               ? DurationParser(TRY(to_string(realm, item))->view()).parse()
                                               : TRY(merge_partial_duration(realm, item, {}));
  if (!duration) return throw_range_error(realm, describe(item) + " is not an ISO 8601 duration");
  TRY(check_duration(realm, *duration));
  return *duration;
}

}  // namespace tercel::temporal
