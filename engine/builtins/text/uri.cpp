// ECMA-262, the URI handling functions, and Annex B's escape and unescape.

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "engine/builtins/common/builtin.h"
#include "engine/value/number_text.h"

namespace tercel {
namespace {

class AsciiSet {
 public:
  constexpr AsciiSet with(std::string_view members) const {
    AsciiSet result = *this;
    for (const char member : members) result.bits_[member / 64] |= uint64_t{1} << member % 64;
    return result;
  }
  bool has(char32_t unit) const { return unit < 128 && (bits_[unit / 64] >> unit % 64 & 1); }

 private:
  uint64_t bits_[2] = {};
};

constexpr std::string_view kSeparators = ";/?:@&=+$,#";
constexpr AsciiSet kNothing;
constexpr AsciiSet kWord = kNothing.with(kDigitCharacters).with("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
constexpr AsciiSet kReserved = kNothing.with(kSeparators);
constexpr AsciiSet kPlainInComponent = kWord.with("-.!~*'()");
constexpr AsciiSet kPlainInUri = kPlainInComponent.with(kSeparators);
constexpr AsciiSet kPlainInEscape = kWord.with("@*+-./");

Thrown throw_malformed(Realm& realm) {
  return throw_error(realm, Intrinsic::kURIErrorPrototype, "URI malformed");
}

void append_hex(StringBuilder& out, uint32_t value, int digits) {
  while (digits-- > 0) out.append("0123456789ABCDEF"[value >> 4 * digits & 15]);
}

// Negative unless that many hexadecimal digits start at `index`.
int read_hex(StringView text, size_t index, size_t digits) {
  if (index + digits > text.length()) return -1;
  int value = 0;
  for (size_t i = index; i < index + digits; ++i) {
    if (digit_value(text[i]) >= 16) return -1;
    value = value * 16 + digit_value(text[i]);
  }
  return value;
}

// Negative unless "%XX" starts at `index`.
int read_escaped_byte(StringView text, size_t index) {
  return index < text.length() && text[index] == '%' ? read_hex(text, index + 1, 2) : -1;
}

// Copies the argument, but for the units that `is_plain` refuses. There `rewrite(text, index, out)` takes
// over, and says how many units it used, or 0 if they are malformed.
template <class IsPlain, class Rewrite>
Result<Value> transform(Realm& realm, Value argument, IsPlain is_plain, Rewrite rewrite) {
  String* string = TRY(to_string(realm, argument));
  const StringView text = string->view();
  StringBuilder out;
  for (size_t index = 0; index < text.length() && !out.failed();) {
    TRY(runtime().poll());
    const size_t start = index;
    while (index < text.length() && is_plain(text[index])) ++index;
    if (index - start == text.length()) return string;
    if (index != start) out.append(text.substring(start, index));
    if (index == text.length()) break;
    const size_t used = rewrite(text, index, out);
    if (used == 0) return throw_malformed(realm);
    index += used;
  }
  return out.finish();
}

size_t encode_code_point(StringView text, size_t index, StringBuilder& out) {
  UChar32 code_point = 0;
  size_t end = index;
  U16_NEXT(text, end, text.length(), code_point);
  if (U_IS_SURROGATE(code_point)) return 0;
  uint8_t bytes[U8_MAX_LENGTH];
  size_t count = 0;
  U8_APPEND_UNSAFE(bytes, count, code_point);
  for (size_t i = 0; i < count; ++i) {
    out.append('%');
    append_hex(out, bytes[i], 2);
  }
  return end - index;
}

template <const AsciiSet& kPreserved>
size_t decode_code_point(StringView text, size_t index, StringBuilder& out) {
  constexpr size_t kEscapeLength = 3;
  const int lead = read_escaped_byte(text, index);
  if (lead < 0) return 0;
  if (kPreserved.has(lead)) {
    out.append(text.substring(index, index + kEscapeLength));
    return kEscapeLength;
  }
  uint8_t bytes[U8_MAX_LENGTH] = {static_cast<uint8_t>(lead)};
  const int count = 1 + U8_COUNT_TRAIL_BYTES(lead);
  for (int i = 1; i < count; ++i) {
    const int trail = read_escaped_byte(text, index + i * kEscapeLength);
    if (trail < 0) return 0;
    bytes[i] = trail;
  }
  UChar32 code_point = 0;
  int end = 0;
  U8_NEXT(bytes, end, count, code_point);  // NOLINT(bugprone-inc-dec-in-conditions): it is ICU's macro.
  if (code_point < 0) return 0;
  out.append_code_point(code_point);
  return count * kEscapeLength;
}

size_t escape_unit(StringView text, size_t index, StringBuilder& out) {
  const bool is_wide = text[index] > 0xFF;
  out.append(is_wide ? "%u" : "%");
  append_hex(out, text[index], is_wide ? 4 : 2);
  return 1;
}

size_t unescape_unit(StringView text, size_t index, StringBuilder& out) {
  const bool is_wide = index + 1 < text.length() && text[index + 1] == 'u';
  const int unit = is_wide ? read_hex(text, index + 2, 4) : read_hex(text, index + 1, 2);
  out.append(static_cast<char16_t>(unit < 0 ? '%' : unit));
  return unit < 0 ? 1 : is_wide ? 6 : 3;
}

template <const AsciiSet& kPlain, auto kRewrite>
Result<Value> encode(Realm& realm, CallArgs args) {
  return transform(realm, args[0], [](char16_t unit) { return kPlain.has(unit); }, kRewrite);
}

template <auto kRewrite>
Result<Value> decode(Realm& realm, CallArgs args) {
  return transform(realm, args[0], [](char16_t unit) { return unit != '%'; }, kRewrite);
}

constexpr std::pair<Intrinsic, Method> kFunctions[] = {
    {Intrinsic::kDecodeUri, {"decodeURI", 1, decode<decode_code_point<kReserved>>}},
    {Intrinsic::kDecodeUriComponent, {"decodeURIComponent", 1, decode<decode_code_point<kNothing>>}},
    {Intrinsic::kEncodeUri, {"encodeURI", 1, encode<kPlainInUri, encode_code_point>}},
    {Intrinsic::kEncodeUriComponent, {"encodeURIComponent", 1, encode<kPlainInComponent, encode_code_point>}},
    {Intrinsic::kEscape, {"escape", 1, encode<kPlainInEscape, escape_unit>}},
    {Intrinsic::kUnescape, {"unescape", 1, decode<unescape_unit>}},
};

}  // namespace

void install_uri_functions(Realm& realm) {
  for (const auto& [id, method] : kFunctions) realm.set_intrinsic(id, create_method(realm, method));
}

}  // namespace tercel
