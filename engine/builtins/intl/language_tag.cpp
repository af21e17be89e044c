// Parses, canonicalizes and writes locale identifiers.

#include "engine/builtins/intl/language_tag.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "engine/builtins/intl/icu_calls.h"

namespace tercel::intl {
namespace {

bool consists_of(std::string_view text, bool (*is_allowed)(unsigned char), size_t shortest, size_t longest) {
  return text.size() >= shortest && text.size() <= longest && std::ranges::all_of(text, is_allowed);
}

bool is_letters(std::string_view text, size_t shortest, size_t longest) {
  return consists_of(text, absl::ascii_isalpha, shortest, longest);
}

template <size_t kShortest, size_t kLongest = 8>
bool is_alphanumeric(std::string_view text) {
  return consists_of(text, absl::ascii_isalnum, kShortest, kLongest);
}

bool is_variant_subtag(std::string_view text) {
  return is_alphanumeric<5>(text) || (is_alphanumeric<4>(text) && absl::ascii_isdigit(text[0]));
}

bool is_unicode_key(std::string_view text) {
  return is_alphanumeric<2, 2>(text) && absl::ascii_isalpha(text[1]);
}

bool is_transform_key(std::string_view text) {
  return text.size() == 2 && absl::ascii_isalpha(text[0]) && absl::ascii_isdigit(text[1]);
}

std::string lower_case(std::string_view text) { return absl::AsciiStrToLower({text.data(), text.size()}); }

bool has_duplicates(NameList names) {
  const size_t count = names.size();
  sort_without_duplicates(names);
  return names.size() != count;
}

class Subtags {
 public:
  using Test = bool (*)(std::string_view);

  explicit Subtags(std::string_view text) : subtags_(absl::StrSplit(lower_case(text), '-')) {}

  bool at_end() const { return next_ == subtags_.size(); }
  // Empty unless the next subtag passes.
  std::string take(Test test) { return !at_end() && test(subtags_[next_]) ? subtags_[next_++] : ""; }
  NameList take_all(Test test) {
    NameList taken;
    while (!at_end() && test(subtags_[next_])) taken.push_back(subtags_[next_++]);
    return taken;
  }
  std::string take_joined(Test test) { return absl::StrJoin(take_all(test), "-"); }

