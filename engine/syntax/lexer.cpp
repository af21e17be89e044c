// Scans each kind of token, and decodes strings and templates.

#include "engine/syntax/lexer.h"

#include <double-conversion/string-to-double.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <array>

namespace tercel::syntax {
namespace {

constexpr const char* kInvalidToken = "Invalid or unexpected token";
constexpr const char* kInvalidUnicodeEscape = "Invalid Unicode escape sequence";
constexpr int kNotADigit = 36;

constexpr bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(int32_t c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr int digit_value(int32_t c) {
  if (is_digit(c)) return c - '0';
  return is_letter(c) ? (c | 0x20) - 'a' + 10 : kNotADigit;
}

constexpr auto kAsciiNameParts = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; c++) table[c] = is_letter(c) || is_digit(c) || c == '$' || c == '_';
  return table;
}();

constexpr bool is_ascii_name_part(uint32_t c) { return c < 256 && kAsciiNameParts[c]; }

bool is_name_start(int32_t c) {
  if (c < 128) return is_ascii_name_part(c) && !is_digit(c);
  return u_hasBinaryProperty(c, UCHAR_ID_START);
}

bool is_name_part(int32_t c) {
  if (c < 128) return is_ascii_name_part(c);
  return c == 0x200C || c == 0x200D || u_hasBinaryProperty(c, UCHAR_ID_CONTINUE);
}

// The radix that the letter after a leading zero selects, or 10.
constexpr int radix_of_prefix(int32_t letter) {
  switch (letter | 0x20) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

void append_code_point(std::u16string& units, int32_t c) {
  if (c > 0xFFFF) units.push_back(U16_LEAD(c));
  units.push_back(c > 0xFFFF ? U16_TRAIL(c) : c);
}

void refuse(Lexeme& token, const char* why) {
  token.type = Token::Illegal;
  token.complaint = why;
  token.end = token.start;
}

}  // namespace

template <typename Char>
void Lexer::scan(const Char* chars, uint32_t position, Lexeme& token) const {
  const uint32_t length = source_.length();
  const bool is_first = position == 0;
  const auto ahead = [&](uint32_t n) -> int32_t {
    return position + n < length ? chars[position + n] : kNothing;
  };
  const auto emit = [&](Token type, uint32_t size) {
    token.type = type;
    token.end = position + size;
  };
  // For an operator that a following `=` turns into an assignment.
  const auto emit_operator = [&](Token type, uint32_t size) {
    if (ahead(size) != '=') return emit(type, size);
    token.operation = type;
    emit(Token::CompoundAssign, size + 1);
  };
  const auto skip_line = [&] {
    while (position < length && !is_line_terminator(chars[position])) position++;
  };

  token = {};
  for (;;) {
    while (position < length && chars[position] == ' ') position++;
    token.start = position;
    if (position >= length) return emit(Token::End, 0);
    const Char c = chars[position];

    if (is_ascii_name_part(c)) {
      if (is_digit(c)) return scan_number(token);
      Text::Hasher hasher;
      do {
        hasher.add(chars[position++]);
      } while (position < length && is_ascii_name_part(chars[position]));
      if (ahead(0) == '\\' || ahead(0) >= 128) [[unlikely]]
        return scan_unusual_name(token);
      token.name = names_.intern(std::span(chars + token.start, chars + position), hasher.hash());
      token.word = token.name->word;
      return emit(token.name->token, 0);
    }

    switch (c) {
      case '\n':
      case '\r': token.after_newline = true; [[fallthrough]];
      case '\t':
      case '\v':
      case '\f': position++; continue;
      case '(': return emit(Token::LeftParen, 1);
      case ')': return emit(Token::RightParen, 1);
      case '[': return emit(Token::LeftBracket, 1);
      case ']': return emit(Token::RightBracket, 1);
      case '{': return emit(Token::LeftBrace, 1);
      case '}': return emit(Token::RightBrace, 1);
      case ';': return emit(Token::Semicolon, 1);
      case ',': return emit(Token::Comma, 1);
      case ':': return emit(Token::Colon, 1);
      case '~': return emit(Token::BitNot, 1);
      case '%': return emit_operator(Token::Percent, 1);
      case '^': return emit_operator(Token::BitXor, 1);
      case '"':
      case '\'': return scan_string(chars, token);
      case '`': return scan_template(token);
      case '*': return ahead(1) == '*' ? emit_operator(Token::StarStar, 2) : emit_operator(Token::Star, 1);
      case '&': return ahead(1) == '&' ? emit_operator(Token::And, 2) : emit_operator(Token::BitAnd, 1);
      case '|': return ahead(1) == '|' ? emit_operator(Token::Or, 2) : emit_operator(Token::BitOr, 1);
      case '+': return ahead(1) == '+' ? emit(Token::Increment, 2) : emit_operator(Token::Plus, 1);
      case '-':
        if (ahead(1) != '-') return emit_operator(Token::Minus, 1);
        if (ahead(2) != '>' || !allows_html_comments_ || !(token.after_newline || is_first)) {
          return emit(Token::Decrement, 2);
        }
        skip_line();
        continue;
      case '.':
        if (is_digit(ahead(1))) return scan_number(token);
        return ahead(1) == '.' && ahead(2) == '.' ? emit(Token::Ellipsis, 3) : emit(Token::Dot, 1);
      case '?':
        if (ahead(1) == '?') return emit_operator(Token::Coalesce, 2);
        return ahead(1) == '.' && !is_digit(ahead(2)) ? emit(Token::QuestionDot, 2)
                                                      : emit(Token::Question, 1);
      case '=':
        if (ahead(1) == '>') return emit(Token::Arrow, 2);
        if (ahead(1) != '=') return emit(Token::Assign, 1);
        return ahead(2) == '=' ? emit(Token::StrictEqual, 3) : emit(Token::Equal, 2);
      case '!':
        if (ahead(1) != '=') return emit(Token::Not, 1);
        return ahead(2) == '=' ? emit(Token::StrictNotEqual, 3) : emit(Token::NotEqual, 2);
      case '<':
        if (ahead(1) == '<') return emit_operator(Token::ShiftLeft, 2);
        if (ahead(1) == '=') return emit(Token::LessEqual, 2);
        if (ahead(1) != '!' || ahead(2) != '-' || ahead(3) != '-' || !allows_html_comments_) {
          return emit(Token::Less, 1);
        }
        skip_line();
        continue;
      case '>':
        if (ahead(1) == '=') return emit(Token::GreaterEqual, 2);
        if (ahead(1) != '>') return emit(Token::Greater, 1);
        return ahead(2) == '>' ? emit_operator(Token::ShiftRightUnsigned, 3)
                               : emit_operator(Token::ShiftRight, 2);
      case '/':
        if (ahead(1) == '/') {
          if (ahead(2) == '#' || ahead(2) == '@') scan_directive_comment(position + 3);
          skip_line();
          continue;
        }
        if (ahead(1) != '*') return emit_operator(Token::Slash, 1);
        for (position += 2; ahead(0) != '*' || ahead(1) != '/'; position++) {
          if (position >= length) return refuse(token, kInvalidToken);
          token.after_newline |= is_line_terminator(chars[position]);
        }
        position += 2;
        continue;
      case '#':
        if (position != 0 || ahead(1) != '!') return scan_unusual_name(token);
        skip_line();
        continue;
      default:
        if (is_line_terminator(c)) {
          token.after_newline = true;
        } else if (ahead(0) != 0xFEFF && u_charType(c) != U_SPACE_SEPARATOR) {
          return scan_unusual_name(token);
        }
        position++;
    }
  }
}

template void Lexer::scan(const uint8_t*, uint32_t, Lexeme&) const;
template void Lexer::scan(const char16_t*, uint32_t, Lexeme&) const;

// `position` follows `//#`. As in V8, a malformed sourceURL cancels an earlier one.
void Lexer::scan_directive_comment(uint32_t position) const {
  const auto is_blank = [&] { return at(position) == ' ' || at(position) == '\t'; };
  const auto is_at_end = [&] { return at(position) == kNothing || is_line_terminator(at(position)); };
  if (!is_blank()) return;
  for (const char expected : std::string_view("sourceURL=")) {
    if (at(++position) != expected) return;
  }
  for (position++; is_blank();) position++;
  const uint32_t start = position;
  while (!is_blank() && !is_at_end()) position++;
  const uint32_t end = position;
  while (is_blank()) position++;
  source_url_ = is_at_end() ? source_.slice(start, end) : Text();
}

int32_t Lexer::read_code_point(uint32_t& position) const {
  const int32_t first = at(position++);
  if (!U16_IS_LEAD(first) || !U16_IS_TRAIL(at(position))) return first;
  return U16_GET_SUPPLEMENTARY(first, at(position++));
}

// Private names, and names with escapes or characters outside ASCII.
void Lexer::scan_unusual_name(Lexeme& token) const {
  std::u16string units;
  uint32_t position = token.start;
  const bool is_private = at(position) == '#';
  if (is_private) units.push_back(at(position++));
  for (bool is_first = true;; is_first = false) {
    uint32_t next = position;
    int32_t c = read_code_point(next);
    const bool is_escape = c == '\\';
    if (is_escape) {
      if (at(next++) != 'u') return refuse(token, kInvalidUnicodeEscape);
      const Escape escape = read_unicode_escape(next);
      if (escape.error) return refuse(token, escape.error);
      c = escape.value;
      token.has_escape = true;
    }
    if (!(is_first ? is_name_start(c) : is_name_part(c))) {
      if (is_first || is_escape) return refuse(token, kInvalidToken);
      break;
    }
    append_code_point(units, c);
    position = next;
  }
  token.end = position;
  token.name = names_.intern(std::u16string_view(units));
  token.type = is_private ? Token::PrivateName : token.name->token;
  if (!token.has_escape) {
    token.word = token.name->word;
  } else if (token.name->token != Token::Identifier) {
    token.type = Token::EscapedKeyword;
  }
}

// Skips one or more digits with separators between them, or says what is wrong.
const char* Lexer::skip_digits(uint32_t& position, int radix) const {
  if (digit_value(at(position)) >= radix) return kInvalidToken;
  for (;;) {
    while (digit_value(at(position)) < radix) position++;
    if (at(position) != '_') return nullptr;
    if (at(++position) == '_') return "Only one underscore is allowed as numeric separator";
    if (digit_value(at(position)) >= radix) {
      return "Numeric separators are not allowed at the end of numeric literals";
    }
  }
}

void Lexer::scan_number(Lexeme& token) const {
  uint32_t position = token.start;
  const bool has_zero = at(position) == '0';
  int radix = has_zero ? radix_of_prefix(at(position + 1)) : 10;
  const char* error = nullptr;
  if (radix != 10) {
    position += 2;
    error = skip_digits(position, radix);
  } else if (has_zero && at(position + 1) == '_') {
    error = "Numeric separator can not be used after leading 0";
  } else if (has_zero && is_digit(at(position + 1))) {
    for (radix = 8; is_digit(at(position)); position++) {
      if (at(position) >= '8') radix = 10;
    }
    token.complaint = radix == 8 ? "Octal literals are not allowed in strict mode."
                                 : "Decimals with leading zeros are not allowed in strict mode.";
  } else if (at(position) != '.') {
    error = skip_digits(position, 10);
  }

  token.type = Token::Number;
  if (at(position) == 'n' && !token.complaint) {
    token.type = Token::BigInt;
    position++;
  } else if (radix == 10) {
    if (!error && at(position) == '.') {
      position++;
      if (is_digit(at(position))) error = skip_digits(position, 10);
    }
    if (!error && (at(position) | 0x20) == 'e') {
      position += at(position + 1) == '+' || at(position + 1) == '-' ? 2 : 1;
      error = skip_digits(position, 10);
    }
  }
  token.end = position;
  const int32_t next = read_code_point(position);
  if (!error && (is_digit(next) || next == '\\' || is_name_start(next))) error = kInvalidToken;
  if (error) refuse(token, error);
}

std::string Lexer::without_separators(uint32_t start, uint32_t end) const {
  std::string digits;
  for (uint32_t i = start; i < end; i++) {
    if (source_[i] != '_') digits.push_back(static_cast<char>(source_[i]));
  }
  return digits;
}

double Lexer::number_value(const Lexeme& token) const {
  using Converter = double_conversion::StringToDoubleConverter;
  std::string digits = without_separators(token.start, token.end);
  const int radix = digits[0] == '0' ? radix_of_prefix(digits[1]) : 10;
  if (radix == 8) {
    digits[1] = '0';
  } else if (radix == 2) {
    // The library reads octal but not binary, so regroup the bits in threes.
    std::string octal(1 + digits.size() / 3, '0');
    for (size_t bit = 0; bit < digits.size() - 2; bit++) {
      if (digits[digits.size() - 1 - bit] == '1') octal[octal.size() - 1 - bit / 3] += 1 << (bit % 3);
    }
    digits = std::move(octal);
  }
  const Converter converter(Converter::ALLOW_HEX | Converter::ALLOW_OCTALS, 0, 0, nullptr, nullptr);
  int used = 0;
  return converter.StringToDouble(digits.data(), static_cast<int>(digits.size()), &used);
}

Text Lexer::bigint_digits(const Lexeme& token, Arena& arena) const {
  const std::string digits = without_separators(token.start, token.end - 1);
  return arena.copy(Text(std::string_view(digits)));
}

int32_t Lexer::read_hex(uint32_t& position, int count) const {
  int32_t value = 0;
  for (; count > 0; count--) {
    if (digit_value(at(position)) >= 16) return kNothing;
    value = value * 16 + digit_value(at(position++));
  }
  return value;
}

// Starts after `\u`.
Lexer::Escape Lexer::read_unicode_escape(uint32_t& position) const {
  if (at(position) != '{') {
    const int32_t value = read_hex(position, 4);
    return {value, value == kNothing ? kInvalidUnicodeEscape : nullptr};
  }
  const uint32_t first = ++position;
  int32_t value = 0;
  while (digit_value(at(position)) < 16) {
    value = value * 16 + digit_value(at(position++));
    if (value > UCHAR_MAX_VALUE) return {.error = "Undefined Unicode code-point"};
  }
  if (position == first || at(position) != '}') return {.error = kInvalidUnicodeEscape};
  position++;
  return {value};
}

// Starts after the backslash.
Lexer::Escape Lexer::read_escape(uint32_t& position) const {
  const int32_t c = at(position++);
  switch (c) {
    case 'b': return {'\b'};
    case 'f': return {'\f'};
    case 'n': return {'\n'};
    case 'r': return {'\r'};
    case 't': return {'\t'};
    case 'v': return {'\v'};
    case 'u': return read_unicode_escape(position);
    case 'x': {
      const int32_t value = read_hex(position, 2);
      return {value, value == kNothing ? "Invalid hexadecimal escape sequence" : nullptr};
    }
    default: break;
  }
  if (c == '\r' && at(position) == '\n') position++;
  if (is_line_terminator(c)) return {};
  if (!is_digit(c)) return {c};
  if (c == '0' && !is_digit(at(position))) return {0};
  if (c >= '8') return {.value = c, .is_legacy = true};
  int32_t value = c - '0';
  for (int more = c <= '3' ? 2 : 1; more > 0 && digit_value(at(position)) < 8; more--) {
    value = value * 8 + digit_value(at(position++));
  }
  return {.value = value, .is_legacy = true};
}

template <typename Char>
void Lexer::scan_string(const Char* chars, Lexeme& token) const {
  const Char quote = chars[token.start];
  for (uint32_t position = token.start + 1; position < source_.length();) {
    const Char c = chars[position++];
    if (c == quote) {
      token.type = Token::String;
      token.end = position;
      return;
    }
    if (c == '\n' || c == '\r') break;
    if (c != '\\') continue;
    token.has_escape = true;
    uint32_t next = position;
    const Escape escape = read_escape(next);
    if (escape.error) return refuse(token, escape.error);
    if (escape.is_legacy) {
      token.complaint = chars[position] >= '8' ? "\\8 and \\9 are not allowed in strict mode."
                                               : "Octal escape sequences are not allowed in strict mode.";
    }
    position = next;
  }
  refuse(token, kInvalidToken);
}

void Lexer::scan_template(Lexeme& token) const {
  for (uint32_t position = token.start + 1; position < source_.length();) {
    const int32_t c = source_[position++];
    if (c == '`' || (c == '$' && at(position) == '{')) {
      token.type = c == '`' ? Token::TemplateEnd : Token::TemplatePart;
      token.end = c == '`' ? position : position + 1;
      return;
    }
    if (c == '\r' || c == '\\') token.has_escape = true;
    if (c != '\\') continue;
    const int32_t first = at(position);
    const Escape escape = read_escape(position);
    if (token.complaint) continue;
    token.complaint = escape.error;
    if (escape.is_legacy) {
      token.complaint = first >= '8' ? "\\8 and \\9 are not allowed in template strings."
                                     : "Octal escape sequences are not allowed in template strings";
    }
  }
  refuse(token, "Unexpected end of input");
}

Text Lexer::decode(const Lexeme& token, bool cooks, Arena& arena) const {
  const uint32_t end = token.end - (token.type == Token::TemplatePart ? 2 : 1);
  if (!token.has_escape) return source_.slice(token.start + 1, end);
  std::u16string units;
  for (uint32_t position = token.start + 1; position < end;) {
    int32_t c = source_[position++];
    if (c == '\r') {
      if (at(position) == '\n') position++;
      c = '\n';
    } else if (c == '\\' && cooks) {
      c = read_escape(position).value;
    }
    if (c != kNothing) append_code_point(units, c);
  }
  return arena.copy(Text(std::u16string_view(units)));
}

Text Lexer::string_value(const Lexeme& token, Arena& arena) const { return decode(token, true, arena); }
Text Lexer::raw_value(const Lexeme& token, Arena& arena) const { return decode(token, false, arena); }

uint32_t Lexer::rescan_regexp(Lexeme& token) const {
  uint32_t position = token.start + 1;
  for (bool in_class = false; in_class || at(position) != '/'; position++) {
    if (at(position) == '[' || at(position) == ']') in_class = at(position) == '[';
    if (at(position) == '\\') position++;
    if (at(position) == kNothing || is_line_terminator(at(position))) {
      refuse(token, "Invalid regular expression: missing /");
      return token.start;
    }
  }
  token.type = Token::RegExp;
  token.end = position + 1;
  for (uint32_t next = token.end; is_name_part(read_code_point(next));) token.end = next;
  if (at(token.end) == '\\') refuse(token, "Invalid regular expression flags");
  return position;
}

}  // namespace tercel::syntax
