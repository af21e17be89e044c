// ECMA-402, Intl.RelativeTimeFormat.

#include <unicode/decimfmt.h>
#include <unicode/reldatefmt.h>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/number_writer.h"

namespace tercel::intl {
namespace {

struct Unit {
  std::string_view name;
  URelativeDateTimeUnit icu;
};

constexpr Unit kUnits[] = {
    {"second", UDAT_REL_UNIT_SECOND},   {"minute", UDAT_REL_UNIT_MINUTE}, {"hour", UDAT_REL_UNIT_HOUR},
    {"day", UDAT_REL_UNIT_DAY},         {"week", UDAT_REL_UNIT_WEEK},     {"month", UDAT_REL_UNIT_MONTH},
    {"quarter", UDAT_REL_UNIT_QUARTER}, {"year", UDAT_REL_UNIT_YEAR},
};

struct RelativeTimeFormat : Service {
  static constexpr CellKind kKind = CellKind::kIntlRelativeTimeFormat;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlRelativeTimeFormatPrototype;
  static constexpr size_t kBytes = 12 << 10;

  static Result<std::shared_ptr<RelativeTimeFormat>> create(Realm& realm, Value locales, Value options);
  void create_formatter(const icu::Locale& icu_locale, UErrorCode& status);

  Choice style;
  Choice numeric;
  std::string numbering_system;
  std::unique_ptr<icu::RelativeDateTimeFormatter> formatter;
};

Result<std::shared_ptr<RelativeTimeFormat>> RelativeTimeFormat::create(Realm& realm, Value locales,
                                                                       Value options) {
  Request request(realm, "Intl.RelativeTimeFormat");
  TRY(request.open(locales, options, OptionsArgument::kCoerced));
  TRY(request.read_locale_matcher());
  const std::string numbering_system = TRY(request.read_numbering_system());
  const Choice style = TRY(request.choice("style", {"long", "short", "narrow"}, "long"));
  const Choice numeric = TRY(request.choice("numeric", {"always", "auto"}, "always"));
  return request.finish<RelativeTimeFormat>(
      [&](RelativeTimeFormat& format, ResolvedLocale& resolved, UErrorCode& status) {
        format.style = style;
        format.numeric = numeric;
        format.numbering_system = resolved.resolve_numbering_system(numbering_system, status);
        format.create_formatter(resolved.icu(), status);
      });
}

void RelativeTimeFormat::create_formatter(const icu::Locale& icu_locale, UErrorCode& status) {
  std::unique_ptr<icu::NumberFormat> numbers(icu::NumberFormat::createInstance(icu_locale, status));
  if (U_FAILURE(status)) return;
  // As Intl.NumberFormat does by default.
  numbers->setRoundingMode(icu::NumberFormat::kRoundHalfUp);
  if (auto* decimal = dynamic_cast<icu::DecimalFormat*>(numbers.get()))
    decimal->setMinimumGroupingDigits(UNUM_MINIMUM_GROUPING_DIGITS_AUTO);
  const auto width = style == "long"    ? UDAT_STYLE_LONG
                     : style == "short" ? UDAT_STYLE_SHORT
                                        : UDAT_STYLE_NARROW;
  formatter = std::make_unique<icu::RelativeDateTimeFormatter>(icu_locale, numbers.release(), width,
                                                               UDISPCTX_CAPITALIZATION_NONE, status);
}

// ECMA-402, SingularRelativeTimeUnit
Result<Unit> find_unit(Realm& realm, std::string_view name) {
  for (const Unit& unit : kUnits) {
    if (name.substr(0, name.size() - name.ends_with('s')) == unit.name) return unit;
  }
  return throw_range_error(realm, "Invalid unit of relative time: " + std::string(name));
}

// ECMA-402, PartitionRelativeTimePattern
Result<Parts> partition_relative_time(Realm& realm, CallArgs args) {
  const RelativeTimeFormat& format = *TRY(receiver_state<RelativeTimeFormat>(realm, args));
  const double value = TRY(to_number(realm, args[0]));
  const std::string name = TRY(to_name(realm, args[1]));
  if (!std::isfinite(value)) return throw_range_error(realm, "A relative time must be finite");
  const Unit unit = TRY(find_unit(realm, name));
  // ICU would call 0.999 days "tomorrow".
  const bool may_be_word = format.numeric == "auto" && std::trunc(value) == value;
  Parts parts = TRY(with_icu(realm, [&](UErrorCode& status) {
    const icu::FormattedRelativeDateTime formatted =
        may_be_word ? format.formatter->formatToValue(value, unit.icu, status)
                    : format.formatter->formatNumericToValue(value, unit.icu, status);
    return partition(view_of(formatted.toTempString(status)),
                     spans_of(formatted, UFIELD_CATEGORY_NUMBER, status),
                     [](int32_t field, bool) { return number_part_type(field, {}); });
  }));
  for (Part& part : parts) {
    if (part.type != kLiteral) part.detail = unit.name;
  }
  return parts;
}

Result<Value> format(Realm& realm, CallArgs args) {
  return join_parts(TRY(partition_relative_time(realm, args)));
}

Result<Value> format_to_parts(Realm& realm, CallArgs args) {
  return create_parts_array(realm, TRY(partition_relative_time(realm, args)), "unit");
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const RelativeTimeFormat& format = *TRY(receiver_state<RelativeTimeFormat>(realm, args));
  return format.describe(realm)
      .add("style", format.style)
      .add("numeric", format.numeric)
      .add("numberingSystem", format.numbering_system)
      .object();
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"format", 2, format},
    {"formatToParts", 2, format_to_parts},
};

}  // namespace

constexpr ClassDefinition kRelativeTimeFormatClass = {
    Intrinsic::kIntlRelativeTimeFormat,
    RelativeTimeFormat::kPrototype,
    {"RelativeTimeFormat", 0, construct_instance<RelativeTimeFormat>},
    kMethods};

}  // namespace tercel::intl
