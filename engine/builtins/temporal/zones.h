#pragma once

// Between exact times and what the clocks of a time zone show.

#include "engine/builtins/temporal/options.h"

namespace tercel::temporal {

// ECMA-262, GetOffsetNanosecondsFor
inline int64_t offset_ns_at(TimeZone zone, Int128 epoch_ns) {
  return zone.offset_at(epoch_milliseconds(epoch_ns)) * kNsPerMillisecond;
}
// ECMA-262, GetISODateTimeFor
inline IsoDateTime local_date_time(TimeZone zone, Int128 epoch_ns) {
  return IsoDateTime::from_utc_epoch_ns(epoch_ns + offset_ns_at(zone, epoch_ns));
}

// ECMA-262, GetEpochNanosecondsFor
Result<Int128> epoch_ns_for(Realm& realm, TimeZone zone, const IsoDateTime& local,
                            Disambiguation disambiguation = Disambiguation::kCompatible);
// ECMA-262, GetStartOfDay
Result<Int128> start_of_day(Realm& realm, TimeZone zone, IsoDate date);

// An offset that came with a local time, and what to do if the zone disagrees.
struct OffsetClaim {
  std::optional<int64_t> offset_ns;
  OffsetOption option = OffsetOption::kReject;
  Disambiguation disambiguation = Disambiguation::kCompatible;
  bool may_be_rounded = false;  // To minutes.
};
// ECMA-262, InterpretISODateTimeOffset
Result<Int128> interpret_offset(Realm& realm, TimeZone zone, const IsoDateTime& local,
                                const OffsetClaim& claim);

// ECMA-262, AddZonedDateTime
Result<Int128> add_zoned(Realm& realm, const ZonedDateTime& start, const InternalDuration& duration,
                         Overflow overflow = Overflow::kConstrain);

// The date and the time of day, for each class that has them.
inline PlainDate date_of(const PlainDate& date) { return date; }
inline PlainDate date_of(const PlainDateTime& date_time) { return {date_time.iso.date, date_time.calendar}; }
inline PlainDate date_of(const ZonedDateTime& zoned) {
  return {local_date_time(zoned.zone, zoned.epoch_ns).date, zoned.calendar};
}
inline Time time_of(Time time) { return time; }
inline Time time_of(const PlainDateTime& date_time) { return date_time.iso.time; }
inline Time time_of(const ZonedDateTime& zoned) { return local_date_time(zoned.zone, zoned.epoch_ns).time; }
inline PlainDateTime date_time_of(const ZonedDateTime& zoned) {
  return {local_date_time(zoned.zone, zoned.epoch_ns), zoned.calendar};
}

}  // namespace tercel::temporal
