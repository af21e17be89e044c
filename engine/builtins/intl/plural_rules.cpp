// ECMA-402, Intl.PluralRules.

#include <unicode/plurrule.h>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/number_writer.h"

namespace tercel::intl {
namespace {

struct PluralRules : Service {
  static constexpr CellKind kKind = CellKind::kIntlPluralRules;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlPluralRulesPrototype;
  static constexpr size_t kBytes = NumberWriter::kBytes + (8 << 10);

  static Result<std::shared_ptr<PluralRules>> create(Realm& realm, Value locales, Value options);

  // ECMA-402, ResolvePlural
  icu::UnicodeString select(const MathematicalValue& value, UErrorCode& status) const {
    return std::isfinite(value.number) ? rules->select(writer->format(value, status), status) : u"other";
  }

  Choice type;
  std::unique_ptr<NumberWriter> writer;
  std::unique_ptr<icu::PluralRules> rules;
};

Result<std::shared_ptr<PluralRules>> PluralRules::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.PluralRules");
  TRY(request.open(locales, options, OptionsArgument::kCoerced));
  TRY(request.read_locale_matcher());
  const Choice type = TRY(request.choice("type", {"cardinal", "ordinal"}, "cardinal"));
  NumberOptions read;
  TRY(read.read_notation(request));
  TRY(read.read_compact_display(request));
  TRY(read.read_digits(request));
  return request.finish<PluralRules>([&](PluralRules& state, ResolvedLocale& resolved, UErrorCode& status) {
    state.type = type;
    state.writer = std::make_unique<NumberWriter>(resolved.icu(), read, status);
    state.rules.reset(icu::PluralRules::forLocale(
        resolved.icu(), type == "ordinal" ? UPLURAL_TYPE_ORDINAL : UPLURAL_TYPE_CARDINAL, status));
  });
}

Result<Value> select(Realm& realm, CallArgs args) {
  const PluralRules& state = *TRY(receiver_state<PluralRules>(realm, args));
  const MathematicalValue value = TRY(to_mathematical_value(realm, args[0]));
  return String::intern(
      view_of(TRY(with_icu(realm, [&](UErrorCode& status) { return state.select(value, status); }))));
}

// ECMA-402, ResolvePluralRange
Result<Value> select_range(Realm& realm, CallArgs args) {
  PluralRules& state = *TRY(receiver_state<PluralRules>(realm, args));
  const NumberRange range = TRY(to_number_range(realm, args));
  TRY(state.writer->prepare_for_ranges(realm, state.charge));
  return string_from(TRY(with_icu(realm, [&](UErrorCode& status) {
    const icu::number::FormattedNumberRange formatted = state.writer->format(range, status);
    if (formatted.getIdentityResult(status) == UNUM_IDENTITY_RESULT_NOT_EQUAL)
      return state.rules->select(formatted, status);
    return state.select(range.start, status);
  })));
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const PluralRules& state = *TRY(receiver_state<PluralRules>(realm, args));
  const NumberOptions& options = state.writer->options();
  NameList categories;
  for (const char* category : {"zero", "one", "two", "few", "many", "other"}) {
    if (state.rules->isKeyword(category)) categories.emplace_back(category);
  }
  Description description = state.describe(realm);
  description.add("type", state.type)
      .add("notation", options.notation)
      .add("compactDisplay", options.compact_display);
  options.describe_digits(description);
  description.add("pluralCategories", create_array_of(realm, categories));
  options.describe_rounding(description);
  return description.object();
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"select", 1, select},
    {"selectRange", 2, select_range},
};

}  // namespace

constexpr ClassDefinition kPluralRulesClass = {Intrinsic::kIntlPluralRules,
                                               PluralRules::kPrototype,
                                               {"PluralRules", 0, construct_instance<PluralRules>},
                                               kMethods};

}  // namespace tercel::intl
