// Temporal.Instant

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

using Self = InstantObject;

Result<Value> construct(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  return create<Self>(realm, {TRY(to_epoch_ns(realm, args[0]))}, args.new_target());
}

Result<Value> from_epoch_milliseconds(Realm& realm, CallArgs args) {
  const double time = TRY(to_integer_if_integral(realm, args[0], "epochMilliseconds"));
  if (std::abs(time) > kMaxTime) return throw_out_of_range(realm);
  return create_instant(realm, static_cast<int64_t>(time) * Int128{kNsPerMillisecond});
}

Result<Value> from_epoch_nanoseconds(Realm& realm, CallArgs args) {
  return create_instant(realm, TRY(to_epoch_ns(realm, args[0])));
}

// ECMA-262, AddDurationToInstant
template <Operation kOperation>
Result<Value> add(Realm& realm, CallArgs args) {
  const Instant self = TRY(receiver_slots<Self>(realm, args));
  const InternalDuration duration = to_internal(TRY(duration_argument(realm, args[0], kOperation)));
  if (duration.date.sign() != 0)
    return throw_range_error(realm, "Days and larger units need a time zone: use a ZonedDateTime");
  return create_instant(realm, TRY(check_epoch_ns(realm, self.epoch_ns + duration.time)));
}

// ECMA-262, DifferenceTemporalInstant
template <Operation kOperation>
Result<Value> difference(Realm& realm, CallArgs args) {
  const Instant self = TRY(receiver_slots<Self>(realm, args));
  const Instant other = TRY(to_temporal_instant(realm, args[0]));
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, kHourAndSmaller, Unit::kSecond));
  return difference_result(realm, TRY(rounded_time(realm, other.epoch_ns - self.epoch_ns, settings)),
                           kOperation);
}

Result<Value> round(Realm& realm, CallArgs args) {
  const Instant self = TRY(receiver_slots<Self>(realm, args));
  return create_instant(realm, round_instant(self.epoch_ns, TRY(get_instant_rounding(realm, args[0]))));
}

Result<Value> to_zoned_date_time(Realm& realm, CallArgs args) {
  const Instant self = TRY(receiver_slots<Self>(realm, args));
  return create<ZonedDateTimeObject>(realm, {self.epoch_ns, TRY(to_time_zone(realm, args[0]))});
}

Result<std::string> format(Realm& realm, const Instant& self, const Options& options) {
  const int digits = TRY(options.fractional_second_digits());
  const Rounding rounding = TRY(options.mode_and_unit());
  const Value zone_like = TRY(options.get("timeZone"));
  const Precision precision = TRY(to_precision(realm, digits, rounding));
  const bool has_zone = !zone_like.is_undefined();
  const Int128 epoch_ns = round_instant(self.epoch_ns, precision.rounding);
  const int64_t offset = has_zone ? offset_ns_at(TRY(to_time_zone(realm, zone_like)), epoch_ns) : 0;
  return format_date_time(IsoDateTime::from_utc_epoch_ns(epoch_ns + offset), precision.digits) +
         (has_zone ? format_rounded_offset(offset) : "Z");
}

constexpr Method kFunctions[] = {
    {"from", 1, from<Self, to_temporal_instant>},
    {"fromEpochMilliseconds", 1, from_epoch_milliseconds},
    {"fromEpochNanoseconds", 1, from_epoch_nanoseconds},
    {"compare", 2, compare<to_temporal_instant>},
};

constexpr Method kMethods[] = {
    {"add", 1, add<Operation::kAdd>},
    {"subtract", 1, add<Operation::kSubtract>},
    {"until", 1, difference<Operation::kUntil>},
    {"since", 1, difference<Operation::kSince>},
    {"round", 1, round},
    {"equals", 1, equals<Self, to_temporal_instant>},
    {"toString", 0, to_text<Self, format>},
    {"toJSON", 0, to_json<Self, format>},
    {"toLocaleString", 0, to_locale_string<Self>},
    {"toZonedDateTimeISO", 1, to_zoned_date_time},
};

}  // namespace

constexpr ClassDefinition kInstantClass = {Intrinsic::kTemporalInstant, Self::kPrototype,
                                           {"Instant", 1, construct},   kFunctions,
                                           {kEpochGetters<Self>},       kMethods};

}  // namespace tercel::temporal