 private:
  NameList subtags_;
  size_t next_ = 0;
};

// With no language it takes nothing. False if a variant is repeated.
bool parse_id(Subtags& subtags, LanguageId& id) {
  id.language = subtags.take(is_language_subtag);
  if (id.language.empty()) return true;
  id.script = subtags.take(is_script_subtag);
  id.region = subtags.take(is_region_subtag);
  id.variants = subtags.take_all(is_variant_subtag);
  return !has_duplicates(id.variants);
}

bool parse_unicode_extension(Subtags& subtags, LanguageTag& tag) {
  tag.attributes = subtags.take_all(is_alphanumeric<3>);
  for (std::string key; !(key = subtags.take(is_unicode_key)).empty();)
    tag.keywords.emplace(key, subtags.take_joined(is_alphanumeric<3>));
  return !tag.attributes.empty() || !tag.keywords.empty();
}

bool parse_transform_extension(Subtags& subtags, LanguageTag& tag) {
  if (!parse_id(subtags, tag.source)) return false;
  for (std::string key; !(key = subtags.take(is_transform_key)).empty();) {
    if (tag.transform_fields.emplace(key, subtags.take_joined(is_alphanumeric<3>))->second.empty())
      return false;
  }
  return !tag.source.language.empty() || !tag.transform_fields.empty();
}

bool parse_extension(Subtags& subtags, char singleton, LanguageTag& tag) {
  if (singleton == 'u') return parse_unicode_extension(subtags, tag);
  if (singleton == 't') return parse_transform_extension(subtags, tag);
  const std::string text = subtags.take_joined(singleton == 'x' ? is_alphanumeric<1> : is_alphanumeric<2>);
  (singleton == 'x' ? tag.private_use : tag.other_extensions[singleton]) = '-' + text;
  return !text.empty();
}

void append_subtag(std::string& text, const std::string& subtag) {
  if (!subtag.empty()) text.append(1, '-').append(subtag);
}

template <class Fields>
void append_fields(std::string& text, const Fields& fields) {
  for (const auto& [key, value] : fields) {
    append_subtag(text, key);
    append_subtag(text, value);
  }
}

LanguageId with_likely_subtags(const LanguageId& id, void (icu::Locale::*change)(UErrorCode&)) {
  icu::Locale locale = LanguageId{id.language, id.script, id.region}.to_icu();
  UErrorCode status = U_ZERO_ERROR;
  (locale.*change)(status);
  if (U_FAILURE(status)) return id;
  LanguageId changed = LanguageId::from_icu(locale);
  changed.variants = id.variants;
  return changed;
}

}  // namespace

bool is_language_subtag(std::string_view text) { return is_letters(text, 2, 8) && text.size() != 4; }
bool is_script_subtag(std::string_view text) { return is_letters(text, 4, 4); }

bool is_region_subtag(std::string_view text) {
  return is_letters(text, 2, 2) || consists_of(text, absl::ascii_isdigit, 3, 3);
}

bool is_unicode_type(std::string_view text) {
  Subtags subtags(text);
  subtags.take_all(is_alphanumeric<3>);
  return subtags.at_end();
}

bool is_variant_list(std::string_view text) {
  Subtags subtags(text);
  return !has_duplicates(subtags.take_all(is_variant_subtag)) && subtags.at_end();
}

LanguageId LanguageId::from_icu(const icu::Locale& locale) {
  return {*locale.getLanguage() ? locale.getLanguage() : "und", locale.getScript(), locale.getCountry(),
          absl::StrSplit(lower_case(locale.getVariant()), '_', absl::SkipEmpty())};
}

std::string LanguageId::variant_list() const { return absl::StrJoin(variants, "-"); }

std::string LanguageId::to_string() const {
  std::string text = language;
  for (const std::string& part : {script, region, variant_list()}) append_subtag(text, part);
  return text;
}

icu::Locale LanguageId::to_icu() const {
  std::string name = script.empty() ? language : language + '_' + script;
  if (!region.empty() || !variants.empty()) name += '_' + region;
  for (const std::string& variant : variants) name += '_' + variant;
  return {name.c_str()};
}

void LanguageId::canonicalize(UErrorCode& status) {
  // ICU's buffers hold this many variants, and no alias involves so many.
  constexpr size_t kMaxVariants = 12;
  NameList surplus;
  if (variants.size() > kMaxVariants) surplus.swap(variants);
  icu::Locale locale = to_icu();
  locale.canonicalize(status);
  *this = from_icu(locale);
  for (const std::string& variant : surplus) variants.push_back(lower_case(variant));
  sort_without_duplicates(variants);
}

LanguageId LanguageId::maximized() const {
  return with_likely_subtags(*this, &icu::Locale::addLikelySubtags);
}

LanguageId LanguageId::minimized() const {
  return with_likely_subtags(maximized(), &icu::Locale::minimizeSubtags);
}

std::optional<LanguageTag> LanguageTag::parse(std::string_view text) {
  Subtags subtags(text);
  LanguageTag tag;
  if (!parse_id(subtags, tag.id) || tag.id.language.empty()) return std::nullopt;
  for (std::string seen; !subtags.at_end();) {
    const std::string singleton = subtags.take(is_alphanumeric<1, 1>);
    if (singleton.empty() || seen.find(singleton) != std::string::npos) return std::nullopt;
    if (!parse_extension(subtags, singleton[0], tag)) return std::nullopt;
    seen += singleton;
  }
  return tag;
}

void LanguageTag::canonicalize(UErrorCode& status) {
  id.canonicalize(status);
  sort_without_duplicates(attributes);
  for (auto& [key, value] : keywords) {
    value = canonical_keyword_value(key, value);
    if (value == "true") value.clear();
  }
  if (!source.language.empty()) source.canonicalize(status);
  for (auto& [key, value] : transform_fields) value = canonical_keyword_value(key, value);
}

std::string LanguageTag::to_string() const {
  std::map<char, std::string> extensions = other_extensions;
  append_subtag(extensions['t'], lower_case(source.to_string()));
  append_fields(extensions['t'], transform_fields);
  for (const std::string& attribute : attributes) append_subtag(extensions['u'], attribute);
  append_fields(extensions['u'], keywords);
  std::string text = id.to_string();
  for (const auto& [singleton, subtags] : extensions) {
    if (!subtags.empty()) text.append({'-', singleton}).append(subtags);
  }
  return private_use.empty() ? text : text + "-x" + private_use;
}

const std::string* LanguageTag::keyword(const std::string& key) const {
  const auto found = keywords.find(key);
  return found == keywords.end() ? nullptr : &found->second;
}

std::string canonical_keyword_value(const std::string& key, std::string_view value) {
  std::string type = lower_case(value);
  if (type.empty()) return type;
  if (key == "rg" || key == "sd") {
    const auto replacements =
        read_resource(nullptr, "metadata", "alias/subdivision/" + type + "/replacement");
    if (replacements.empty()) return type;
    std::string list;
    replacements[0].toUTF8String(list);
    type = lower_case(list.substr(0, list.find(' ')));
    return is_region_subtag(type) ? type + "zzzz" : type;
  }
  const char* preferred = uloc_toUnicodeLocaleType(key.c_str(), type.c_str());
  return preferred ? std::string(preferred) : type;
}

}  // namespace tercel::intl
