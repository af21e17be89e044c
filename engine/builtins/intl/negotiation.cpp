// ECMA-402, locale and parameter negotiation.

#include "engine/builtins/intl/negotiation.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "engine/base/fork_guard.h"
#include "engine/builtins/intl/locale.h"
#include "engine/builtins/intl/locale_data.h"
#include "engine/builtins/intl/locale_methods.h"

namespace tercel::intl {
namespace {

constexpr const char* kLastResortLocale = "en-US";

// Every class takes the same locales: where ICU lacks one kind of data for a locale, it has the root's.
absl::flat_hash_set<std::string> list_available_locales() {
  absl::flat_hash_set<std::string> tags;
  for (int32_t i = 0, count = uloc_countAvailable(); i < count; ++i) {
    std::string tag = uloc_getAvailable(i);
    if (tag.ends_with("POSIX")) continue;
    std::ranges::replace(tag, '_', '-');
    // "zh-Hant-TW" makes "zh-TW" available too.
    const size_t first = tag.find('-');
    const size_t last = tag.rfind('-');
    if (first != last && is_script_subtag(tag.substr(first + 1, last - first - 1)))
      tags.insert(tag.substr(0, first) + tag.substr(last));
    tags.insert(std::move(tag));
  }
  return tags;
}

// The canonical form of a tag, if it is valid and ICU has data for it. Otherwise empty.
std::string usable_tag(std::string_view text) {
  std::optional<LanguageTag> tag = text.size() <= kMaxNameLength ? LanguageTag::parse(text) : std::nullopt;
  if (!tag) return "";
  const IcuScope scope;
  UErrorCode status = U_ZERO_ERROR;
  tag->canonicalize(status);
  return U_FAILURE(status) || available_prefix(tag->to_string()).empty() ? "" : tag->to_string();
}

// ICU reads LC_ALL, LC_MESSAGES and LANG. For C and POSIX it gives en_US_POSIX, and for C.UTF-8 "c".
std::string environment_locale() {
  const IcuScope scope;
  LanguageId id = LanguageId::from_icu(icu::Locale::getDefault());
  id.variants.clear();
  return id.to_string();
}

struct CanonicalTag : State {
  static constexpr size_t kBytes = kMaxNameLength;
  std::string text;  // Empty if it is not valid.
};

Thrown throw_invalid_tag(Realm& realm, const std::string& text) {
  return throw_range_error(realm, "Invalid language tag: " + text);
}

Result<std::string> to_canonical_tag(Realm& realm, Value value) {
  if (const auto* locale = value.try_as<LocaleObject>()) return locale->tag->to_utf8();
  if (!value.is_string() && !value.is_object())
    return throw_type_error(realm, "A locale must be a string or an object, not " + describe(value));
  const std::string text = TRY(to_name(realm, value));
  const auto canonicalize = [&](CanonicalTag& canonical, UErrorCode& status) {
    if (std::optional<LanguageTag> tag = LanguageTag::parse(text)) {
      tag->canonicalize(status);
      canonical.text = tag->to_string();
    }
  };
  const auto canonical = TRY(Cache::current().find_or_make<CanonicalTag>(realm, "tag " + text, canonicalize));
  if (canonical->text.empty()) return throw_invalid_tag(realm, text);
  return canonical->text;
}

}  // namespace

bool is_usable_locale(std::string_view tag) { return !usable_tag(tag).empty(); }

Result<LanguageTag> parse_language_tag(Realm& realm, const std::string& text) {
  std::optional<LanguageTag> tag = LanguageTag::parse(text);
  if (!tag) return throw_invalid_tag(realm, text);
  return std::move(*tag);
}

Result<NameList> canonicalize_locale_list(Realm& realm, Value locales) {
  if (locales.is_undefined()) return NameList();
  if (locales.is_string() || locales.try_as<LocaleObject>())
    return NameList{TRY(to_canonical_tag(realm, locales))};
  if (locales.is_null()) return throw_type_error(realm, "The locales must be a string or a list, not null");
  Object* list = TRY(to_object(realm, locales));
  const int64_t length = TRY(length_of_array_like(realm, list));
  NameList tags;
  absl::flat_hash_set<std::string> seen;
  Charge charge;
  for (int64_t i = 0; i < length; ++i) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::from_index(i);
    if (!TRY(list->has_property(realm, key))) continue;
    std::string tag = TRY(to_canonical_tag(realm, TRY(list->get(realm, key))));
    if (!seen.insert(tag).second) continue;
    TRY(charge.add(4 * sizeof(std::string) + 2 * tag.size()));
    tags.push_back(std::move(tag));
  }
  return tags;
}

