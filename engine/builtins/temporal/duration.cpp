// Temporal.Duration

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

using Self = DurationObject;

struct Span {
  Origin origin;
  Int128 destination = 0;
};

// Where the duration starts and ends. Empty without a starting point, and then `largest` must not need one.
Result<std::optional<Span>> place(Realm& realm, const Duration& duration, const RelativeTo& start,
                                  Unit largest) {
  if (start.zoned)
    return Span{Origin::of(*start.zoned), TRY(add_zoned(realm, *start.zoned, to_internal(duration)))};
  if (start.plain) {
    const PlainDateTime midnight = {{start.plain->iso}, start.plain->calendar};
    return Span{Origin::of(midnight), TRY(add_to_date_time(realm, midnight, duration)).utc_epoch_ns()};
  }
  if (is_calendar_unit(larger_of(default_largest_unit(duration), largest)))
    return throw_range_error(realm, "Years, months and weeks need a starting point: relativeTo");
  return std::nullopt;
}

// For comparing. Only durations that start at the same point have lengths that are comparable.
Result<Int128> length_of(Realm& realm, const Duration& duration, const RelativeTo& start, Unit largest) {
  const InternalDuration internal = to_internal(duration);
  if (start.zoned && is_date_unit(largest)) return add_zoned(realm, *start.zoned, internal);
  int64_t days = internal.date.days;
  if (is_calendar_unit(default_largest_unit(duration))) {
    if (!start.plain) return throw_range_error(realm, "Comparing years, months or weeks needs relativeTo");
    const DateDuration without_days = {internal.date.years, internal.date.months, internal.date.weeks};
    days += TRY(calendar_date_add(realm, *start.plain, without_days)).epoch_days() -
            start.plain->iso.epoch_days();
  }
  return check_time_duration(realm, internal.time + Int128{days} * kNsPerDay);
}

Result<Value> construct(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  Duration duration;
  for (size_t i = 0; i < kUnits.size(); ++i) {
    const Unit unit = kUnits[i];
    if (!args[i].is_undefined())
      duration[unit] = TRY(to_integer_if_integral(realm, args[i], kPluralNames[unit]));
  }
  TRY(check_duration(realm, duration));
  return create<Self>(realm, duration, args.new_target());
}

Result<Value> duration_from(Realm& realm, CallArgs args) {
  return create<Self>(realm, TRY(to_temporal_duration(realm, args[0])));
}

Result<Value> compare_durations(Realm& realm, CallArgs args) {
  const Duration one = TRY(to_temporal_duration(realm, args[0]));
  const Duration two = TRY(to_temporal_duration(realm, args[1]));
  const RelativeTo start = TRY(get_relative_to(realm, TRY(Options::from(realm, args[2]))));
  if (one == two) return Value::int32(0);
  const Unit largest = larger_of(default_largest_unit(one), default_largest_unit(two));
  const Int128 first = TRY(length_of(realm, one, start, largest));
  return Value::int32(sign_of(first - TRY(length_of(realm, two, start, largest))));
}

template <Unit kUnit>
Result<Value> get_field(Realm& realm, CallArgs args) {
  return Value::number(TRY(receiver_as<Self>(realm, args))->slots[kUnit]);
}

Result<Value> get_sign(Realm& realm, CallArgs args) {
  return Value::int32(duration_sign(TRY(receiver_slots<Self>(realm, args))));
}

Result<Value> get_blank(Realm& realm, CallArgs args) {
  return Value::boolean(duration_sign(TRY(receiver_slots<Self>(realm, args))) == 0);
}

Result<Value> with(Realm& realm, CallArgs args) {
  const Duration duration =
      TRY(merge_partial_duration(realm, args[0], TRY(receiver_slots<Self>(realm, args))));
  TRY(check_duration(realm, duration));
  return create<Self>(realm, duration);
}

Result<Value> negate(Realm& realm, CallArgs args) {
  return create<Self>(realm, negated(TRY(receiver_slots<Self>(realm, args))));
}

Result<Value> absolute(Realm& realm, CallArgs args) {
  const Duration self = TRY(receiver_slots<Self>(realm, args));
  return create<Self>(realm, duration_sign(self) < 0 ? negated(self) : self);
}

