// Temporal.PlainTime

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

using Self = PlainTimeObject;

Result<Value> construct(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const Time time = TRY(time_from_fields(realm, TRY(time_arguments(realm, args, 0)), Overflow::kReject));
  return create<Self>(realm, time, args.new_target());
}

// ECMA-262, AddDurationToTime
template <Operation kOperation>
Result<Value> add(Realm& realm, CallArgs args) {
  const Time self = TRY(receiver_slots<Self>(realm, args));
  const Int128 sum =
      self.since_midnight + to_internal(TRY(duration_argument(realm, args[0], kOperation))).time;
  return create<Self>(realm, {static_cast<int64_t>(floor_modulo(sum, kNsPerDay))});
}

Result<Value> with(Realm& realm, CallArgs args) {
  const Fields present = {.time = time_to_fields(TRY(receiver_slots<Self>(realm, args)))};
  const Fields fields = TRY(merge_partial(realm, Calendar::kIso8601, present, args[0], kTimeFields));
  return create<Self>(realm, TRY(time_from_fields(realm, fields.time, TRY(get_overflow(realm, args[1])))));
}

// ECMA-262, DifferenceTemporalPlainTime
template <Operation kOperation>
Result<Value> difference(Realm& realm, CallArgs args) {
  const Time self = TRY(receiver_slots<Self>(realm, args));
  const int64_t time = TRY(to_temporal_time(realm, args[0])).since_midnight - self.since_midnight;
  const DifferenceSettings settings =
      TRY(get_difference_settings(realm, args[1], kOperation, kHourAndSmaller, Unit::kHour));
  return difference_result(realm, TRY(rounded_time(realm, time, settings)), kOperation);
}

Result<Value> round(Realm& realm, CallArgs args) {
  const Time self = TRY(receiver_slots<Self>(realm, args));
  return create<Self>(realm, round_time(self, TRY(get_clock_rounding(realm, args[0], Unit::kHour))));
}

Result<std::string> format(Realm& realm, Time self, const Options& options) {
  const Precision precision = TRY(options.precision());
  return format_time(round_time(self, precision.rounding), precision.digits);
}

constexpr Method kFunctions[] = {{"from", 1, from<Self, to_temporal_time>},
                                 {"compare", 2, compare<to_temporal_time>}};

constexpr Method kMethods[] = {
    {"with", 1, with},
    {"add", 1, add<Operation::kAdd>},
    {"subtract", 1, add<Operation::kSubtract>},
    {"until", 1, difference<Operation::kUntil>},
    {"since", 1, difference<Operation::kSince>},
    {"round", 1, round},
    {"equals", 1, equals<Self, to_temporal_time>},
    {"toString", 0, to_text<Self, format>},
    {"toJSON", 0, to_json<Self, format>},
    {"toLocaleString", 0, to_locale_string<Self>},
};

}  // namespace

constexpr ClassDefinition kPlainTimeClass = {Intrinsic::kTemporalPlainTime, Self::kPrototype,
                                             {"PlainTime", 0, construct},   kFunctions,
                                             {kTimeGetters<Self>},          kMethods};

}  // namespace tercel::temporal
