// Unicode properties and case folding for patterns, from ICU.

#include "engine/regexp/unicode.h"

#include <unicode/uchar.h>
#include <unicode/uset.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "engine/base/check.h"
#include "engine/base/fork_guard.h"

namespace tercel::regexp {
namespace {

// Only the first two planes hold characters that have case.
constexpr char32_t kLastCasedCodePoint = 0x1FFFF;

// Links a character to the next one that compares equal to it. The links form cycles.
struct CaseLink {
  char32_t from;
  char32_t to;
};

char32_t fold_case(char32_t c) {
  // Unicode 15.1 gave simple foldings to these three, which ICU has only from version 74.
  switch (c) {
    case 0x1FD3: return 0x0390;
    case 0x1FE3: return 0x03B0;
    case 0xFB05: return 0xFB06;
    default: return u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT);
  }
}

std::vector<CaseLink> make_case_links(CaseMode mode) {
  // Pairs of a canonical form and a character that has it.
  std::vector<std::pair<char32_t, char32_t>> members;
  const char32_t last = mode == CaseMode::kFolded ? kLastCasedCodePoint : kMaxCodeUnit;
  for (char32_t c = 0; c <= last; ++c) {
    const char32_t canonical = canonicalize(c, mode);
    if (canonical == c) continue;
    members.emplace_back(canonical, c);
    members.emplace_back(canonical, canonical);
  }
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());

  std::vector<CaseLink> links;
  size_t cycle_start = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    const bool closes = i + 1 == members.size() || members[i + 1].first != members[i].first;
    links.push_back({members[i].second, members[closes ? cycle_start : i + 1].second});
    if (closes) cycle_start = i + 1;
  }
  std::sort(links.begin(), links.end(), [](CaseLink a, CaseLink b) { return a.from < b.from; });
  return links;
}

const std::vector<CaseLink>& case_links(CaseMode mode) {
  if (mode == CaseMode::kFolded) return made_once([] { return make_case_links(CaseMode::kFolded); });
  return made_once([] { return make_case_links(CaseMode::kUpperCase); });
}

// ASCII needs no table, so most programs never pay for making one.
void add_ascii_case_variants(Range range, CaseMode mode, std::vector<Range>& out) {
  for (const char32_t a : {U'A', U'a'}) {
    const char32_t first = std::max(range.first, a);
    const char32_t last = std::min<char32_t>(range.last, a + 25);
    if (first > last) continue;
    out.push_back({first ^ 0x20, last ^ 0x20});
    if (mode != CaseMode::kFolded) continue;
    const auto has = [&](char32_t letter) { return (first | 0x20) <= letter && letter <= (last | 0x20); };
    if (has('s')) out.push_back({kLongS, kLongS});
    if (has('k')) out.push_back({kKelvinSign, kKelvinSign});
  }
}

void add_case_variants(Range range, CaseMode mode, std::vector<Range>& out) {
  const std::vector<CaseLink>& links = case_links(mode);
  const auto find = [&](char32_t c) {
    return std::partition_point(links.begin(), links.end(), [c](CaseLink link) { return link.from < c; });
  };
  for (auto link = find(range.first); link != links.end() && link->from <= range.last; ++link) {
    for (char32_t c = link->to; c < range.first || c > range.last; c = find(c)->to) out.push_back({c, c});
  }
}

