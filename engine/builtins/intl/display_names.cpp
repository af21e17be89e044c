// ECMA-402, Intl.DisplayNames.

#include <absl/strings/ascii.h>
#include <unicode/dtptngen.h>
#include <unicode/locdspnm.h>
#include <unicode/ucurr.h>

#include <algorithm>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/number_options.h"

namespace tercel::intl {
namespace {

struct DateTimeField {
  std::string_view code;
  UDateTimePatternField icu;
};

constexpr DateTimeField kFields[] = {
    {"era", UDATPG_ERA_FIELD},
    {"year", UDATPG_YEAR_FIELD},
    {"quarter", UDATPG_QUARTER_FIELD},
    {"month", UDATPG_MONTH_FIELD},
    {"weekOfYear", UDATPG_WEEK_OF_YEAR_FIELD},
    {"weekday", UDATPG_WEEKDAY_FIELD},
    {"day", UDATPG_DAY_FIELD},
    {"dayPeriod", UDATPG_DAYPERIOD_FIELD},
    {"hour", UDATPG_HOUR_FIELD},
    {"minute", UDATPG_MINUTE_FIELD},
    {"second", UDATPG_SECOND_FIELD},
    {"timeZoneName", UDATPG_ZONE_FIELD},
};

const DateTimeField* find_field(std::string_view code) {
  const DateTimeField* field = std::ranges::find(kFields, code, &DateTimeField::code);
  return field == std::end(kFields) ? nullptr : field;
}

struct DisplayNames : Service {
  static constexpr CellKind kKind = CellKind::kIntlDisplayNames;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlDisplayNamesPrototype;
  static constexpr size_t kBytes = 4096;

  static Result<std::shared_ptr<DisplayNames>> create(Realm& realm, Value locales, Value options);
  void load_names(const icu::Locale& icu_locale, UErrorCode& status);
  // ECMA-402, CanonicalCodeForDisplayNames. Empty if the code is not valid.
  std::string canonical_code(const std::string& code, UErrorCode& status) const;
  // Empty if there is none.
  icu::UnicodeString name_of(const std::string& code, UErrorCode& status) const;
  icu::UnicodeString name_of_currency(const std::string& code, UErrorCode& status) const;

