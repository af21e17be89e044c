#pragma once

// Exact rounding of nanoseconds.

#include "engine/builtins/temporal/records.h"

namespace tercel::temporal {

enum class RoundingMode : uint8_t {
  kCeil,
  kFloor,
  kExpand,
  kTrunc,
  kHalfCeil,
  kHalfFloor,
  kHalfExpand,
  kHalfTrunc,
  kHalfEven,
};

// The options smallestUnit, roundingIncrement and roundingMode.
struct Rounding {
  // For days and smaller units.
  Int128 step() const { return Int128{increment} * kUnitLengths[unit]; }
  bool is_exact() const { return unit == Unit::kNanosecond && increment == 1; }

  Unit unit = Unit::kNanosecond;
  int64_t increment = 1;
  RoundingMode mode = RoundingMode::kTrunc;
};

// ECMA-262, NegateRoundingMode
RoundingMode negated(RoundingMode mode);
// ECMA-262, ApplyUnsignedRoundingMode: whether a number whose magnitude is `steps + rest / step` is rounded
// away from zero.
bool rounds_away(RoundingMode mode, bool is_negative, Int128 steps, Int128 rest, Int128 step);
// ECMA-262, RoundNumberToIncrement
Int128 round_to_increment(Int128 number, Int128 step, RoundingMode mode);
// ECMA-262, RoundTemporalInstant
Int128 round_instant(Int128 epoch_ns, const Rounding& rounding);
// ECMA-262, RoundISODateTime
IsoDateTime round_date_time(const IsoDateTime& date_time, const Rounding& rounding);
// ECMA-262, RoundTime, without the carry into days.
inline Time round_time(Time time, const Rounding& rounding) {
  return round_date_time({{}, time}, rounding).time;
}
// The double nearest to the exact quotient. The divisor is positive, and below 2^70.
double divide_exactly(Int128 dividend, Int128 divisor);

}  // namespace tercel::temporal
