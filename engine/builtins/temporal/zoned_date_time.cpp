// Temporal.ZonedDateTime

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

using Self = ZonedDateTimeObject;

Result<Value> create_at(Realm& realm, const ZonedDateTime& self, Int128 epoch_ns) {
  return create<Self>(realm, {epoch_ns, self.zone, self.calendar});
}

int64_t offset_of(const ZonedDateTime& self) { return offset_ns_at(self.zone, self.epoch_ns); }

struct Day {
  Int128 start = 0;
  Int128 length = 0;
};

Result<Day> day_of(Realm& realm, const ZonedDateTime& self) {
  const IsoDate date = date_of(self).iso;
  const Int128 start = TRY(start_of_day(realm, self.zone, date));
  return Day{start, TRY(start_of_day(realm, self.zone, date.plus_days(1))) - start};
}

Result<Value> construct(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const Int128 epoch_ns = TRY(to_epoch_ns(realm, args[0]));
  const TimeZone zone = TRY(find_time_zone(realm, TRY(require_string(realm, args[1], "timeZone"))->view()));
  return create<Self>(realm, {epoch_ns, zone, TRY(calendar_argument(realm, args[2]))}, args.new_target());
}

Result<Value> get_time_zone_id(Realm& realm, CallArgs args) {
  return String::from_utf8(TRY(receiver_slots<Self>(realm, args)).zone.identifier());
}

Result<Value> get_hours_in_day(Realm& realm, CallArgs args) {
  const Day day = TRY(day_of(realm, TRY(receiver_slots<Self>(realm, args))));
  return Value::number(divide_exactly(day.length, kNsPerHour));
}

Result<Value> get_offset_nanoseconds(Realm& realm, CallArgs args) {
  return Value::integer(offset_of(TRY(receiver_slots<Self>(realm, args))));
}

Result<Value> get_offset(Realm& realm, CallArgs args) {
  return String::from_utf8(format_offset(offset_of(TRY(receiver_slots<Self>(realm, args)))));
}

Result<Value> with(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  Fields fields = date_time_to_fields(date_time_of(self));
  fields.offset_ns = offset_of(self);
  fields = TRY(merge_partial(realm, self.calendar, fields, args[0], kDateTimeFields | kOffsetField));
  const ZonedOptions options = TRY(get_zoned_options(realm, args[1], OffsetOption::kPrefer));
  return create<Self>(realm, TRY(zoned_from_fields(realm, self.calendar, self.zone, fields, options)));
}

Result<Value> with_plain_time(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  return create_zoned_on(realm, date_of(self), self.zone, args[0]);
}

Result<Value> with_time_zone(Realm& realm, CallArgs args) {
  ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  self.zone = TRY(to_time_zone(realm, args[0]));
  return create<Self>(realm, self);
}

// ECMA-262, AddDurationToZonedDateTime
template <Operation kOperation>
Result<Value> add(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  const InternalDuration duration = to_internal(TRY(duration_argument(realm, args[0], kOperation)));
  return create_at(realm, self, TRY(add_zoned(realm, self, duration, TRY(get_overflow(realm, args[1])))));
}

// ECMA-262, DifferenceTemporalZonedDateTime
template <Operation kOperation>
Result<Value> difference(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  const ZonedDateTime other = TRY(to_temporal_zoned_date_time(realm, args[0]));
  TRY(require_same_calendar(realm, self.calendar, other.calendar));
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, kAllUnits, Unit::kHour));
  if (is_date_unit(settings.largest_unit) && !self.zone.equals(other.zone)) {
    return throw_range_error(realm, "Days cannot be counted between two time zones: " +
                                        self.zone.identifier() + " and " + other.zone.identifier());
  }
  if (self.epoch_ns == other.epoch_ns) return create<DurationObject>(realm, {});
  return difference_result(realm, TRY(rounded_difference(realm, Origin::of(self), other.epoch_ns, settings)),
                           kOperation);
}

Result<Value> round(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  const Rounding rounding = TRY(get_clock_rounding(realm, args[0], Unit::kDay));
  if (rounding.is_exact()) return create<Self>(realm, self);
  if (rounding.unit == Unit::kDay) {
    const Day day = TRY(day_of(realm, self));
    // Where the clocks go back across midnight, a date returns after the next has begun.
    const Int128 progress = std::min(self.epoch_ns - day.start, day.length - 1);
    return create_at(realm, self, day.start + round_to_increment(progress, day.length, rounding.mode));
  }
  const IsoDateTime local = round_date_time(date_time_of(self).iso, rounding);
  return create_at(realm, self,
                   TRY(interpret_offset(realm, self.zone, local, {offset_of(self), OffsetOption::kPrefer})));
}

