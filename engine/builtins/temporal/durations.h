#pragma once

// Durations: their validity, their two forms, and reading them from a script's values.

#include "engine/builtins/temporal/objects.h"

namespace tercel::temporal {

// ECMA-262, DurationSign
int duration_sign(const Duration& duration);
Duration negated(Duration duration);
// ECMA-262, DefaultTemporalLargestUnit
Unit default_largest_unit(const Duration& duration);
// Throws RangeError unless ECMA-262's IsValidDuration holds.
Result<void> check_duration(Realm& realm, const Duration& duration);
// Throws RangeError past ECMA-262's maxTimeDuration.
Result<Int128> check_time_duration(Realm& realm, Int128 time);

// ECMA-262, ToInternalDurationRecord and ToInternalDurationRecordWith24HourDays
InternalDuration to_internal(const Duration& duration);
InternalDuration to_internal_with_24_hour_days(const Duration& duration);
// ECMA-262, ToDateDurationRecordWithoutTime
DateDuration to_date_duration_without_time(const Duration& duration);
// ECMA-262, TemporalDurationFromInternal
Result<Duration> duration_from_internal(Realm& realm, const InternalDuration& internal, Unit largest_unit);

// ECMA-262, ToIntegerIfIntegral
Result<double> to_integer_if_integral(Realm& realm, Value value, const char* name);
// ECMA-262, ToTemporalPartialDurationRecord, laid over `base`. The result may not be valid.
Result<Duration> merge_partial_duration(Realm& realm, Value item, Duration base);
// ECMA-262, ToTemporalDuration
Result<Duration> to_temporal_duration(Realm& realm, Value item);

}  // namespace tercel::temporal