const std::string& default_locale() {
  std::string& locale = Cache::current().default_locale();
  if (locale.empty()) {
    const std::string& chosen = runtime().options.locale;
    locale = usable_tag(chosen.empty() ? environment_locale() : chosen);
    if (locale.empty()) locale = kLastResortLocale;
  }
  return locale;
}

std::string_view available_prefix(std::string_view tag) {
  const auto& available = made_once([] { return list_available_locales(); });
  while (!available.contains(absl::string_view(tag.data(), tag.size()))) {
    const size_t hyphen = tag.rfind('-');
    if (hyphen == std::string_view::npos) return {};
    tag = tag.substr(0, hyphen);
  }
  return tag;
}

// ECMA-402, FilterLocales
Result<Value> supported_locales_of(Realm& realm, CallArgs args) {
  NameList tags = TRY(canonicalize_locale_list(realm, args[0]));
  Request request(realm, "supportedLocalesOf");
  TRY(request.Options::open(args[1], OptionsArgument::kCoerced));
  TRY(request.read_locale_matcher());
  std::erase_if(tags, [](const std::string& tag) { return available_prefix(tag).empty(); });
  return create_array_of(realm, tags);
}

ResolvedLocale::ResolvedLocale(const std::string& requested)
    : requested_(LanguageTag::parse(requested).value_or(LanguageTag()).keywords) {
  const LanguageId found = LanguageTag::parse(available_prefix(requested)).value_or(LanguageTag()).id;
  icu_ = found.to_icu();
  resolved_.id = LanguageId::from_icu(icu_);
}

std::string ResolvedLocale::resolve(const std::string& key, std::string_view option,
                                    absl::FunctionRef<bool(const std::string&)> is_supported) {
  std::string value;
  if (const auto keyword = requested_.find(key); keyword != requested_.end()) {
    const std::string requested = keyword->second.empty() ? "true" : keyword->second;
    if (is_supported(requested)) {
      value = requested;
      resolved_.keywords.insert(*keyword);
    }
  }
  std::string chosen = canonical_keyword_value(key, option);
  if (chosen.empty() || chosen == value || !is_supported(chosen)) return value;
  resolved_.keywords.erase(key);
  return chosen;
}

std::string ResolvedLocale::resolve_numbering_system(std::string_view option, UErrorCode& status) {
  std::string name = resolve("nu", option, is_available_numbering_system);
  if (name.empty()) return default_numbering_system(icu_, status);
  set_icu_keyword("nu", name, status);
  return name;
}

Result<void> Request::open(Value locales, Value options, OptionsArgument argument) {
  const NameList requested = TRY(canonicalize_locale_list(realm, locales));
  const auto match =
      std::ranges::find_if(requested, [](const std::string& tag) { return !available_prefix(tag).empty(); });
  locale_ = match == requested.end() ? default_locale() : *match;
  note("locale", locale_);
  return Options::open(options, argument);
}

Result<void> Request::read_locale_matcher() {
  TRY(choice("localeMatcher", {"lookup", "best fit"}));
  return {};
}

// ECMA-402, TransformCase
Result<const char*> case_mapping_language(Realm& realm, Value locales) {
  struct CaseRules : State {
    const char* language = "";
  };
  const auto make = [&]() -> Result<std::shared_ptr<CaseRules>> {
    const NameList requested = TRY(canonicalize_locale_list(realm, locales));
    const std::string& tag = requested.empty() ? default_locale() : requested[0];
    auto rules = std::make_shared<CaseRules>();
    for (const char* language : {"az", "el", "lt", "tr"}) {
      if (tag.substr(0, tag.find('-')) == language) rules->language = language;
    }
    return rules;
  };
  return TRY(Cache::current().for_method<CaseRules>(Shortcut::kCase, locales, Value(), make))->language;
}

}  // namespace tercel::intl
