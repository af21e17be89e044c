// Exact rounding of nanoseconds.

#include "engine/builtins/temporal/rounding.h"

#include <bit>
#include <cmath>

namespace tercel::temporal {

RoundingMode negated(RoundingMode mode) {
  switch (mode) {
    case RoundingMode::kCeil: return RoundingMode::kFloor;
    case RoundingMode::kFloor: return RoundingMode::kCeil;
    case RoundingMode::kHalfCeil: return RoundingMode::kHalfFloor;
    case RoundingMode::kHalfFloor: return RoundingMode::kHalfCeil;
    default: return mode;
  }
}

bool rounds_away(RoundingMode mode, bool is_negative, Int128 steps, Int128 rest, Int128 step) {
  if (rest == 0 || rest >= step) return rest != 0;
  if (mode >= RoundingMode::kHalfCeil && 2 * rest != step) return 2 * rest > step;
  switch (mode) {
    case RoundingMode::kCeil:
    case RoundingMode::kHalfCeil: return !is_negative;
    case RoundingMode::kFloor:
    case RoundingMode::kHalfFloor: return is_negative;
    case RoundingMode::kExpand:
    case RoundingMode::kHalfExpand: return true;
    case RoundingMode::kHalfEven: return steps % 2 != 0;
    default: return false;
  }
}

Int128 round_to_increment(Int128 number, Int128 step, RoundingMode mode) {
  const Int128 steps = magnitude(number) / step;
  const bool is_away = rounds_away(mode, number < 0, steps, magnitude(number) - steps * step, step);
  return (steps + is_away) * step * sign_of(number);
}

Int128 round_instant(Int128 epoch_ns, const Rounding& rounding) {
  // Down is toward the past, also before 1970.
  const Int128 step = rounding.step();
  const Int128 steps = floor_divide(epoch_ns, step);
  return (steps + rounds_away(rounding.mode, false, steps, epoch_ns - steps * step, step)) * step;
}

IsoDateTime round_date_time(const IsoDateTime& date_time, const Rounding& rounding) {
  // Which step is even is counted from the start of the next larger unit.
  const Unit unit = rounding.unit;
  const int64_t larger = unit == Unit::kDay ? kNsPerDay : kUnitLengths[unit] * kUnitsInNextLarger[unit];
  const int64_t part = date_time.time.since_midnight % larger;
  const int64_t time = date_time.time.since_midnight - part +
                       static_cast<int64_t>(round_to_increment(part, rounding.step(), rounding.mode));
  return {date_time.date.plus_days(time / kNsPerDay), {time % kNsPerDay}};
}

double divide_exactly(Int128 dividend, Int128 divisor) {
  if (dividend == 0) return 0;
  // Scaled to fill 127 bits, it leaves a quotient of more than 55. The lowest then records any remainder.
  const Int128 size = magnitude(dividend);
  const auto high = static_cast<uint64_t>(size >> 64);
  const int shift = (high ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<uint64_t>(size))) - 1;
  const Int128 scaled = size << shift;
  const Int128 quotient = scaled / divisor | Int128{scaled % divisor != 0};
  return std::ldexp(static_cast<double>(quotient), -shift) * sign_of(dividend);
}

}  // namespace tercel::temporal
