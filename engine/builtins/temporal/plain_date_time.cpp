// Temporal.PlainDateTime

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

using Self = PlainDateTimeObject;

Result<Value> construct(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const auto [year, month, day] = TRY(date_arguments(realm, args));
  const TimeFields time_fields = TRY(time_arguments(realm, args, 3));
  const Calendar calendar = TRY(calendar_argument(realm, args[9]));
  const IsoDate date = TRY(valid_iso_date(realm, year, month, day));
  const Time time = TRY(time_from_fields(realm, time_fields, Overflow::kReject));
  return create_date_time(realm, {{date, time}, calendar}, args.new_target());
}

Result<Value> with(Realm& realm, CallArgs args) {
  const PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  const Fields fields =
      TRY(merge_partial(realm, self.calendar, date_time_to_fields(self), args[0], kDateTimeFields));
  const Overflow overflow = TRY(get_overflow(realm, args[1]));
  return create_date_time(
      realm, {TRY(date_time_from_fields(realm, self.calendar, fields, overflow)), self.calendar});
}

Result<Value> with_plain_time(Realm& realm, CallArgs args) {
  PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  self.iso.time = TRY(to_time_or_midnight(realm, args[0]));
  return create_date_time(realm, self);
}

// ECMA-262, AddDurationToDateTime
template <Operation kOperation>
Result<Value> add(Realm& realm, CallArgs args) {
  const PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  const Duration duration = TRY(duration_argument(realm, args[0], kOperation));
  const Overflow overflow = TRY(get_overflow(realm, args[1]));
  return create_date_time(realm, {TRY(add_to_date_time(realm, self, duration, overflow)), self.calendar});
}

// ECMA-262, DifferenceTemporalPlainDateTime
template <Operation kOperation>
Result<Value> difference(Realm& realm, CallArgs args) {
  const PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  const PlainDateTime other = TRY(to_temporal_date_time(realm, args[0]));
  TRY(require_same_calendar(realm, self.calendar, other.calendar));
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, kAllUnits, Unit::kDay));
  return difference_result(
      realm, TRY(rounded_difference(realm, Origin::of(self), other.iso.utc_epoch_ns(), settings)),
      kOperation);
}

Result<Value> round(Realm& realm, CallArgs args) {
  const PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  const Rounding rounding = TRY(get_clock_rounding(realm, args[0], Unit::kDay));
  return create_date_time(realm, {round_date_time(self.iso, rounding), self.calendar});
}

Result<Value> to_zoned_date_time(Realm& realm, CallArgs args) {
  const PlainDateTime self = TRY(receiver_slots<Self>(realm, args));
  const TimeZone zone = TRY(to_time_zone(realm, args[0]));
  const Disambiguation disambiguation = TRY(TRY(Options::from(realm, args[1])).disambiguation());
  const Int128 epoch_ns = TRY(epoch_ns_for(realm, zone, self.iso, disambiguation));
  return create<ZonedDateTimeObject>(realm, {epoch_ns, zone, self.calendar});
}

Result<std::string> format(Realm& realm, const PlainDateTime& self, const Options& options) {
  const Show show = TRY(options.show_calendar());
  const Precision precision = TRY(options.precision());
  const IsoDateTime rounded = round_date_time(self.iso, precision.rounding);
  TRY(check_date_time(realm, rounded));
  return format_date_time(rounded, precision.digits) + format_calendar(self.calendar, show);
}

constexpr Method kFunctions[] = {
    {"from", 1, from<Self, to_temporal_date_time>},
    {"compare", 2, compare<to_temporal_date_time>},
};

constexpr Method kMethods[] = {
    {"with", 1, with},
    {"withPlainTime", 0, with_plain_time},
    {"withCalendar", 1, with_calendar<Self>},
    {"add", 1, add<Operation::kAdd>},
    {"subtract", 1, add<Operation::kSubtract>},
    {"until", 1, difference<Operation::kUntil>},
    {"since", 1, difference<Operation::kSince>},
    {"round", 1, round},
    {"equals", 1, equals<Self, to_temporal_date_time>},
    {"toString", 0, to_text<Self, format>},
    {"toJSON", 0, to_json<Self, format>},
    {"toLocaleString", 0, to_locale_string<Self>},
    {"toZonedDateTime", 1, to_zoned_date_time},
    {"toPlainDate", 0, to_plain_date<Self>},
    {"toPlainTime", 0, to_plain_time<Self>},
};

}  // namespace

constexpr ClassDefinition kPlainDateTimeClass = {
    Intrinsic::kTemporalPlainDateTime,
    Self::kPrototype,
    {"PlainDateTime", 3, construct},
    kFunctions,
    {kYearMonthGetters<Self>, kDayGetters<Self>, kTimeGetters<Self>},
    kMethods};

}  // namespace tercel::temporal