  Choice style;
  Choice type;
  Choice fallback;
  Choice language_display;
  std::unique_ptr<icu::LocaleDisplayNames> names;
  std::vector<icu::UnicodeString> field_names;  // In the order of kFields.
};

Result<std::shared_ptr<DisplayNames>> DisplayNames::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.DisplayNames");
  TRY(request.open(locales, options, OptionsArgument::kObject));
  TRY(request.read_locale_matcher());
  const Choice style = TRY(request.choice("style", {"narrow", "short", "long"}, "long"));
  const Choice type =
      TRY(request.choice("type", {"language", "region", "script", "currency", "calendar", "dateTimeField"}));
  if (type.empty()) return throw_type_error(realm, "Intl.DisplayNames needs the option type");
  const Choice fallback = TRY(request.choice("fallback", {"code", "none"}, "code"));
  const Choice language_display = TRY(request.choice("languageDisplay", {"dialect", "standard"}, "dialect"));
  return request.finish<DisplayNames>([&](DisplayNames& state, ResolvedLocale& resolved, UErrorCode& status) {
    state.style = style;
    state.type = type;
    state.fallback = fallback;
    if (type == "language") state.language_display = language_display;
    state.load_names(resolved.icu(), status);
  });
}

void DisplayNames::load_names(const icu::Locale& icu_locale, UErrorCode& status) {
  if (type == "dateTimeField") {
    const std::unique_ptr<icu::DateTimePatternGenerator> generator(
        icu::DateTimePatternGenerator::createInstance(icu_locale, status));
    if (U_FAILURE(status)) return;
    const auto width = style == "long" ? UDATPG_WIDE : style == "short" ? UDATPG_ABBREVIATED : UDATPG_NARROW;
    for (const DateTimeField& field : kFields)
      field_names.push_back(generator->getFieldDisplayName(field.icu, width));
    return;
  }
  UDisplayContext contexts[] = {
      language_display == "dialect" ? UDISPCTX_DIALECT_NAMES : UDISPCTX_STANDARD_NAMES,
      style == "long" ? UDISPCTX_LENGTH_FULL : UDISPCTX_LENGTH_SHORT,
      // With this, a known language in an unknown region still has a name.
      type == "language" && fallback == "code" ? UDISPCTX_SUBSTITUTE : UDISPCTX_NO_SUBSTITUTE,
  };
  names.reset(icu::LocaleDisplayNames::createInstance(icu_locale, contexts, std::size(contexts)));
  if (!names) status = U_MEMORY_ALLOCATION_ERROR;
}

std::string DisplayNames::canonical_code(const std::string& code, UErrorCode& status) const {
  if (type == "language") {
    std::optional<LanguageTag> tag = LanguageTag::parse(code);
    if (!tag || tag->id.to_string().size() != code.size()) return "";
    tag->canonicalize(status);
    return tag->to_string();
  }
  if (type == "region") return is_region_subtag(code) ? absl::AsciiStrToUpper(code) : "";
  if (type == "currency") return is_currency_code(code) ? absl::AsciiStrToUpper(code) : "";
  if (type == "calendar") return is_unicode_type(code) ? absl::AsciiStrToLower(code) : "";
  if (type == "dateTimeField") return find_field(code) ? code : "";
  return is_script_subtag(code) ? absl::ascii_toupper(code[0]) + absl::AsciiStrToLower(code.substr(1)) : "";
}

icu::UnicodeString DisplayNames::name_of(const std::string& code, UErrorCode& status) const {
  if (type == "dateTimeField") return field_names[find_field(code) - kFields];
  if (type == "currency") return name_of_currency(code, status);
  icu::UnicodeString name;
  if (type == "region") return names->regionDisplayName(code.c_str(), name);
  if (type == "script") return names->scriptDisplayName(code.c_str(), name);
  if (type == "calendar") {
    const char* calendar = uloc_toLegacyType("ca", code.c_str());
    return calendar ? names->keyValueDisplayName("calendar", calendar, name) : name;
  }
  const LanguageId id = LanguageTag::parse(code).value_or(LanguageTag()).id;
  // ICU writes an unknown language as its code, and calls "und" the root.
  if (names->languageDisplayName(id.language.c_str(), name) == icu::UnicodeString::fromUTF8(id.language))
    return {};
  return code == "und" ? name : names->localeDisplayName(id.to_icu(), name);
}

icu::UnicodeString DisplayNames::name_of_currency(const std::string& code, UErrorCode& status) const {
  const std::u16string units(code.begin(), code.end());
  int32_t length = 0;
  const char16_t* name =
      ucurr_getName(units.c_str(), names->getLocale().getName(), UCURR_LONG_NAME, nullptr, &length, &status);
  // For want of a name, ICU gives back its argument.
  return U_FAILURE(status) || name == units.c_str() ? icu::UnicodeString() : icu::UnicodeString(name, length);
}

Result<Value> of(Realm& realm, CallArgs args) {
  const DisplayNames& state = *TRY(receiver_state<DisplayNames>(realm, args));
  const std::string text = TRY(to_name(realm, args[0]));
  const std::string code =
      TRY(with_icu(realm, [&](UErrorCode& status) { return state.canonical_code(text, status); }));
  if (code.empty()) return throw_range_error(realm, "Invalid " + std::string(state.type) + " code: " + text);
  const icu::UnicodeString name =
      TRY(with_icu(realm, [&](UErrorCode& status) { return state.name_of(code, status); }));
  if (!name.isEmpty()) return string_from(name);
  return state.fallback == "code" ? String::from_utf8(code) : Value::undefined();
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const DisplayNames& state = *TRY(receiver_state<DisplayNames>(realm, args));
  return state.describe(realm)
      .add("style", state.style)
      .add("type", state.type)
      .add("fallback", state.fallback)
      .add("languageDisplay", state.language_display)
      .object();
}

constexpr Method kMethods[] = {{"resolvedOptions", 0, resolved_options}, {"of", 1, of}};

}  // namespace

constexpr ClassDefinition kDisplayNamesClass = {Intrinsic::kIntlDisplayNames,
                                                DisplayNames::kPrototype,
                                                {"DisplayNames", 2, construct_instance<DisplayNames>},
                                                kMethods};

}  // namespace tercel::intl