// ECMA-262, AddDurations
template <Operation kOperation>
Result<Value> add(Realm& realm, CallArgs args) {
  const Duration self = TRY(receiver_slots<Self>(realm, args));
  const Duration other = TRY(duration_argument(realm, args[0], kOperation));
  const Unit largest = larger_of(default_largest_unit(self), default_largest_unit(other));
  if (is_calendar_unit(largest))
    return throw_range_error(realm, "Years, months and weeks can be added only to a date, not to a duration");
  const Int128 sum = to_internal_with_24_hour_days(self).time + to_internal_with_24_hour_days(other).time;
  return create<Self>(realm, TRY(rounded_time(realm, sum, {largest})));
}

Result<Value> round(Realm& realm, CallArgs args) {
  const Duration self = TRY(receiver_slots<Self>(realm, args));
  const Options options = TRY(Options::from_shorthand(realm, args[0], "smallestUnit"));
  Unit largest = TRY(options.unit("largestUnit"));
  const RelativeTo start = TRY(get_relative_to(realm, options));
  Rounding rounding = TRY(options.rounding(RoundingMode::kHalfExpand));
  if (rounding.unit == Unit::kUnset) {
    if (largest == Unit::kUnset) return throw_range_error(realm, "smallestUnit or largestUnit is required");
    rounding.unit = Unit::kNanosecond;
  }
  TRY(check_unit(realm, "smallestUnit", rounding.unit, kAllUnits));
  if (largest >= Unit::kAuto) largest = larger_of(default_largest_unit(self), rounding.unit);
  const DifferenceSettings settings = {largest, rounding};
  TRY(check_settings(realm, settings));
  if (rounding.increment > 1 && largest != rounding.unit && is_date_unit(rounding.unit))
    return throw_range_error(realm,
                             "To round days or larger units by an increment, largestUnit must be the same");

  const std::optional<Span> span = TRY(place(realm, self, start, largest));
  return create<Self>(realm,
                      TRY(span ? rounded_difference(realm, span->origin, span->destination, settings)
                               : rounded_time(realm, to_internal_with_24_hour_days(self).time, settings)));
}

Result<Value> total(Realm& realm, CallArgs args) {
  const Duration self = TRY(receiver_slots<Self>(realm, args));
  const Options options = TRY(Options::from_shorthand(realm, args[0], "unit"));
  const RelativeTo start = TRY(get_relative_to(realm, options));
  const Unit unit = TRY(options.unit("unit"));
  TRY(check_unit(realm, "unit", unit, kAllUnits));
  const std::optional<Span> span = TRY(place(realm, self, start, unit));
  return Value::number(span ? TRY(total_difference(realm, span->origin, span->destination, unit))
                            : divide_exactly(to_internal_with_24_hour_days(self).time, kUnitLengths[unit]));
}

Result<std::string> format(Realm& realm, const Duration& self, const Options& options) {
  const auto [digits, rounding] = TRY(options.precision(Unit::kSecond));
  if (rounding.is_exact()) return format_duration(self, digits);
  InternalDuration internal = to_internal(self);
  internal.time = TRY(round_time_duration(realm, internal.time, rounding));
  const Unit largest = larger_of(default_largest_unit(self), Unit::kSecond);
  return format_duration(TRY(duration_from_internal(realm, internal, largest)), digits);
}

constexpr Method kFunctions[] = {{"from", 1, duration_from}, {"compare", 2, compare_durations}};

constexpr Getter kGetters[] = {
    {"years", get_field<Unit::kYear>},
    {"months", get_field<Unit::kMonth>},
    {"weeks", get_field<Unit::kWeek>},
    {"days", get_field<Unit::kDay>},
    {"hours", get_field<Unit::kHour>},
    {"minutes", get_field<Unit::kMinute>},
    {"seconds", get_field<Unit::kSecond>},
    {"milliseconds", get_field<Unit::kMillisecond>},
    {"microseconds", get_field<Unit::kMicrosecond>},
    {"nanoseconds", get_field<Unit::kNanosecond>},
    {"sign", get_sign},
    {"blank", get_blank},
};

constexpr Method kMethods[] = {
    {"with", 1, with},
    {"negated", 0, negate},
    {"abs", 0, absolute},
    {"add", 1, add<Operation::kAdd>},
    {"subtract", 1, add<Operation::kSubtract>},
    {"round", 1, round},
    {"total", 1, total},
    {"toString", 0, to_text<Self, format>},
    {"toJSON", 0, to_json<Self, format>},
    {"toLocaleString", 0, to_locale_string<Self>},
};

}  // namespace

constexpr ClassDefinition kDurationClass = {Intrinsic::kTemporalDuration,
                                            Self::kPrototype,
                                            {"Duration", 0, construct},
                                            kFunctions,
                                            {kGetters},
                                            kMethods};

}  // namespace tercel::temporal
