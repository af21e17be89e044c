#pragma once

// ECMA-262's ToTemporal operations: from a Temporal object, a property bag or a string.

#include "engine/builtins/temporal/fields.h"
#include "engine/builtins/temporal/zones.h"

namespace tercel::temporal {

Result<Instant> to_temporal_instant(Realm& realm, Value item, Value options = {});
Result<Time> to_temporal_time(Realm& realm, Value item, Value options = {});
Result<PlainDate> to_temporal_date(Realm& realm, Value item, Value options = {});
Result<PlainDate> to_temporal_year_month(Realm& realm, Value item, Value options = {});
Result<PlainDate> to_temporal_month_day(Realm& realm, Value item, Value options = {});
Result<PlainDateTime> to_temporal_date_time(Realm& realm, Value item, Value options = {});
Result<ZonedDateTime> to_temporal_zoned_date_time(Realm& realm, Value item, Value options = {});
// ECMA-262, ToTimeRecordOrMidnight
Result<Time> to_time_or_midnight(Realm& realm, Value item);

// The options disambiguation, offset and overflow.
struct ZonedOptions {
  OffsetClaim claim;
  Overflow overflow = Overflow::kConstrain;
};
Result<ZonedOptions> get_zoned_options(Realm& realm, Value options, OffsetOption fallback);
Result<ZonedDateTime> zoned_from_fields(Realm& realm, Calendar calendar, TimeZone zone, const Fields& fields,
                                        ZonedOptions options);

// It has at most one of the two.
struct RelativeTo {
  std::optional<PlainDate> plain;
  std::optional<ZonedDateTime> zoned;
};
// ECMA-262, GetTemporalRelativeToOption
Result<RelativeTo> get_relative_to(Realm& realm, const Options& options);

// ToBigInt, and the check of its range.
Result<Int128> to_epoch_ns(Realm& realm, Value value);
Result<BigInt*> epoch_ns_to_bigint(Int128 epoch_ns);

}  // namespace tercel::temporal
