#pragma once

// Reading and checking the options that Temporal's methods take.

#include "engine/builtins/temporal/objects.h"
#include "engine/builtins/temporal/rounding.h"

namespace tercel::temporal {

enum class Overflow : uint8_t { kConstrain, kReject };
enum class Disambiguation : uint8_t { kCompatible, kEarlier, kLater, kReject };
enum class OffsetOption : uint8_t { kPrefer, kUse, kIgnore, kReject };
// Of the calendar, the offset or the time zone, in a string.
enum class Show : uint8_t { kAuto, kNever, kCritical, kAlways };
// The sign that the operation gives its duration.
enum class Operation : int8_t { kAdd = 1, kSubtract = -1, kUntil = 1, kSince = -1 };

struct UnitRange {
  Unit largest;
  Unit smallest;
};
constexpr UnitRange kAllUnits = {Unit::kYear, Unit::kNanosecond};
constexpr UnitRange kHourAndSmaller = {Unit::kHour, Unit::kNanosecond};

// How a time is written: ECMA-262, ToSecondsStringPrecisionRecord.
struct Precision {
  static constexpr int kAuto = -1;
  static constexpr int kMinute = -2;

  int digits = kAuto;  // After the seconds.
  Rounding rounding;
};

struct DifferenceSettings {
  Unit largest_unit;
  Rounding rounding;
};

// An options object, or none. Each method is the standard's Get...Option, and may run a script's code.
class Options {
 public:
  Options() = default;
  // ECMA-262, GetOptionsObject
  static Result<Options> from(Realm& realm, Value value);
  // For an argument that is required, and may be just the string for one option.
  static Result<Options> from_shorthand(Realm& realm, Value value, const char* name);

  Result<Value> get(const char* name) const;
  Result<Overflow> overflow() const;
  Result<Disambiguation> disambiguation() const;
  Result<OffsetOption> offset(OffsetOption fallback) const;
  Result<Show> show_calendar() const;
  Result<Show> show_offset() const;
  Result<Show> show_time_zone() const;
  Result<TimeDirection> direction() const;
  Result<int> fractional_second_digits() const;
  Result<Unit> unit(const char* name) const;
  // roundingIncrement, roundingMode and smallestUnit, not yet checked against each other.
  Result<Rounding> rounding(RoundingMode fallback) const;
  // The last two of those.
  Result<Rounding> mode_and_unit(RoundingMode fallback = RoundingMode::kTrunc) const;
  // fractionalSecondDigits, roundingMode and smallestUnit, for a toString that reads nothing between or
  // after.
  Result<Precision> precision(Unit largest = Unit::kMinute) const;

 private:
  Options(Realm& realm, Object* object) : realm_(&realm), object_(object) {}

  // The names are in the order of the enumeration.
  template <class Enum>
  Result<Enum> choice(const char* name, std::initializer_list<const char*> choices, Enum fallback) const;

  Realm* realm_ = nullptr;
  Object* object_ = nullptr;
};

Result<Overflow> get_overflow(Realm& realm, Value options);
// ECMA-262, ValidateTemporalUnitValue. It refuses kAuto and kUnset too.
Result<void> check_unit(Realm& realm, const char* name, Unit unit, UnitRange range);
// The checks of a duration's rounding, once both units are known.
Result<void> check_settings(Realm& realm, const DifferenceSettings& settings);
Result<Precision> to_precision(Realm& realm, int digits, Rounding rounding, Unit largest = Unit::kMinute);
// The argument of `round` for a time of day, which may be rounded to `largest` at most.
Result<Rounding> get_clock_rounding(Realm& realm, Value round_to, Unit largest);
Result<Rounding> get_instant_rounding(Realm& realm, Value round_to);
// ECMA-262, GetDifferenceSettings. The smallest unit defaults to the smallest of the range.
Result<DifferenceSettings> get_difference_settings(Realm& realm, Value options, Operation operation,
                                                   UnitRange range, Unit default_largest);

}  // namespace tercel::temporal
