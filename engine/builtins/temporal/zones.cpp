// Between exact times and what the clocks of a time zone show.

#include "engine/builtins/temporal/zones.h"

#include "engine/builtins/temporal/calendars.h"
#include "engine/builtins/temporal/iso_format.h"

namespace tercel::temporal {
namespace {

// The exact times at which the clocks show some local time. There are none in a gap, where the clocks skip
// it.
struct Candidates {
  bool is_gap() const { return earliest > latest; }

  // In a gap, these are the times by the offset before it and by that after it.
  Int128 earliest = 0;
  Int128 latest = 0;
};

// ECMA-262, GetPossibleEpochNanoseconds
Result<Candidates> possible_epoch_ns(Realm& realm, TimeZone zone, const IsoDateTime& local) {
  // No offset is as much as a day, and no zone has changed twice within two.
  const Int128 wall = local.utc_epoch_ns();
  const auto is_shown_at = [&](Int128 time) { return time + offset_ns_at(zone, time) == wall; };
  Candidates found = {wall - offset_ns_at(zone, wall - kNsPerDay),
                      wall - offset_ns_at(zone, wall + kNsPerDay)};
  if (found.earliest != found.latest) {
    const bool is_first_shown = is_shown_at(found.earliest);
    if (is_first_shown != is_shown_at(found.latest))
      found.earliest = found.latest = is_first_shown ? found.earliest : found.latest;
  }
  TRY(check_epoch_ns(realm, found.earliest));
  TRY(check_epoch_ns(realm, found.latest));
  return found;
}

// ECMA-262, DisambiguatePossibleEpochNanoseconds
Result<Int128> disambiguate(Realm& realm, const Candidates& found, TimeZone zone, const IsoDateTime& local,
                            Disambiguation disambiguation) {
  if (found.earliest == found.latest || disambiguation == Disambiguation::kCompatible) return found.earliest;
  if (disambiguation == Disambiguation::kEarlier) return std::min(found.earliest, found.latest);
  if (disambiguation == Disambiguation::kLater) return std::max(found.earliest, found.latest);
  return throw_range_error(realm, format_date_time(local, Precision::kAuto) +
                                      (found.is_gap() ? " is skipped in " : " occurs twice in ") +
                                      zone.identifier());
}

}  // namespace

Result<Int128> epoch_ns_for(Realm& realm, TimeZone zone, const IsoDateTime& local,
                            Disambiguation disambiguation) {
  return disambiguate(realm, TRY(possible_epoch_ns(realm, zone, local)), zone, local, disambiguation);
}

Result<Int128> start_of_day(Realm& realm, TimeZone zone, IsoDate date) {
  const Candidates found = TRY(possible_epoch_ns(realm, zone, {date}));
  if (!found.is_gap()) return found.earliest;
  const std::optional<int64_t> change =
      zone.transition(epoch_milliseconds(found.latest), TimeDirection::kNext);
  return change ? Int128{*change} * kNsPerMillisecond : found.earliest;
}

Result<Int128> interpret_offset(Realm& realm, TimeZone zone, const IsoDateTime& local,
                                const OffsetClaim& claim) {
  if (!claim.offset_ns || claim.option == OffsetOption::kIgnore)
    return epoch_ns_for(realm, zone, local, claim.disambiguation);
  const int64_t claimed = *claim.offset_ns;
  const Int128 wall = local.utc_epoch_ns();
  if (claim.option == OffsetOption::kUse) return check_epoch_ns(realm, wall - claimed);

  if (std::abs(local.date.epoch_days()) > kMaxEpochDays) return throw_out_of_range(realm);
  const Candidates found = TRY(possible_epoch_ns(realm, zone, local));
  for (const Int128 candidate : {found.earliest, found.latest}) {
    const Int128 offset = round_to_increment(wall - candidate, claim.may_be_rounded ? kNsPerMinute : 1,
                                             RoundingMode::kHalfExpand);
    if (offset == claimed && !found.is_gap()) return candidate;
  }
  if (claim.option == OffsetOption::kPrefer)
    return disambiguate(realm, found, zone, local, claim.disambiguation);
  return throw_range_error(realm, "The offset of " + zone.identifier() + " at " +
                                      format_date_time(local, Precision::kAuto) + " is not " +
                                      format_offset(claimed));
}

Result<Int128> add_zoned(Realm& realm, const ZonedDateTime& start, const InternalDuration& duration,
                         Overflow overflow) {
  Int128 epoch_ns = start.epoch_ns;
  if (duration.date.sign() != 0) {
    IsoDateTime local = local_date_time(start.zone, epoch_ns);
    local.date = TRY(calendar_date_add(realm, {local.date, start.calendar}, duration.date, overflow));
    epoch_ns = TRY(epoch_ns_for(realm, start.zone, local));
  }
  return check_epoch_ns(realm, epoch_ns + duration.time);
}

}  // namespace tercel::temporal
