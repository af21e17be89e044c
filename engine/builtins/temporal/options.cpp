// Reading and checking the options that Temporal's methods take.

#include "engine/builtins/temporal/options.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <cmath>

namespace tercel::temporal {
namespace {

constexpr int kMaxDigits = 9;
constexpr double kMaxIncrement = 1e9;

// ECMA-262, ValidateTemporalRoundingIncrement
Result<void> check_increment(Realm& realm, int64_t increment, int64_t dividend, bool is_inclusive) {
  if (dividend % increment == 0 && (is_inclusive || increment < dividend)) return {};
  return throw_range_error(
      realm, absl::StrCat("roundingIncrement must ", is_inclusive ? "" : "be less than and ", "divide ",
                          dividend, ", but is ", increment));
}

Result<Rounding> get_required_rounding(Realm& realm, Value round_to, Unit largest) {
  const Options options = TRY(Options::from_shorthand(realm, round_to, "smallestUnit"));
  const Rounding rounding = TRY(options.rounding(RoundingMode::kHalfExpand));
  TRY(check_unit(realm, "smallestUnit", rounding.unit, {largest, Unit::kNanosecond}));
  return rounding;
}

}  // namespace

Result<Options> Options::from(Realm& realm, Value value) {
  if (value.is_undefined()) return Options(realm, nullptr);
  if (!value.is_object()) return throw_type_error(realm, "Options must be an object, not " + describe(value));
  return Options(realm, value.as_object());
}

Result<Options> Options::from_shorthand(Realm& realm, Value value, const char* name) {
  if (value.is_undefined())
    return throw_type_error(realm, absl::StrCat("Options or a ", name, " are required"));
  if (!value.is_string()) return from(realm, value);
  Object* object = Object::create(static_cast<Object*>(nullptr));
  object->put(PropertyKey::from_text(name), value);
  return Options(realm, object);
}

Result<Value> Options::get(const char* name) const {
  return object_ ? object_->get(*realm_, PropertyKey::from_text(name)) : Value::undefined();
}

template <class Enum>
Result<Enum> Options::choice(const char* name, std::initializer_list<const char*> choices,
                             Enum fallback) const {
  const Value value = TRY(get(name));
  if (value.is_undefined()) return fallback;
  String* text = TRY(to_string(*realm_, value));
  for (size_t i = 0; i < choices.size(); ++i) {
    if (text->view() == choices.begin()[i]) return static_cast<Enum>(i);
  }
  return throw_range_error(*realm_, absl::StrCat(name, " must be one of ", absl::StrJoin(choices, ", "),
                                                 ", not ", describe(text)));
}

Result<Overflow> Options::overflow() const {
  return choice("overflow", {"constrain", "reject"}, Overflow::kConstrain);
}

Result<Disambiguation> Options::disambiguation() const {
  return choice("disambiguation", {"compatible", "earlier", "later", "reject"}, Disambiguation::kCompatible);
}

Result<OffsetOption> Options::offset(OffsetOption fallback) const {
  return choice("offset", {"prefer", "use", "ignore", "reject"}, fallback);
}

Result<Show> Options::show_calendar() const {
  return choice("calendarName", {"auto", "never", "critical", "always"}, Show::kAuto);
}

Result<Show> Options::show_offset() const { return choice("offset", {"auto", "never"}, Show::kAuto); }

Result<Show> Options::show_time_zone() const {
  return choice("timeZoneName", {"auto", "never", "critical"}, Show::kAuto);
}

Result<TimeDirection> Options::direction() const {
  const int index = TRY(choice("direction", {"next", "previous"}, -1));
  if (index < 0) return throw_range_error(*realm_, "direction is required");
  return index == 0 ? TimeDirection::kNext : TimeDirection::kPrevious;
}

Result<int> Options::fractional_second_digits() const {
  Value value = TRY(get("fractionalSecondDigits"));
  if (value.is_undefined()) return Precision::kAuto;
  if (value.is_number()) {
    if (value.as_number() >= 0 && value.as_number() < kMaxDigits + 1)
      return static_cast<int>(value.as_number());
  } else {
    value = TRY(to_string(*realm_, value));
    if (value.as_string()->view() == "auto") return Precision::kAuto;
  }
  return throw_range_error(*realm_,
                           "fractionalSecondDigits must be 'auto' or from 0 to 9, not " + describe(value));
}

Result<Unit> Options::unit(const char* name) const {
  const Value value = TRY(get(name));
  if (value.is_undefined()) return Unit::kUnset;
  String* text = TRY(to_string(*realm_, value));
  const StringView view = text->view();
  if (view == "auto") return Unit::kAuto;
  for (const Unit unit : kUnits) {
    if (view == kSingularNames[unit] || view == kPluralNames[unit]) return unit;
  }
  return throw_range_error(*realm_, absl::StrCat(name, " must be a unit of time, not ", describe(text)));
}

Result<Rounding> Options::rounding(RoundingMode fallback) const {
  const Value value = TRY(get("roundingIncrement"));
  const double increment = value.is_undefined() ? 1 : std::trunc(TRY(to_number(*realm_, value)));
  if (!(increment >= 1 && increment <= kMaxIncrement)) {
    return throw_range_error(
        *realm_, "roundingIncrement must be from 1 to 10^9, not " + describe(Value::number(increment)));
  }
  Rounding rounding = TRY(mode_and_unit(fallback));
  rounding.increment = static_cast<int64_t>(increment);
  return rounding;
}

Result<Rounding> Options::mode_and_unit(RoundingMode fallback) const {
  const RoundingMode mode = TRY(choice(
      "roundingMode",
      {"ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"},
      fallback));
  return Rounding{TRY(unit("smallestUnit")), 1, mode};
}

Result<Precision> Options::precision(Unit largest) const {
  const int digits = TRY(fractional_second_digits());
  return to_precision(*realm_, digits, TRY(mode_and_unit()), largest);
}

Result<Overflow> get_overflow(Realm& realm, Value options) {
  return TRY(Options::from(realm, options)).overflow();
}

Result<void> check_unit(Realm& realm, const char* name, Unit unit, UnitRange range) {
  if (unit >= range.largest && unit <= range.smallest) return {};
  if (unit == Unit::kUnset) return throw_range_error(realm, absl::StrCat(name, " is required"));
  return throw_range_error(realm, absl::StrCat(name, " must be from ", kSingularNames[range.largest], " to ",
                                               kSingularNames[range.smallest], ", not ",
                                               unit == Unit::kAuto ? "auto" : kSingularNames[unit]));
}

Result<void> check_settings(Realm& realm, const DifferenceSettings& settings) {
  const Rounding& rounding = settings.rounding;
  if (rounding.unit < settings.largest_unit)
    return throw_range_error(realm, "smallestUnit must not be larger than largestUnit");
  if (is_date_unit(rounding.unit)) return {};
  return check_increment(realm, rounding.increment, kUnitsInNextLarger[rounding.unit], false);
}

Result<Precision> to_precision(Realm& realm, int digits, Rounding rounding, Unit largest) {
  if (rounding.unit != Unit::kUnset) {
    TRY(check_unit(realm, "smallestUnit", rounding.unit, {largest, Unit::kNanosecond}));
    const int below_seconds = static_cast<int>(rounding.unit) - static_cast<int>(Unit::kSecond);
    return Precision{below_seconds < 0 ? Precision::kMinute : 3 * below_seconds, rounding};
  }
  const int shown = digits == Precision::kAuto ? kMaxDigits : digits;
  rounding.unit = kUnits[static_cast<int>(Unit::kSecond) + (shown + 2) / 3];
  for (int place = shown; place % 3 != 0; ++place) rounding.increment *= 10;
  return Precision{digits, rounding};
}

Result<Rounding> get_clock_rounding(Realm& realm, Value round_to, Unit largest) {
  const Rounding rounding = TRY(get_required_rounding(realm, round_to, largest));
  const bool is_day = rounding.unit == Unit::kDay;
  TRY(check_increment(realm, rounding.increment, is_day ? 1 : kUnitsInNextLarger[rounding.unit], is_day));
  return rounding;
}

Result<Rounding> get_instant_rounding(Realm& realm, Value round_to) {
  const Rounding rounding = TRY(get_required_rounding(realm, round_to, Unit::kHour));
  TRY(check_increment(realm, rounding.increment, kNsPerDay / kUnitLengths[rounding.unit], true));
  return rounding;
}

Result<DifferenceSettings> get_difference_settings(Realm& realm, Value value, Operation operation,
                                                   UnitRange range, Unit default_largest) {
  const Options options = TRY(Options::from(realm, value));
  Unit largest = TRY(options.unit("largestUnit"));
  Rounding rounding = TRY(options.rounding(RoundingMode::kTrunc));
  if (rounding.unit == Unit::kUnset) rounding.unit = range.smallest;
  TRY(check_unit(realm, "smallestUnit", rounding.unit, range));
  if (largest >= Unit::kAuto) largest = larger_of(default_largest, rounding.unit);
  TRY(check_unit(realm, "largestUnit", largest, range));
  if (operation == Operation::kSince) rounding.mode = negated(rounding.mode);
  const DifferenceSettings settings = {largest, rounding};
  TRY(check_settings(realm, settings));
  return settings;
}

}  // namespace tercel::temporal
