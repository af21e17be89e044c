#pragma once

// From the `locales` and `options` of a call to the locale that serves it.

#include <absl/functional/function_ref.h>

#include "engine/builtins/intl/cache.h"
#include "engine/builtins/intl/language_tag.h"
#include "engine/builtins/intl/options.h"

namespace tercel::intl {

// Throws RangeError unless the text is a structurally valid tag.
Result<LanguageTag> parse_language_tag(Realm& realm, const std::string& text);
// ECMA-402, CanonicalizeLocaleList
Result<NameList> canonicalize_locale_list(Realm& realm, Value locales);
// ECMA-402, DefaultLocale. It has the keywords that the host gave it.
const std::string& default_locale();
// ECMA-402, LookupMatchingLocaleByPrefix: the longest start of a canonical tag that ICU has data for, or the
// empty string.
std::string_view available_prefix(std::string_view tag);
// The `supportedLocalesOf` of every constructor.
Result<Value> supported_locales_of(Realm& realm, CallArgs args);

// ECMA-402, ResolveLocale, one key at a time. Use it under an IcuScope.
class ResolvedLocale {
 public:
  explicit ResolvedLocale(const std::string& requested);

  // The value of a key: the option, or else the requested keyword, if it is supported. Otherwise empty.
  std::string resolve(const std::string& key, std::string_view option,
                      absl::FunctionRef<bool(const std::string&)> is_supported);
  // The same for "nu", with the locale's own as the default. It becomes part of icu().
  std::string resolve_numbering_system(std::string_view option, UErrorCode& status);
  void set_icu_keyword(const char* key, const std::string& value, UErrorCode& status) {
    icu_.setUnicodeKeywordValue(key, value, status);
  }

  const LanguageId& id() const { return resolved_.id; }
  std::string tag() const { return resolved_.to_string(); }
  const icu::Locale& icu() const { return icu_; }

 private:
  std::map<std::string, std::string> requested_;
  LanguageTag resolved_;
  icu::Locale icu_;
};

// The arguments of a constructor, read in the standard's order.
class Request : public Options {
 public:
  using Options::Options;

  Result<void> open(Value locales, Value options, OptionsArgument argument);
  // The matcher is checked, and makes no difference.
  Result<void> read_locale_matcher();
  Result<std::string> read_numbering_system() { return text("numberingSystem", is_unicode_type); }

  // Once all is read: the T of an equal request, or a new one that `initialize(T&, ResolvedLocale&, status)`
  // fills. This then sets its `locale`.
  template <class T, class Initialize>
  Result<std::shared_ptr<T>> finish(Initialize initialize) {
    return Cache::current().find_or_make<T>(realm, fingerprint(), [&](T& state, UErrorCode& status) {
      ResolvedLocale locale(locale_);
      initialize(state, locale, status);
      state.locale = locale.tag();
    });
  }

 private:
  std::string locale_;
};

// The state of a class whose constructor takes locales.
struct Service : State {
  std::string locale;

  // The start of `resolvedOptions`.
  Description describe(Realm& realm) const { return Description(realm).add("locale", locale); }
};

}  // namespace tercel::intl
