#pragma once

// Unicode locale identifiers (UTS #35), such as "de-Latn-CH-1996-u-co-phonebk". ICU's own parser takes more
// than ECMA-402 allows, and rewrites some extensions, so it is asked only for data.

#include <unicode/locid.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tercel::intl {

// The productions of UTS #35, in either case.
bool is_language_subtag(std::string_view text);
bool is_script_subtag(std::string_view text);
bool is_region_subtag(std::string_view text);
bool is_unicode_type(std::string_view text);
// Variant subtags joined by hyphens, with none repeated.
bool is_variant_list(std::string_view text);

// The part before any extension. What is absent is empty.
struct LanguageId {
  static LanguageId from_icu(const icu::Locale& locale);

  std::string to_string() const;
  std::string variant_list() const;
  icu::Locale to_icu() const;
  // Replaces deprecated subtags, sorts the variants, and gives each subtag its usual case.
  void canonicalize(UErrorCode& status);
  // UTS #35, Add Likely Subtags and Remove Likely Subtags. On an error they change nothing.
  LanguageId maximized() const;
  LanguageId minimized() const;

  std::string language;
  std::string script;
  std::string region;
  std::vector<std::string> variants;
};

struct LanguageTag {
  // ECMA-402, IsStructurallyValidLanguageTag. The result is in lower case.
  static std::optional<LanguageTag> parse(std::string_view text);

  // ECMA-402, CanonicalizeUnicodeLocaleId
  void canonicalize(UErrorCode& status);
  std::string to_string() const;
  // Null if it has none. The value "true" is empty.
  const std::string* keyword(const std::string& key) const;

  LanguageId id;
  // The extension -u-.
  std::vector<std::string> attributes;
  std::map<std::string, std::string> keywords;
  // The extension -t-.
  LanguageId source;
  std::multimap<std::string, std::string> transform_fields;
  // The subtags after any other singleton, each with a hyphen before it.
  std::map<char, std::string> other_extensions;
  std::string private_use;
};

// ECMA-402, CanonicalizeUValue
std::string canonical_keyword_value(const std::string& key, std::string_view value);

}  // namespace tercel::intl
