// The duration from one date to another, and rounding it where the length of a unit depends on the start.
//
// To round, the standard first *nudges* the smallest unit to one of the two multiples around the destination.
// If that fills a larger unit, it then *bubbles* the carry upward: 11 months and 30 days may become a year.

#include "engine/builtins/temporal/differences.h"

#include "engine/builtins/temporal/calendars.h"
#include "engine/builtins/temporal/durations.h"
#include "engine/builtins/temporal/zones.h"

namespace tercel::temporal {
namespace {

struct Nudge {
  InternalDuration duration;
  Int128 epoch_ns = 0;
  bool did_expand = false;
};

// The two multiples of a unit that lie around the destination.
struct Window {
  int64_t count = 0;  // Of the unit, at the start.
  DateDuration start;
  DateDuration end;
  Int128 start_ns = 0;
  Int128 end_ns = 0;
  bool is_shifted = false;
};

int64_t count_of(const DateDuration& duration, Unit unit) {
  const std::array counts = {duration.years, duration.months, duration.weeks, duration.days};
  return counts[static_cast<size_t>(unit)];
}

// Keeps the larger units, and drops the smaller.
DateDuration with_count(const DateDuration& duration, Unit unit, int64_t count) {
  const auto field = [&](Unit each) {
    return each < unit ? count_of(duration, each) : each == unit ? count : 0;
  };
  return {field(Unit::kYear), field(Unit::kMonth), field(Unit::kWeek), field(Unit::kDay)};
}

bool has_irregular_length(const Origin& origin, Unit unit) {
  return is_calendar_unit(unit) || (origin.zone && unit == Unit::kDay);
}

// The origin's time of day on another date.
Result<Int128> epoch_ns_on(Realm& realm, const Origin& origin, IsoDate date) {
  const IsoDateTime local = {date, origin.local.time};
  return origin.zone ? epoch_ns_for(realm, *origin.zone, local) : local.utc_epoch_ns();
}

Result<IsoDate> date_after(Realm& realm, const Origin& origin, const DateDuration& duration) {
  return calendar_date_add(realm, {origin.local.date, origin.calendar}, duration);
}

Result<Int128> epoch_ns_after(Realm& realm, const Origin& origin, const DateDuration& duration) {
  if (duration.sign() == 0) return origin.epoch_ns;
  return epoch_ns_on(realm, origin, TRY(date_after(realm, origin, duration)));
}

// ECMA-262, ComputeNudgeWindow, shifted if the first misses the destination.
Result<Window> find_window(Realm& realm, const Origin& origin, Int128 destination, int sign,
                           const DateDuration& duration, const Rounding& rounding) {
  const Unit unit = rounding.unit;
  const int64_t whole = count_of(duration, unit) + (unit == Unit::kWeek ? duration.days / 7 : 0);
  const int64_t step = rounding.increment * sign;
  Window window = {.count = whole - whole % step};
  for (;; window.count += step, window.is_shifted = true) {
    window.start = with_count(duration, unit, window.count);
    window.start_ns = window.end_ns = TRY(epoch_ns_after(realm, origin, window.start));
    // One step leads nowhere if the zone skips that whole day.
    for (int64_t count = window.count + step; window.end_ns == window.start_ns; count += step) {
      window.end = with_count(duration, unit, count);
      window.end_ns = TRY(epoch_ns_after(realm, origin, window.end));
    }
    if (sign_of(destination - window.end_ns) != sign) return window;
  }
}

// ECMA-262, NudgeToCalendarUnit
Result<Nudge> nudge_to_calendar_unit(Realm& realm, const Origin& origin, Int128 destination, int sign,
                                     const DateDuration& duration, const Rounding& rounding) {
  const Window window = TRY(find_window(realm, origin, destination, sign, duration, rounding));
  if (rounds_away(rounding.mode, sign < 0, window.count / rounding.increment,
                  magnitude(destination - window.start_ns), magnitude(window.end_ns - window.start_ns)))
    return Nudge{{window.end}, window.end_ns, true};
  return Nudge{{window.start}, window.start_ns, window.is_shifted};
}

// ECMA-262, NudgeToZonedTime
Result<Nudge> nudge_to_zoned_time(Realm& realm, const Origin& origin, int sign, InternalDuration duration,
                                  const Rounding& rounding) {
  const IsoDate start = TRY(date_after(realm, origin, duration.date));
  const Int128 start_ns = TRY(epoch_ns_on(realm, origin, start));
  const Int128 end_ns = TRY(epoch_ns_on(realm, origin, start.plus_days(sign)));
  duration.time = TRY(round_time_duration(realm, duration.time, rounding));
  const Int128 beyond_day = duration.time - (end_ns - start_ns);
  if (sign_of(beyond_day) == -sign) return Nudge{duration, start_ns + duration.time, false};
  duration.date.days += sign;
  duration.time = TRY(round_time_duration(realm, beyond_day, rounding));
  return Nudge{duration, end_ns + duration.time, true};
}

// ECMA-262, NudgeToDayOrTime
Result<Nudge> nudge_to_day_or_time(Realm& realm, Int128 destination, InternalDuration duration,
                                   const DifferenceSettings& settings) {
  const Int128 time = duration.time + Int128{duration.date.days} * kNsPerDay;
  const Int128 rounded = TRY(round_time_duration(realm, time, settings.rounding));
  const auto days = static_cast<int64_t>(rounded / kNsPerDay);
  duration.date.days = is_date_unit(settings.largest_unit) ? days : 0;
  duration.time = rounded - Int128{duration.date.days} * kNsPerDay;
  return Nudge{duration, destination + rounded - time, sign_of(days - time / kNsPerDay) == sign_of(time)};
}

// ECMA-262, BubbleRelativeDuration
Result<InternalDuration> bubble(Realm& realm, const Origin& origin, int sign, Nudge nudge, Unit smallest,
                                Unit largest) {
  for (const Unit unit : {Unit::kWeek, Unit::kMonth, Unit::kYear}) {
    if (unit >= smallest || unit < largest || (unit == Unit::kWeek && largest != Unit::kWeek)) continue;
    const DateDuration end =
        with_count(nudge.duration.date, unit, count_of(nudge.duration.date, unit) + sign);
    if (sign_of(nudge.epoch_ns - TRY(epoch_ns_after(realm, origin, end))) == -sign) break;
    nudge.duration = {end};
  }
  return nudge.duration;
}

// ECMA-262, DifferenceISODateTime, after the checks of its callers.
Result<InternalDuration> plain_difference(Realm& realm, const Origin& origin, Int128 destination,
                                          Unit largest) {
  const IsoDateTime end = IsoDateTime::from_utc_epoch_ns(destination);
  TRY(check_date_time(realm, origin.local));
  TRY(check_date_time(realm, end));
  const Int128 time = destination - origin.epoch_ns;
  if (!is_date_unit(largest)) return InternalDuration{{}, time};
  const IsoDate date = origin.local.date.plus_days(static_cast<int64_t>(time / kNsPerDay));
  return InternalDuration{calendar_date_until(origin.calendar, origin.local.date, date, largest),
                          time % kNsPerDay};
}

// ECMA-262, DifferenceZonedDateTime
Result<InternalDuration> zoned_difference(Realm& realm, const Origin& origin, TimeZone zone,
                                          Int128 destination, Unit largest) {
  const int sign = sign_of(destination - origin.epoch_ns);
  const IsoDateTime& start = origin.local;
  const IsoDateTime end = local_date_time(zone, destination);
  // The dates may even run against the times, where the clocks go back across midnight.
  if (!is_date_unit(largest) || sign == 0 || sign_of(end.date.epoch_days() - start.date.epoch_days()) != sign)
    return InternalDuration{{}, destination - origin.epoch_ns};

  const bool is_day_unfinished = sign_of(end.time.since_midnight - start.time.since_midnight) == -sign;
  for (IsoDate date = end.date.plus_days(is_day_unfinished ? -sign : 0);; date = date.plus_days(-sign)) {
    // The origin may be the second of two times that the clocks show alike.
    const Int128 time =
        destination - (date == start.date ? origin.epoch_ns : TRY(epoch_ns_on(realm, origin, date)));
    if (sign_of(time) != -sign)
      return InternalDuration{calendar_date_until(origin.calendar, start.date, date, largest), time};
  }
}

Result<InternalDuration> difference(Realm& realm, const Origin& origin, Int128 destination, Unit largest) {
  return origin.zone ? zoned_difference(realm, origin, *origin.zone, destination, largest)
                     : plain_difference(realm, origin, destination, largest);
}

}  // namespace

Origin Origin::of(const PlainDateTime& start) {
  return {start.iso, start.calendar, std::nullopt, start.iso.utc_epoch_ns()};
}

Origin Origin::of(const ZonedDateTime& start) {
  return {local_date_time(start.zone, start.epoch_ns), start.calendar, start.zone, start.epoch_ns};
}

Result<Int128> round_time_duration(Realm& realm, Int128 time, const Rounding& rounding) {
  return check_time_duration(realm, round_to_increment(time, rounding.step(), rounding.mode));
}

Result<InternalDuration> round_relative(Realm& realm, const Origin& origin, Int128 destination,
                                        const InternalDuration& duration,
                                        const DifferenceSettings& settings) {
  const Rounding& rounding = settings.rounding;
  const int sign = duration.sign() < 0 ? -1 : 1;
  const Nudge nudge =
      TRY(has_irregular_length(origin, rounding.unit)
              ? nudge_to_calendar_unit(realm, origin, destination, sign, duration.date, rounding)
          : origin.zone ? nudge_to_zoned_time(realm, origin, sign, duration, rounding)
                        : nudge_to_day_or_time(realm, destination, duration, settings));
  if (!nudge.did_expand || rounding.unit == Unit::kWeek) return nudge.duration;
  return bubble(realm, origin, sign, nudge, rounding.unit, settings.largest_unit);
}

Result<Duration> rounded_difference(Realm& realm, const Origin& origin, Int128 destination,
                                    const DifferenceSettings& settings) {
  const Unit largest = settings.largest_unit;
  if (origin.zone && !is_date_unit(largest))
    return rounded_time(realm, destination - origin.epoch_ns, settings);
  if (!origin.zone && destination == origin.epoch_ns) return Duration();
  InternalDuration duration = TRY(difference(realm, origin, destination, largest));
  if (!settings.rounding.is_exact())
    duration = TRY(round_relative(realm, origin, destination, duration, settings));
  // In a zone, 24 hours need not make a day.
  return duration_from_internal(realm, duration, origin.zone ? Unit::kHour : largest);
}

Result<double> total_difference(Realm& realm, const Origin& origin, Int128 destination, Unit unit) {
  if (!origin.zone && destination == origin.epoch_ns) return 0.0;
  const InternalDuration duration = TRY(difference(realm, origin, destination, unit));
  if (!has_irregular_length(origin, unit))
    return divide_exactly(destination - origin.epoch_ns, kUnitLengths[unit]);
  const int sign = duration.sign() < 0 ? -1 : 1;
  const Window window = TRY(find_window(realm, origin, destination, sign, duration.date, {unit}));
  const Int128 length = magnitude(window.end_ns - window.start_ns);
  return divide_exactly(window.count * length + destination - window.start_ns, length);
}

Result<Duration> rounded_time(Realm& realm, Int128 time, const DifferenceSettings& settings) {
  return duration_from_internal(realm, {{}, TRY(round_time_duration(realm, time, settings.rounding))},
                                settings.largest_unit);
}

}  // namespace tercel::temporal
