// What regular expressions need from Unicode: surrogates, case folding and properties.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/regexp/char_set.h"

namespace tercel::regexp {

inline constexpr char32_t kFirstSurrogate = 0xD800;
inline constexpr char32_t kLastSurrogate = 0xDFFF;
inline constexpr Range kLeadSurrogates = {kFirstSurrogate, 0xDBFF};
inline constexpr Range kTrailSurrogates = {0xDC00, kLastSurrogate};

// The only characters outside ASCII that fold into it, and so are word characters under `iu`.
inline constexpr char32_t kLongS = 0x17F;
inline constexpr char32_t kKelvinSign = 0x212A;

constexpr bool is_lead_surrogate(char32_t c) { return (c & ~0x3FFU) == 0xD800; }
constexpr bool is_trail_surrogate(char32_t c) { return (c & ~0x3FFU) == 0xDC00; }
constexpr char32_t combine_surrogates(char32_t lead, char32_t trail) {
  return 0x10000 + ((lead & 0x3FF) << 10) + (trail & 0x3FF);
}
constexpr bool is_ascii_letter(char32_t c) { return (c | 0x20) - 'a' < 26; }
constexpr bool is_ascii_digit(char32_t c) { return c - '0' < 10; }
constexpr bool is_ascii_word(char32_t c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '_'; }

// Appends one or two code units.
void append_code_point(std::u16string& text, char32_t c);

// Lone surrogates become U+FFFD.
std::string to_utf8(std::u16string_view text);

// Whether a character may begin, or continue, a group name.
bool is_name_start(char32_t c);
bool is_name_part(char32_t c);

// How characters are compared: as they are, by upper case (`i`), or by simple case folding (`iu`, `iv`).
enum class CaseMode : uint8_t { kExact, kUpperCase, kFolded };

// ECMA-262, Canonicalize
char32_t canonicalize(char32_t c, CaseMode mode);

// The set, together with every character that compares equal to a member.
CharSet close_over_case(const CharSet& set, CaseMode mode);

// A property that `\p` can name.
struct Property {
  int32_t id;
  int32_t value;
  bool has_strings;
};

// Looks up `name=value`, or `value` alone if `name` is empty. Only the standard's exact spellings count.
std::optional<Property> find_property(const std::string& name, const std::string& value);

// The single characters that have a property. Longer strings that have it are added to `strings`.
CharSet property_members(Property property, std::vector<std::u32string>& strings);

}  // namespace tercel::regexp
