#pragma once

// The duration from one date to another, and rounding it where the length of a unit depends on the start.

#include "engine/builtins/temporal/options.h"

namespace tercel::temporal {

// Where a duration starts. Without a zone, exact times are those of UTC.
struct Origin {
  static Origin of(const PlainDateTime& start);
  static Origin of(const ZonedDateTime& start);

  IsoDateTime local;
  Calendar calendar;
  std::optional<TimeZone> zone;
  Int128 epoch_ns;
};

// ECMA-262, RoundTimeDuration
Result<Int128> round_time_duration(Realm& realm, Int128 time, const Rounding& rounding);
// ECMA-262, RoundRelativeDuration. `duration` leads from the origin to the destination.
Result<InternalDuration> round_relative(Realm& realm, const Origin& origin, Int128 destination,
                                        const InternalDuration& duration, const DifferenceSettings& settings);
// ECMA-262, DifferencePlainDateTimeWithRounding and DifferenceZonedDateTimeWithRounding, balanced.
Result<Duration> rounded_difference(Realm& realm, const Origin& origin, Int128 destination,
                                    const DifferenceSettings& settings);
// ECMA-262, DifferencePlainDateTimeWithTotal and DifferenceZonedDateTimeWithTotal
Result<double> total_difference(Realm& realm, const Origin& origin, Int128 destination, Unit unit);
// ECMA-262, DifferenceInstant, balanced.
Result<Duration> rounded_time(Realm& realm, Int128 time, const DifferenceSettings& settings);

}  // namespace tercel::temporal
