// ECMA-402, Intl.Locale.

#include "engine/builtins/intl/locale.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/locale_data.h"

namespace tercel::intl {
namespace {

// By their numbers, in which Sunday is both 0 and 7.
constexpr std::string_view kWeekdays[] = {"sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"};

bool is_weekday_number(std::string_view text) { return text.size() == 1 && text[0] >= '0' && text[0] <= '7'; }

Result<Value> create_locale(Realm& realm, Object* prototype, LanguageTag tag) {
  TRY(with_icu(realm, [&](UErrorCode& status) { tag.canonicalize(status); }));
  auto* locale = Object::create_as<LocaleObject>(prototype);
  locale->tag.set(locale, String::from_utf8(tag.to_string()));
  return locale;
}

// ECMA-402, UpdateLanguageId
Result<void> update_language_id(Options& options, LanguageId& id) {
  const auto update = [](std::string& subtag, const std::string& option) {
    if (!option.empty()) subtag = option;
  };
  update(id.language, TRY(options.text("language", is_language_subtag)));
  update(id.script, TRY(options.text("script", is_script_subtag)));
  update(id.region, TRY(options.text("region", is_region_subtag)));
  const std::string variants = TRY(options.text("variants", is_variant_list));
  if (!variants.empty()) id.variants = absl::StrSplit(variants, '-');
  return {};
}

Result<void> update_keywords(Options& options, LanguageTag& tag) {
  const auto update = [&](const char* key, std::string_view option) {
    if (!option.empty()) tag.keywords[key] = option;
  };
  update("ca", TRY(options.text("calendar", is_unicode_type)));
  update("co", TRY(options.text("collation", is_unicode_type)));
  const std::string day = TRY(options.text("firstDayOfWeek", [](std::string_view text) {
    return is_weekday_number(text) || is_unicode_type(text);
  }));
  update("fw", is_weekday_number(day) ? kWeekdays[day[0] - '0'] : day);
  update("hc", TRY(options.choice("hourCycle", kHourCycles)));
  update("kf", TRY(options.choice("caseFirst", {"upper", "lower", "false"})));
  if (const std::optional<bool> numeric = TRY(options.boolean("numeric")))
    update("kn", *numeric ? "true" : "false");
  update("nu", TRY(options.text("numberingSystem", is_unicode_type)));
  return {};
}

Result<Value> construct_locale(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  Object* prototype =
      TRY(get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kIntlLocalePrototype));
  if (!args[0].is_string() && !args[0].is_object())
    return throw_type_error(realm, "Intl.Locale takes a string or an object, not " + describe(args[0]));
  const auto* other = args[0].try_as<LocaleObject>();
  const std::string text = TRY(to_name(realm, other ? other->tag.get() : args[0]));
  Options options(realm, "Intl.Locale");
  TRY(options.open(args[1], OptionsArgument::kCoerced));
  LanguageTag tag = TRY(parse_language_tag(realm, text));
  TRY(with_icu(realm, [&](UErrorCode& status) { tag.canonicalize(status); }));
  TRY(update_language_id(options, tag.id));
  TRY(update_keywords(options, tag));
  return create_locale(realm, prototype, std::move(tag));
}

Result<LanguageTag> receiver_tag(Realm& realm, CallArgs args) {
  LanguageTag tag =
      TRY(parse_language_tag(realm, TRY(receiver_as<LocaleObject>(realm, args))->tag->to_utf8()));
  if (!tag.id.script.empty()) tag.id.script[0] = absl::ascii_toupper(tag.id.script[0]);
  absl::AsciiStrToUpper(&tag.id.region);
  return tag;
}

Result<Value> locale_to_string(Realm& realm, CallArgs args) {
  return TRY(receiver_as<LocaleObject>(realm, args))->tag.get();
}

template <LanguageId (LanguageId::*kChange)() const>
Result<Value> change_likely_subtags(Realm& realm, CallArgs args) {
  LanguageTag tag = TRY(receiver_tag(realm, args));
  tag.id = TRY(with_icu(realm, [&](UErrorCode&) { return (tag.id.*kChange)(); }));
  return create_locale(realm, realm.intrinsic(Intrinsic::kIntlLocalePrototype), std::move(tag));
}

// `kPart` is a member of LanguageId.
template <auto kPart>
Result<Value> get_subtags(Realm& realm, CallArgs args) {
  const std::string text = std::invoke(kPart, TRY(receiver_tag(realm, args)).id);
  return text.empty() ? Value::undefined() : String::from_utf8(text);
}

template <char... kKey>
Result<Value> get_keyword(Realm& realm, CallArgs args) {
  const LanguageTag tag = TRY(receiver_tag(realm, args));
  const std::string* value = tag.keyword({kKey...});
  return value ? String::from_utf8(*value) : Value::undefined();
}

Result<Value> get_numeric(Realm& realm, CallArgs args) {
  const Value value = TRY(get_keyword<'k', 'n'>(realm, args));
  return Value::boolean(value.is_string() && value.as_string()->length() == 0);
}

// The locale's own keyword, or else what `kPreferred` lists.
template <NameList (*kPreferred)(const LanguageTag&, UErrorCode&), char... kKey>
Result<Value> get_preferences(Realm& realm, CallArgs args) {
  const LanguageTag tag = TRY(receiver_tag(realm, args));
  if (const std::string* value = tag.keyword({kKey...})) return create_array_of(realm, {value, 1});
  return create_array_of(realm,
                         TRY(with_icu(realm, [&](UErrorCode& status) { return kPreferred(tag, status); })));
}

// The locale whose data serves this one. It is the root if there is none.
icu::Locale data_locale(const LanguageTag& tag) {
  const std::string text = tag.id.to_string();
  return available_prefix(text).empty() ? icu::Locale::getRoot() : ResolvedLocale(text).icu();
}

NameList calendars(const LanguageTag& tag, UErrorCode& status) {
  return calendars_of_region(preferred_region(tag), status);
}

NameList collations(const LanguageTag& tag, UErrorCode& status) {
  return collations_of_locale(data_locale(tag), status);
}

NameList hour_cycles(const LanguageTag& tag, UErrorCode&) {
  return {std::string(hour_cycles_of(tag.id.language, preferred_region(tag))[0])};
}

NameList numbering_systems(const LanguageTag& tag, UErrorCode& status) {
  return {default_numbering_system(data_locale(tag), status)};
}

Result<Value> get_time_zones(Realm& realm, CallArgs args) {
  const std::string region = TRY(receiver_tag(realm, args)).id.region;
  if (region.empty()) return Value::undefined();
  return create_array_of(
      realm, TRY(with_icu(realm, [&](UErrorCode& status) { return time_zones_of_region(region, status); })));
}

Result<Value> get_text_info(Realm& realm, CallArgs args) {
  const LanguageId id = TRY(receiver_tag(realm, args)).id;
  const std::string script = id.script.empty()
                                 ? TRY(with_icu(realm, [&](UErrorCode&) { return id.maximized(); })).script
                                 : id.script;
  const auto code = static_cast<UScriptCode>(u_getPropertyValueEnum(UCHAR_SCRIPT, script.c_str()));
  const bool is_known = code != USCRIPT_INVALID_CODE && uscript_getUsage(code) > USCRIPT_USAGE_UNKNOWN;
  Object* info = Object::create(realm);
  info->put("direction"_key,
            is_known ? String::intern(uscript_isRightToLeft(code) ? "rtl" : "ltr") : Value::undefined());
  return info;
}

Result<Value> get_week_info(Realm& realm, CallArgs args) {
  const LanguageTag tag = TRY(receiver_tag(realm, args));
  Week week =
      TRY(with_icu(realm, [&](UErrorCode& status) { return week_of_region(preferred_region(tag), status); }));
  const std::string* first_day = tag.keyword("fw");
  for (int day = 1; first_day && day <= 7; ++day) {
    if (*first_day == kWeekdays[day]) week.first_day = day;
  }
  ValueVector weekend;
  for (const int day : week.weekend) weekend.push_back(Value::int32(day));
  return Description(realm)
      .add("firstDay", week.first_day)
      .add("weekend", Array::create(realm, weekend))
      .object();
}

constexpr Method kMethods[] = {
    {"toString", 0, locale_to_string},
    {"maximize", 0, change_likely_subtags<&LanguageId::maximized>},
    {"minimize", 0, change_likely_subtags<&LanguageId::minimized>},
    {"getCalendars", 0, get_preferences<calendars, 'c', 'a'>},
    {"getCollations", 0, get_preferences<collations, 'c', 'o'>},
    {"getHourCycles", 0, get_preferences<hour_cycles, 'h', 'c'>},
    {"getNumberingSystems", 0, get_preferences<numbering_systems, 'n', 'u'>},
    {"getTextInfo", 0, get_text_info},
    {"getTimeZones", 0, get_time_zones},
    {"getWeekInfo", 0, get_week_info},
};

constexpr Getter kGetters[] = {
    {"baseName", get_subtags<&LanguageId::to_string>},
    {"language", get_subtags<&LanguageId::language>},
    {"script", get_subtags<&LanguageId::script>},
    {"region", get_subtags<&LanguageId::region>},
    {"variants", get_subtags<&LanguageId::variant_list>},
    {"calendar", get_keyword<'c', 'a'>},
    {"caseFirst", get_keyword<'k', 'f'>},
    {"collation", get_keyword<'c', 'o'>},
    {"firstDayOfWeek", get_keyword<'f', 'w'>},
    {"hourCycle", get_keyword<'h', 'c'>},
    {"numberingSystem", get_keyword<'n', 'u'>},
    {"numeric", get_numeric},
};

}  // namespace

constexpr ClassDefinition kLocaleClass = {Intrinsic::kIntlLocale,
                                          Intrinsic::kIntlLocalePrototype,
                                          {"Locale", 1, construct_locale},
                                          kMethods,
                                          kGetters};

}  // namespace tercel::intl