// ECMA-262, "Binary Unicode property aliases", less the three that are not in the Unicode database.
constexpr UProperty kBinaryProperties[] = {UCHAR_ASCII_HEX_DIGIT,
                                           UCHAR_ALPHABETIC,
                                           UCHAR_BIDI_CONTROL,
                                           UCHAR_BIDI_MIRRORED,
                                           UCHAR_CASE_IGNORABLE,
                                           UCHAR_CASED,
                                           UCHAR_CHANGES_WHEN_CASEFOLDED,
                                           UCHAR_CHANGES_WHEN_CASEMAPPED,
                                           UCHAR_CHANGES_WHEN_LOWERCASED,
                                           UCHAR_CHANGES_WHEN_NFKC_CASEFOLDED,
                                           UCHAR_CHANGES_WHEN_TITLECASED,
                                           UCHAR_CHANGES_WHEN_UPPERCASED,
                                           UCHAR_DASH,
                                           UCHAR_DEFAULT_IGNORABLE_CODE_POINT,
                                           UCHAR_DEPRECATED,
                                           UCHAR_DIACRITIC,
                                           UCHAR_EMOJI,
                                           UCHAR_EMOJI_COMPONENT,
                                           UCHAR_EMOJI_MODIFIER,
                                           UCHAR_EMOJI_MODIFIER_BASE,
                                           UCHAR_EMOJI_PRESENTATION,
                                           UCHAR_EXTENDED_PICTOGRAPHIC,
                                           UCHAR_EXTENDER,
                                           UCHAR_GRAPHEME_BASE,
                                           UCHAR_GRAPHEME_EXTEND,
                                           UCHAR_HEX_DIGIT,
                                           UCHAR_IDS_BINARY_OPERATOR,
                                           UCHAR_IDS_TRINARY_OPERATOR,
                                           UCHAR_ID_CONTINUE,
                                           UCHAR_ID_START,
                                           UCHAR_IDEOGRAPHIC,
                                           UCHAR_JOIN_CONTROL,
                                           UCHAR_LOGICAL_ORDER_EXCEPTION,
                                           UCHAR_LOWERCASE,
                                           UCHAR_MATH,
                                           UCHAR_NONCHARACTER_CODE_POINT,
                                           UCHAR_PATTERN_SYNTAX,
                                           UCHAR_PATTERN_WHITE_SPACE,
                                           UCHAR_QUOTATION_MARK,
                                           UCHAR_RADICAL,
                                           UCHAR_REGIONAL_INDICATOR,
                                           UCHAR_S_TERM,
                                           UCHAR_SOFT_DOTTED,
                                           UCHAR_TERMINAL_PUNCTUATION,
                                           UCHAR_UNIFIED_IDEOGRAPH,
                                           UCHAR_UPPERCASE,
                                           UCHAR_VARIATION_SELECTOR,
                                           UCHAR_WHITE_SPACE,
                                           UCHAR_XID_CONTINUE,
                                           UCHAR_XID_START};

// ECMA-262, "Binary Unicode properties of strings"
constexpr UProperty kStringProperties[] = {UCHAR_BASIC_EMOJI,
                                           UCHAR_EMOJI_KEYCAP_SEQUENCE,
                                           UCHAR_RGI_EMOJI_MODIFIER_SEQUENCE,
                                           UCHAR_RGI_EMOJI_FLAG_SEQUENCE,
                                           UCHAR_RGI_EMOJI_TAG_SEQUENCE,
                                           UCHAR_RGI_EMOJI_ZWJ_SEQUENCE,
                                           UCHAR_RGI_EMOJI};

// The id of `Any` and `ASCII`, whose members run from zero to the property's value.
constexpr int32_t kInitialRange = UCHAR_INVALID_CODE;

// ICU ignores case and underscores when it looks a name up, so its answer is compared with each alias.
template <typename AliasAt>
bool is_exact_alias(const std::string& name, AliasAt alias_at) {
  for (int choice = U_SHORT_PROPERTY_NAME;; ++choice) {
    const char* alias = alias_at(static_cast<UPropertyNameChoice>(choice));
    if (alias != nullptr && name == alias) return true;
    if (alias == nullptr && choice != U_SHORT_PROPERTY_NAME) return false;
  }
}

std::optional<Property> find_value(UProperty property, const std::string& name) {
  const int32_t value = u_getPropertyValueEnum(property, name.c_str());
  if (value == UCHAR_INVALID_CODE) return std::nullopt;
  const auto alias_at = [&](UPropertyNameChoice c) { return u_getPropertyValueName(property, value, c); };
  if (!is_exact_alias(name, alias_at)) return std::nullopt;
  return Property{property, value, false};
}

std::optional<Property> find_script(UProperty property, const std::string& name) {
  std::optional<Property> script = find_value(UCHAR_SCRIPT, name);
  // ICU also names the scripts of ISO 15924 that Unicode has not encoded.
  std::vector<std::u32string> strings;
  if (!script || property_members(*script, strings).ranges().empty()) return std::nullopt;
  script->id = property;
  return script;
}

