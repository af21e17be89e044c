// ECMA-402, Intl.DurationFormat.

#include "engine/builtins/intl/duration_format.h"

#include <absl/numeric/int128.h>
#include <absl/strings/str_format.h>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/list_format.h"
#include "engine/builtins/intl/number_writer.h"
#include "engine/builtins/temporal/durations.h"

namespace tercel::intl {
namespace {

using temporal::Duration;
using temporal::Int128;
using temporal::kPluralNames;
using temporal::kSingularNames;
using temporal::kUnitLengths;
using temporal::kUnits;
using temporal::PerUnit;
using temporal::Unit;

constexpr int kMaxFractionalDigits = 9;
// The style of a unit that shows as part of the fraction of a larger one.
constexpr Choice kFractional = "fractional";

Unit next_smaller(Unit unit) { return static_cast<Unit>(static_cast<int>(unit) + 1); }

struct UnitOptions {
  // Whether it is a field of a clock: 1:02:03.
  bool is_numeric() const { return style == "numeric" || style == "2-digit"; }

  Choice style;
  Choice display;
};

// ECMA-402, GetDurationUnitOptions
Result<UnitOptions> read_unit_options(Options& options, Unit unit, Choice base_style, UnitOptions previous) {
  static constexpr Choice kStyles[] = {"long", "short", "narrow", "numeric", "2-digit"};
  const std::string name = kPluralNames[unit];
  const bool is_date = temporal::is_date_unit(unit);
  const bool is_subsecond = unit > Unit::kSecond;
  const bool follows_clock = previous.is_numeric() || previous.style == kFractional;
  UnitOptions result;
  result.style = TRY(options.choice(name, std::span(kStyles, is_date ? 3 : is_subsecond ? 4 : 5)));
  Choice default_display = "always";
  if (result.style.empty()) {
    const bool is_digital = base_style == "digital";
    result.style = is_digital && is_date ? "short" : is_digital || follows_clock ? "numeric" : base_style;
    if (!result.is_numeric()) default_display = "auto";
  }
  if (result.style == "numeric" && is_subsecond) {
    result.style = kFractional;
    default_display = "auto";
  }
  result.display = TRY(options.choice(name + "Display", {"auto", "always"}, default_display));

  // ECMA-402, ValidateDurationUnitStyle
  if (result.style == kFractional && result.display == "always")
    return throw_range_error(options.realm, name + "Display cannot be always when " + name + " are numeric");
  if (follows_clock && !result.is_numeric() && result.style != kFractional)
    return throw_range_error(options.realm,
                             "The style of " + name + " must be numeric, since that of a larger unit is");
  if (previous.is_numeric() && !is_subsecond) result.style = "2-digit";
  return result;
}

struct DurationFormat : Service {
  static constexpr CellKind kKind = CellKind::kIntlDurationFormat;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlDurationFormatPrototype;
  static constexpr size_t kBytes = 96 << 10;

  static Result<std::shared_ptr<DurationFormat>> create(Realm& realm, Value locales, Value options);
  void read_clock_pattern(const icu::Locale& icu_locale);
  NumberOptions number_options(Unit unit) const;

  bool has_fraction(Unit unit) const {
    return unit != Unit::kNanosecond && units[next_smaller(unit)].style == kFractional;
  }
  // In billionths if it has a fraction.
  Int128 amount(const Duration& duration, Unit unit) const;
  bool is_shown(const Duration& duration, Unit unit) const;
  Parts format_unit(const Duration& duration, Unit unit, bool is_first, UErrorCode& status) const;
  // ECMA-402, PartitionDurationFormatPattern
  Parts partition(const Duration& duration, UErrorCode& status) const;

