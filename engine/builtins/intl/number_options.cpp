// Reads and checks the options for formatting numbers, and writes them as a skeleton.

#include "engine/builtins/intl/number_options.h"

#include <absl/strings/ascii.h>
#include <unicode/ucurr.h>

#include <algorithm>

namespace tercel::intl {
namespace {

constexpr int kMaxIntegerDigits = 21;
constexpr int kMaxSignificantDigits = 21;
constexpr int kMaxFractionDigits = 100;
constexpr int kIncrements[] = {1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000};

// clang-format off
constexpr std::string_view kUnits[] = {
    "acre", "bit", "byte", "celsius", "centimeter", "day", "degree", "fahrenheit", "fluid-ounce", "foot",
    "gallon", "gigabit", "gigabyte", "gram", "hectare", "hour", "inch", "kilobit", "kilobyte", "kilogram",
    "kilometer", "liter", "megabit", "megabyte", "meter", "microsecond", "mile", "mile-scandinavian",
    "milliliter", "millimeter", "millisecond", "minute", "month", "nanosecond", "ounce", "percent",
    "petabyte", "pound", "second", "stone", "terabit", "terabyte", "week", "yard", "year"};

constexpr Choice kRoundingModes[] = {
    "ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"};
constexpr const char* kIcuRoundingModes[] = {
    "ceiling", "floor", "up", "down", "half-ceiling", "half-floor", "half-up", "half-down", "half-even"};
// clang-format on

// ECMA-402, IsWellFormedUnitIdentifier
bool is_unit_identifier(std::string_view text) {
  constexpr std::string_view kPer = "-per-";
  const auto is_single = [](std::string_view unit) { return std::ranges::binary_search(kUnits, unit); };
  const size_t per = text.find(kPer);
  if (per == std::string_view::npos) return is_single(text);
  return is_single(text.substr(0, per)) && is_single(text.substr(per + kPer.size()));
}

// ECMA-402, CurrencyDigits
Result<int> currency_digits(Realm& realm, const std::string& code) {
  return with_icu(realm, [&](UErrorCode& status) {
    return ucurr_getDefaultFractionDigits(std::u16string(code.begin(), code.end()).c_str(), &status);
  });
}

Result<DigitRange> to_significant_digits(Options& options, Value least, Value most) {
  const int minimum =
      TRY(options.to_number("minimumSignificantDigits", least, 1, kMaxSignificantDigits)).value_or(1);
  return DigitRange{minimum,
                    TRY(options.to_number("maximumSignificantDigits", most, minimum, kMaxSignificantDigits))
                        .value_or(kMaxSignificantDigits)};
}

Result<DigitRange> to_fraction_digits(Options& options, Value least, Value most, DigitRange defaults) {
  const std::optional<int> minimum =
      TRY(options.to_number("minimumFractionDigits", least, 0, kMaxFractionDigits));
  const std::optional<int> maximum =
      TRY(options.to_number("maximumFractionDigits", most, 0, kMaxFractionDigits));
  if (!minimum) return maximum ? DigitRange{std::min(defaults.minimum, *maximum), *maximum} : defaults;
  if (!maximum) return DigitRange{*minimum, std::max(defaults.maximum, *minimum)};
  if (*minimum <= *maximum) return DigitRange{*minimum, *maximum};
  return throw_range_error(options.realm, "maximumFractionDigits is less than minimumFractionDigits");
}

std::string digit_pattern(DigitRange range, char required) {
  return std::string(range.minimum, required) + std::string(range.maximum - range.minimum, '#');
}

std::string precision_stem(const NumberOptions& options) {
  std::string significant = options.significant_digits ? digit_pattern(*options.significant_digits, '@') : "";
  if (!options.fraction_digits) return significant;
  if (options.rounding_increment != 1) {
    const size_t places = options.fraction_digits->maximum;
    std::string increment = std::to_string(options.rounding_increment);
    if (increment.size() <= places) increment.insert(0, places + 1 - increment.size(), '0');
    if (places > 0) increment.insert(increment.size() - places, ".");
    return "precision-increment/" + increment;
  }
  std::string fraction = '.' + digit_pattern(*options.fraction_digits, '0');
  if (significant.empty()) return fraction;
  return fraction + '/' + significant + (options.rounding_priority == "morePrecision" ? 'r' : 's');
}

std::string unit_stems(const NumberOptions& options) {
  if (options.style == "decimal") return "";
  if (options.style == "percent") return " percent scale/100";
  const bool is_currency = options.style == "currency";
  const Choice display = is_currency ? options.currency_display : options.unit_display;
  const char* width = display == "code"                                  ? "iso-code"
                      : display == "name" || display == "long"           ? "full-name"
                      : display == "narrowSymbol" || display == "narrow" ? "narrow"
                                                                         : "short";
  return (is_currency ? " currency/" + options.currency : " unit/" + options.unit) + " unit-width-" + width;
}

std::string sign_stem(const NumberOptions& options) {
  const std::string display(options.sign_display == "exceptZero" ? "except-zero" : options.sign_display);
  if (options.currency_sign != "accounting" || display == "never") return "sign-" + display;
  return display == "auto" ? "sign-accounting" : "sign-accounting-" + display;
}

}  // namespace

bool is_currency_code(std::string_view text) {
  return text.size() == 3 && std::ranges::all_of(text, absl::ascii_isalpha);
}

NameList sanctioned_units() { return {std::begin(kUnits), std::end(kUnits)}; }

Result<void> NumberOptions::read_unit(Options& options) {
  style = TRY(options.choice("style", {"decimal", "percent", "currency", "unit"}, "decimal"));
  currency = absl::AsciiStrToUpper(TRY(options.text("currency", is_currency_code)));
  if (style == "currency" && currency.empty())
    return throw_type_error(options.realm, "Currency code is required with currency style.");
  currency_display =
      TRY(options.choice("currencyDisplay", {"code", "symbol", "narrowSymbol", "name"}, "symbol"));
  currency_sign = TRY(options.choice("currencySign", {"standard", "accounting"}, "standard"));
  unit = TRY(options.text("unit", is_unit_identifier));
  if (style == "unit" && unit.empty())
    return throw_type_error(options.realm, "Unit is required with unit style.");
  unit_display = TRY(options.choice("unitDisplay", {"short", "narrow", "long"}, "short"));
  if (style != "currency") currency = currency_display = currency_sign = "";
  if (style != "unit") unit = unit_display = "";
  return {};
}

Result<void> NumberOptions::read_notation(Options& options) {
  notation =
      TRY(options.choice("notation", {"standard", "scientific", "engineering", "compact"}, "standard"));
  return {};
}

Result<void> NumberOptions::read_compact_display(Options& options) {
  const Choice display = TRY(options.choice("compactDisplay", {"short", "long"}, "short"));
  if (notation == "compact") compact_display = display;
  return {};
}

Result<void> NumberOptions::read_digits(Options& options) {
  minimum_integer_digits = TRY(options.number("minimumIntegerDigits", 1, kMaxIntegerDigits)).value_or(1);
  const Value mnfd = TRY(options.get("minimumFractionDigits"));
  const Value mxfd = TRY(options.get("maximumFractionDigits"));
  const Value mnsd = TRY(options.get("minimumSignificantDigits"));
  const Value mxsd = TRY(options.get("maximumSignificantDigits"));
  rounding_increment = TRY(options.number("roundingIncrement", 1, std::ranges::max(kIncrements))).value_or(1);
  if (!std::ranges::binary_search(kIncrements, rounding_increment))
    return options.throw_out_of_range("roundingIncrement", std::to_string(rounding_increment));
  rounding_mode = TRY(options.choice("roundingMode", kRoundingModes, "halfExpand"));
  rounding_priority =
      TRY(options.choice("roundingPriority", {"auto", "morePrecision", "lessPrecision"}, "auto"));
  trailing_zero_display = TRY(options.choice("trailingZeroDisplay", {"auto", "stripIfInteger"}, "auto"));

  DigitRange defaults{0, style == "percent" ? 0 : 3};
  if (style == "currency" && notation == "standard")
    defaults.minimum = defaults.maximum = TRY(currency_digits(options.realm, currency));
  if (rounding_increment != 1) defaults.maximum = defaults.minimum;

  const bool has_significant = !mnsd.is_undefined() || !mxsd.is_undefined();
  const bool has_fraction = !mnfd.is_undefined() || !mxfd.is_undefined();
  const bool needs_both = rounding_priority != "auto";
  fraction_digits.reset();
  if (needs_both || has_significant) significant_digits = TRY(to_significant_digits(options, mnsd, mxsd));
  if (needs_both || (!has_significant && (has_fraction || notation != "compact")))
    fraction_digits = TRY(to_fraction_digits(options, mnfd, mxfd, defaults));
  if (!fraction_digits && !significant_digits) {
    fraction_digits = {0, 0};
    significant_digits = {1, 2};
    rounding_priority = "morePrecision";
  }

  if (rounding_increment == 1) return {};
  if (significant_digits || !fraction_digits)
    return throw_type_error(options.realm, "roundingIncrement cannot be used with significant digits");
  if (fraction_digits->minimum == fraction_digits->maximum) return {};
  return throw_range_error(options.realm,
                           "roundingIncrement needs equal minimumFractionDigits and maximumFractionDigits");
}

// ECMA-402, GetBooleanOrStringNumberFormatOption
Result<void> NumberOptions::read_grouping(Options& options) {
  static constexpr Choice kValues[] = {"min2", "auto", "always", "true", "false"};
  use_grouping = notation == "compact" ? "min2" : "auto";
  const Value value = TRY(options.get("useGrouping"));
  if (value.is_undefined()) return {};
  if (value.is_true() || !to_boolean(value)) {
    use_grouping = value.is_true() ? "always" : "";
    options.note("useGrouping", use_grouping);
  } else if (const Choice choice = TRY(options.to_choice("useGrouping", value, kValues));
             choice != "true" && choice != "false") {
    use_grouping = choice;
  }
  return {};
}

void NumberOptions::describe_digits(Description& description) const {
  description.add("minimumIntegerDigits", minimum_integer_digits);
  if (fraction_digits) {
    description.add("minimumFractionDigits", fraction_digits->minimum)
        .add("maximumFractionDigits", fraction_digits->maximum);
  }
  if (significant_digits) {
    description.add("minimumSignificantDigits", significant_digits->minimum)
        .add("maximumSignificantDigits", significant_digits->maximum);
  }
}

void NumberOptions::describe_rounding(Description& description) const {
  description.add("roundingIncrement", rounding_increment)
      .add("roundingMode", rounding_mode)
      .add("roundingPriority", rounding_priority)
      .add("trailingZeroDisplay", trailing_zero_display);
}

icu::UnicodeString NumberOptions::skeleton() const {
  std::string text = precision_stem(*this);
  if (trailing_zero_display == "stripIfInteger") text += "/w";
  text += unit_stems(*this) + ' ' + sign_stem(*this);
  text.append(" rounding-mode-")
      .append(kIcuRoundingModes[std::ranges::find(kRoundingModes, rounding_mode) - kRoundingModes]);
  text.append(" integer-width/*").append(minimum_integer_digits, '0');
  text.append(" group-").append(use_grouping.empty()       ? "off"
                                : use_grouping == "always" ? "on-aligned"
                                                           : use_grouping);
  if (notation == "compact") {
    text.append(" compact-").append(compact_display);
  } else if (notation != "standard") {
    text.append(" ").append(notation);
  }
  return icu::UnicodeString::fromUTF8(text);
}

}  // namespace tercel::intl