std::optional<Property> find_binary_property(const std::string& name) {
  if (name == "Any") return Property{kInitialRange, kMaxCodePoint, false};
  if (name == "ASCII") return Property{kInitialRange, 0x7F, false};
  if (name == "Assigned") {
    return Property{UCHAR_GENERAL_CATEGORY_MASK, static_cast<int32_t>(~U_GC_CN_MASK), false};
  }
  const UProperty property = u_getPropertyEnum(name.c_str());
  const auto listed_in = [&](const auto& list) {
    return std::find(std::begin(list), std::end(list), property) != std::end(list);
  };
  const bool has_strings = listed_in(kStringProperties);
  if (!has_strings && !listed_in(kBinaryProperties)) return std::nullopt;
  const auto alias_at = [&](UPropertyNameChoice c) { return u_getPropertyName(property, c); };
  if (!is_exact_alias(name, alias_at)) return std::nullopt;
  return Property{property, 1, has_strings};
}

}  // namespace

void append_code_point(std::u16string& text, char32_t c) {
  if (c > kMaxCodeUnit) {
    text += U16_LEAD(c);
    c = U16_TRAIL(c);
  }
  text += static_cast<char16_t>(c);
}

std::string to_utf8(std::u16string_view text) {
  std::string result(text.size() * 3, '\0');
  int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strToUTF8WithSub(result.data(), static_cast<int32_t>(result.size()), &length, text.data(),
                     static_cast<int32_t>(text.size()), 0xFFFD, nullptr, &status);
  result.resize(length);
  return result;
}

bool is_name_start(char32_t c) {
  return c == '$' || c == '_' || u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_ID_START);
}

bool is_name_part(char32_t c) {
  return c == '$' || c == 0x200C || c == 0x200D ||
         u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_ID_CONTINUE);
}

char32_t canonicalize(char32_t c, CaseMode mode) {
  if (mode == CaseMode::kExact) return c;
  if (mode == CaseMode::kFolded) return fold_case(c);
  const char32_t upper = u_toupper(static_cast<UChar32>(c));
  if (upper == c || c < 128) return upper;
  // A character whose full upper case is longer, or is ASCII, stands for itself.
  const auto unit = static_cast<char16_t>(c);
  char16_t full[4];
  UErrorCode status = U_ZERO_ERROR;
  const int32_t length = u_strToUpper(full, std::size(full), &unit, 1, "", &status);
  return length == 1 && full[0] >= 128 ? full[0] : c;
}

CharSet close_over_case(const CharSet& set, CaseMode mode) {
  if (mode == CaseMode::kExact) return set;
  std::vector<Range> ranges = set.ranges();
  for (const Range range : set.ranges()) {
    (range.last < 128 ? add_ascii_case_variants : add_case_variants)(range, mode, ranges);
  }
  return CharSet(std::move(ranges));
}

std::optional<Property> find_property(const std::string& name, const std::string& value) {
  if (name.empty()) {
    const std::optional<Property> category = find_value(UCHAR_GENERAL_CATEGORY_MASK, value);
    return category ? category : find_binary_property(value);
  }
  if (name == "General_Category" || name == "gc") return find_value(UCHAR_GENERAL_CATEGORY_MASK, value);
  if (name == "Script" || name == "sc") return find_script(UCHAR_SCRIPT, value);
  if (name == "Script_Extensions" || name == "scx") return find_script(UCHAR_SCRIPT_EXTENSIONS, value);
  return std::nullopt;
}

CharSet property_members(Property property, std::vector<std::u32string>& strings) {
  if (property.id == kInitialRange) return {0, static_cast<char32_t>(property.value)};
  UErrorCode status = U_ZERO_ERROR;
  const ForkGuard guard;
  const icu::LocalUSetPointer set(uset_openEmpty());
  uset_applyIntPropertyValue(set.getAlias(), static_cast<UProperty>(property.id), property.value, &status);
  std::vector<Range> ranges;
  for (int32_t item = 0, count = uset_getItemCount(set.getAlias()); item < count; ++item) {
    UChar32 first = 0;
    UChar32 last = 0;
    char16_t units[64];  // The longest emoji sequence has 15.
    const int32_t length =
        uset_getItem(set.getAlias(), item, &first, &last, units, std::size(units), &status);
    TERCEL_CHECK(U_SUCCESS(status));
    if (length == 0) {
      ranges.push_back({static_cast<char32_t>(first), static_cast<char32_t>(last)});
      continue;
    }
    std::u32string& string = strings.emplace_back();
    for (int32_t i = 0; i < length; ++i) {
      const char32_t unit = units[i];
      string += is_lead_surrogate(unit) ? combine_surrogates(unit, units[++i]) : unit;
    }
  }
  return CharSet(std::move(ranges));
}

}  // namespace tercel::regexp