  std::string numbering_system;
  Choice style;
  PerUnit<UnitOptions> units;
  std::optional<int> fractional_digits;
  PerUnit<std::u16string> separators;  // Before the minutes and the seconds of a clock.
  PerUnit<std::unique_ptr<NumberWriter>> writers;
  std::unique_ptr<icu::ListFormatter> list;
};

Result<std::shared_ptr<DurationFormat>> DurationFormat::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.DurationFormat");
  TRY(request.open(locales, options, OptionsArgument::kObject));
  TRY(request.read_locale_matcher());
  const std::string numbering_system = TRY(request.read_numbering_system());
  const Choice style = TRY(request.choice("style", {"long", "short", "narrow", "digital"}, "short"));
  PerUnit<UnitOptions> units;
  UnitOptions previous;
  for (const Unit unit : kUnits)
    previous = units[unit] = TRY(read_unit_options(request, unit, style, previous));
  const std::optional<int> fractional_digits =
      TRY(request.number("fractionalDigits", 0, kMaxFractionalDigits));
  return request.finish<DurationFormat>([&](DurationFormat& format, ResolvedLocale& resolved,
                                            UErrorCode& status) {
    format.numbering_system = resolved.resolve_numbering_system(numbering_system, status);
    format.style = style;
    format.units = units;
    format.fractional_digits = fractional_digits;
    format.read_clock_pattern(resolved.icu());
    for (const Unit unit : kUnits)
      format.writers[unit] =
          std::make_unique<NumberWriter>(resolved.icu(), format.number_options(unit), status);
    format.list = create_list_formatter(resolved.icu(), "unit", style == "digital" ? "short" : style, status);
  });
}

// The pattern is "h:mm:ss" or the like.
void DurationFormat::read_clock_pattern(const icu::Locale& icu_locale) {
  const auto patterns = read_resource(U_ICUDATA_NAME "-unit", icu_locale.getBaseName(), "durationUnits/hms");
  const std::u16string_view pattern = patterns.empty() ? u"h:mm:ss" : view_of(patterns[0]);
  const auto between = [&](char16_t before, char16_t after) {
    const size_t start = pattern.rfind(before) + 1;
    return pattern.substr(start, pattern.find(after) - start);
  };
  separators[Unit::kMinute] = between('h', 'm');
  separators[Unit::kSecond] = between('m', 's');
  if (pattern.starts_with(u"hh") && units[Unit::kHour].is_numeric()) units[Unit::kHour].style = "2-digit";
}

NumberOptions DurationFormat::number_options(Unit unit) const {
  NumberOptions options;
  if (units[unit].is_numeric()) {
    options.use_grouping = "";
    if (units[unit].style == "2-digit") options.minimum_integer_digits = 2;
  } else {
    options.style = "unit";
    options.unit = kSingularNames[unit];
    options.unit_display = units[unit].style;
  }
  if (has_fraction(unit)) {
    options.fraction_digits = {fractional_digits.value_or(0),
                               fractional_digits.value_or(kMaxFractionalDigits)};
    options.rounding_mode = "trunc";
  }
  return options;
}

Int128 DurationFormat::amount(const Duration& duration, Unit unit) const {
  if (!has_fraction(unit)) return static_cast<Int128>(duration[unit]);
  Int128 nanoseconds = 0;
  for (Unit part = unit; part <= Unit::kNanosecond; part = next_smaller(part))
    nanoseconds += static_cast<Int128>(duration[part]) * kUnitLengths[part];
  return nanoseconds * (temporal::kNsPerSecond / kUnitLengths[unit]);
}

bool DurationFormat::is_shown(const Duration& duration, Unit unit) const {
  if (units[unit].style == kFractional) return false;
  if (units[unit].display == "always" || amount(duration, unit) != 0) return true;
  // A clock has no gap.
  return unit == Unit::kMinute && units[Unit::kHour].is_numeric() && is_shown(duration, Unit::kHour) &&
         is_shown(duration, Unit::kSecond);
}

// Only the first has the sign, even if it is zero.
Parts DurationFormat::format_unit(const Duration& duration, Unit unit, bool is_first,
                                  UErrorCode& status) const {
  const bool is_negative = is_first && temporal::duration_sign(duration) < 0;
  const absl::int128 magnitude = temporal::magnitude(amount(duration, unit));
  MathematicalValue value{is_negative ? -0.0 : 0.0};
  if (magnitude != 0)
    value.decimal =
        absl::StrFormat("%s%d%s", is_negative ? "-" : "", magnitude, has_fraction(unit) ? "e-9" : "");
  Parts parts = writers[unit]->to_parts(value, status);
  for (Part& part : parts) part.detail = kSingularNames[unit];
  return parts;
}

Parts DurationFormat::partition(const Duration& duration, UErrorCode& status) const {
  std::vector<Parts> items;
  bool is_in_clock = false;
  for (const Unit unit : kUnits) {
    if (!is_shown(duration, unit)) continue;
    const Parts parts = format_unit(duration, unit, items.empty(), status);
    if (is_in_clock) {
      items.back().push_back({kLiteral, separators[unit]});
    } else {
      items.emplace_back();
    }
    items.back().insert(items.back().end(), parts.begin(), parts.end());
    is_in_clock = units[unit].is_numeric();
  }

  // ECMA-402, ListFormatParts
  std::vector<icu::UnicodeString> texts(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    for (const Part& part : items[i]) texts[i].append(part.value.c_str(), part.value.size());
  }
  Parts result;
  auto item = items.begin();
  for (Part& part : partition_list(*list, texts, status)) {
    if (part.type == kLiteral) {
      result.push_back(std::move(part));
    } else {
      result.insert(result.end(), item->begin(), item->end());
      ++item;
    }
  }
  return result;
}

Result<Parts> partition_duration(Realm& realm, const DurationFormat& format, const Duration& duration) {
  return with_icu(realm, [&](UErrorCode& status) { return format.partition(duration, status); });
}

Result<Parts> partition_argument(Realm& realm, CallArgs args) {
  const DurationFormat& format = *TRY(receiver_state<DurationFormat>(realm, args));
  return partition_duration(realm, format, TRY(temporal::to_temporal_duration(realm, args[0])));
}

Result<Value> format(Realm& realm, CallArgs args) { return join_parts(TRY(partition_argument(realm, args))); }

Result<Value> format_to_parts(Realm& realm, CallArgs args) {
  return create_parts_array(realm, TRY(partition_argument(realm, args)), "unit");
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const DurationFormat& format = *TRY(receiver_state<DurationFormat>(realm, args));
  Description description = format.describe(realm);
  description.add("numberingSystem", format.numbering_system).add("style", format.style);
  for (const Unit unit : kUnits) {
    const auto [style, display] = format.units[unit];
    const std::string name = kPluralNames[unit];
    description.add(name, style == kFractional ? "numeric" : style).add(name + "Display", display);
  }
  return description.add("fractionalDigits", format.fractional_digits).object();
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"format", 1, format},
    {"formatToParts", 1, format_to_parts},
};

}  // namespace

constexpr ClassDefinition kDurationFormatClass = {Intrinsic::kIntlDurationFormat,
                                                  DurationFormat::kPrototype,
                                                  {"DurationFormat", 0, construct_instance<DurationFormat>},
                                                  kMethods};

Result<Value> format_duration_for_locale(Realm& realm, const Duration& duration, Value locales,
                                         Value options) {
  const std::shared_ptr<DurationFormat> format = TRY(DurationFormat::create(realm, locales, options));
  return join_parts(TRY(partition_duration(realm, *format, duration)));
}

}  // namespace tercel::intl
