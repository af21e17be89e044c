// ECMA-262, the methods of String.prototype that know Unicode: case, normalization and collation.

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/intl/unicode_text.h"
#include "engine/builtins/text/strings.h"

namespace tercel {
namespace {

// ICU cannot be interrupted, and takes working memory from malloc, so it gets long text in pieces.
constexpr size_t kPieceLength = size_t{1} << 16;

// Runs `convert(units, output, capacity, status)`, an ICU function that returns the length that it needs.
template <class Convert>
Result<String*> convert_piece(Realm& realm, std::span<const char16_t> units, Convert convert) {
  for (uint32_t capacity = units.size();;) {
    String* output = TRY(String::allocate(capacity, true));
    UErrorCode status = U_ZERO_ERROR;
    const int32_t length = convert(units, output->chars<char16_t>(), capacity, &status);
    if (U_SUCCESS(status)) return String::try_create(output->view().substring(0, length));
    if (status != U_BUFFER_OVERFLOW_ERROR) return throw_invalid_string_length(realm);
    capacity = length;
  }
}

// `may_cut(before, after)` says whether the text on each side of two code points converts on its own.
template <class MayCut, class Convert>
Result<Value> convert_with_icu(Realm& realm, std::span<const char16_t> units, MayCut may_cut,
                               Convert convert) {
  if (units.size() <= kPieceLength) return convert_piece(realm, units, convert);
  const StringView text = std::u16string_view(units.data(), units.size());
  StringBuilder result;
  for (size_t start = 0, end = 0; start < units.size() && !result.failed(); start = end) {
    for (end = std::min(start + kPieceLength, units.size()); end < units.size(); ++end) {
      TRY(runtime().poll());
      if (U16_IS_LEAD(units[end - 1]) && U16_IS_TRAIL(units[end])) continue;
      const bool follows_pair = U16_IS_LEAD(units[end - 2]) && U16_IS_TRAIL(units[end - 1]);
      if (may_cut(code_point_at(text, end - (follows_pair ? 2 : 1)), code_point_at(text, end))) break;
    }
    result.append(TRY(convert_piece(realm, units.subspan(start, end - start), convert)));
  }
  return result.finish();
}

enum class Case : uint8_t { kLower, kUpper };

// In Latin-1 the two cases of a letter differ in this bit.
constexpr uint8_t kCaseBit = 0x20;

// kCaseBit if the unit changes, else zero. It has no branches, so that loops over it use vectors.
template <Case kCase>
uint8_t case_change(uint8_t unit) {
  const uint8_t as_upper = kCase == Case::kLower ? unit : unit ^ kCaseBit;
  const uint8_t ascii = static_cast<uint8_t>(as_upper - 'A') < 26;
  const uint8_t accented = static_cast<uint8_t>(as_upper - 0xC0) < 31;
  return (ascii | (accented & (as_upper != 0xD7))) * kCaseBit;
}

// The upper cases of µ, ß and ÿ are not single Latin-1 characters.
uint8_t has_irregular_upper_case(uint8_t unit) {
  return static_cast<uint8_t>(unit == 0xB5) | static_cast<uint8_t>((unit | kCaseBit) == 0xFF);
}

// The lower case of Σ depends on the nearest character on each side that is not case-ignorable.
bool ends_sigma_context(char32_t c) { return c != u'Σ' && !u_hasBinaryProperty(c, UCHAR_CASE_IGNORABLE); }

// `language` is empty for Unicode's default rules.
template <Case kCase>
Result<Value> convert_case(Realm& realm, String* string, const char* language) {
  if (!string->is_wide() && !*language) {
    const std::span<const uint8_t> units = string->view().latin1();
    uint8_t changes = 0;
    uint8_t irregular = 0;
    for (const uint8_t unit : units) {
      changes |= case_change<kCase>(unit);
      if (kCase == Case::kUpper) irregular |= has_irregular_upper_case(unit);
    }
    if (!irregular) {
      if (!changes) return string;
      if (units.size() == 1) return String::from_code_unit(units[0] ^ kCaseBit);
      String* result = TRY(String::allocate(units.size(), false));
      std::ranges::transform(units, result->chars<uint8_t>(),
                             [](uint8_t unit) { return unit ^ case_change<kCase>(unit); });
      return result;
    }
  }
  const auto may_cut = [&](char32_t before, char32_t after) {
    // A language's own rules look along a word.
    if (*language) return after == ' ';
    return kCase == Case::kUpper || (ends_sigma_context(before) && ends_sigma_context(after));
  };
  return convert_with_icu(realm, TRY(intl::to_wide(string))->view().utf16(), may_cut,
                          [&](auto units, char16_t* output, int32_t capacity, UErrorCode* status) {
                            constexpr auto kConvert = kCase == Case::kLower ? u_strToLower : u_strToUpper;
                            return kConvert(output, capacity, units.data(), units.size(), language, status);
                          });
}

template <Case kCase>
Result<Value> to_case(Realm& realm, CallArgs args) {
  return convert_case<kCase>(realm, TRY(receiver_string(realm, args)), "");
}

template <Case kCase>
Result<Value> to_locale_case(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  return convert_case<kCase>(realm, string, TRY(intl::case_mapping_language(realm, args[0])));
}

bool is_narrow_ascii(StringView text) { return !text.is_wide() && text.is_ascii(); }

Result<Value> normalize(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const StringView form = args[0].is_undefined() ? "NFC" : TRY(to_string(realm, args[0]))->view();
  const bool is_canonical = form == "NFC" || form == "NFD";
  if (!is_canonical && form != "NFKC" && form != "NFKD")
    return throw_range_error(realm, "The normalization form should be one of NFC, NFD, NFKC, NFKD.");
  if (is_narrow_ascii(string->view())) return string;
  const UNormalizer2* decomposer =
      intl::get_normalizer(is_canonical ? unorm2_getNFDInstance : unorm2_getNFKDInstance);
  const bool composes = form[form.length() - 1] == 'C';
  const UNormalizer2* normalizer =
      composes ? intl::get_normalizer(is_canonical ? unorm2_getNFCInstance : unorm2_getNFKCInstance)
               : decomposer;
  const auto may_cut = [&](char32_t, char32_t after) { return unorm2_hasBoundaryBefore(normalizer, after); };
  return convert_with_icu(realm, TRY(intl::with_ordered_marks(string, decomposer)), may_cut,
                          [&](auto units, char16_t* output, int32_t capacity, UErrorCode* status) {
                            return unorm2_normalize(normalizer, units.data(), units.size(), output, capacity,
                                                    status);
                          });
}

Result<Value> locale_compare(Realm& realm, CallArgs args) {
  String* left = TRY(receiver_string(realm, args));
  String* right = TRY(to_string(realm, args[0]));
  return intl::compare_for_locale(realm, left, right, args[1], args[2]);
}

// The text's length if there is none.
uint32_t find_lone_surrogate(StringView text, uint32_t from) {
  if (!text.is_wide()) return text.length();
  while (from < text.length()) {
    const char32_t code_point = code_point_at(text, from);
    if (is_surrogate(code_point)) break;
    from += code_unit_count(code_point);
  }
  return from;
}

Result<Value> is_well_formed(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  return Value::boolean(find_lone_surrogate(string->view(), 0) == string->length());
}

Result<Value> to_well_formed(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const StringView text = string->view();
  uint32_t lone = find_lone_surrogate(text, 0);
  if (lone == text.length()) return string;
  String* result = TRY(String::allocate(text.length(), true));
  text.copy_to(result->chars<char16_t>(), true);
  for (; lone < text.length(); lone = find_lone_surrogate(text, lone + 1))
    result->chars<char16_t>()[lone] = 0xFFFD;
  return result;
}

constexpr Method kMethods[] = {
    {"isWellFormed", 0, is_well_formed},
    {"localeCompare", 1, locale_compare},
    {"normalize", 0, normalize},
    {"toLocaleLowerCase", 0, to_locale_case<Case::kLower>},
    {"toLocaleUpperCase", 0, to_locale_case<Case::kUpper>},
    {"toLowerCase", 0, to_case<Case::kLower>},
    {"toUpperCase", 0, to_case<Case::kUpper>},
    {"toWellFormed", 0, to_well_formed},
};

}  // namespace

void define_string_unicode_methods(Realm& realm, Object* prototype) {
  define_methods(realm, prototype, kMethods);
}

}  // namespace tercel