Result<Value> get_start_of_day(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  return create_at(realm, self, TRY(start_of_day(realm, self.zone, date_of(self).iso)));
}

Result<Value> get_time_zone_transition(Realm& realm, CallArgs args) {
  const ZonedDateTime self = TRY(receiver_slots<Self>(realm, args));
  const TimeDirection direction = TRY(TRY(Options::from_shorthand(realm, args[0], "direction")).direction());
  const int64_t round_up = direction == TimeDirection::kPrevious ? kNsPerMillisecond - 1 : 0;
  const std::optional<int64_t> time =
      self.zone.transition(epoch_milliseconds(self.epoch_ns + round_up), direction);
  if (!time || std::abs(*time) > kMaxTime) return Value::null();
  return create_at(realm, self, Int128{*time} * kNsPerMillisecond);
}

Result<Value> to_instant(Realm& realm, CallArgs args) {
  return create_instant(realm, TRY(receiver_slots<Self>(realm, args)).epoch_ns);
}

Result<Value> to_plain_date_time(Realm& realm, CallArgs args) {
  return create<PlainDateTimeObject>(realm, date_time_of(TRY(receiver_slots<Self>(realm, args))));
}

Result<std::string> format(Realm& realm, const ZonedDateTime& self, const Options& options) {
  const Show show_calendar = TRY(options.show_calendar());
  const int digits = TRY(options.fractional_second_digits());
  const Show show_offset = TRY(options.show_offset());
  const Rounding rounding = TRY(options.mode_and_unit());
  const Show show_zone = TRY(options.show_time_zone());
  const Precision precision = TRY(to_precision(realm, digits, rounding));

  const Int128 epoch_ns = round_instant(self.epoch_ns, precision.rounding);
  const int64_t offset = offset_ns_at(self.zone, epoch_ns);
  std::string text = format_date_time(IsoDateTime::from_utc_epoch_ns(epoch_ns + offset), precision.digits);
  if (show_offset != Show::kNever) text += format_rounded_offset(offset);
  if (show_zone != Show::kNever)
    text += (show_zone == Show::kCritical ? "[!" : "[") + self.zone.identifier() + ']';
  return text + format_calendar(self.calendar, show_calendar);
}

constexpr Method kFunctions[] = {
    {"from", 1, from<Self, to_temporal_zoned_date_time>},
    {"compare", 2, compare<to_temporal_zoned_date_time>},
};

constexpr Getter kGetters[] = {
    {"timeZoneId", get_time_zone_id},
    {"hoursInDay", get_hours_in_day},
    {"offsetNanoseconds", get_offset_nanoseconds},
    {"offset", get_offset},
};

constexpr Method kMethods[] = {
    {"with", 1, with},
    {"withPlainTime", 0, with_plain_time},
    {"withTimeZone", 1, with_time_zone},
    {"withCalendar", 1, with_calendar<Self>},
    {"add", 1, add<Operation::kAdd>},
    {"subtract", 1, add<Operation::kSubtract>},
    {"until", 1, difference<Operation::kUntil>},
    {"since", 1, difference<Operation::kSince>},
    {"round", 1, round},
    {"equals", 1, equals<Self, to_temporal_zoned_date_time>},
    {"startOfDay", 0, get_start_of_day},
    {"getTimeZoneTransition", 1, get_time_zone_transition},
    {"toString", 0, to_text<Self, format>},
    {"toJSON", 0, to_json<Self, format>},
    {"toLocaleString", 0, to_locale_string<Self>},
    {"toInstant", 0, to_instant},
    {"toPlainDate", 0, to_plain_date<Self>},
    {"toPlainTime", 0, to_plain_time<Self>},
    {"toPlainDateTime", 0, to_plain_date_time},
};

}  // namespace

constexpr ClassDefinition kZonedDateTimeClass = {
    Intrinsic::kTemporalZonedDateTime,
    Self::kPrototype,
    {"ZonedDateTime", 2, construct},
    kFunctions,
    {kYearMonthGetters<Self>, kDayGetters<Self>, kTimeGetters<Self>, kEpochGetters<Self>, kGetters},
    kMethods};

}  // namespace tercel::temporal
