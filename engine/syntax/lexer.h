#pragma once

// From source text to tokens, one at a time.

#include <cstdint>

#include "engine/syntax/arena.h"
#include "engine/syntax/names.h"
#include "engine/syntax/text.h"
#include "engine/syntax/token.h"

namespace tercel::syntax {

// One token and its place.
struct Lexeme {
  Token type = Token::End;
  // The operator of a CompoundAssign.
  Token operation = Token::End;
  // Which word an identifier is, if it is written without escapes.
  Word word = Word::None;
  bool after_newline = false;
  // Whether the value of a string or template differs from its source.
  bool has_escape = false;
  uint32_t start = 0;
  uint32_t end = 0;
  // Set for identifiers, keywords and private names, and null otherwise.
  Name* name = nullptr;
  // Why the token is Illegal, why strict code refuses a number or string, or why a template needs a tag.
  const char* complaint = nullptr;
};

// Cuts source into tokens. It keeps no position, so the parser looks ahead or skips by naming an offset.
// Values of literals are worked out only on request, since checking a function needs few of them.
class Lexer {
 public:
  Lexer(Text source, NameTable& names, bool is_module)
      : source_(source), names_(names), allows_html_comments_(!is_module) {}

  // Reads the first token at or after `position`. A slash is read as an operator.
  void scan(uint32_t position, Lexeme& token) const {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the scan knows the length.
    if (source_.is_wide()) return scan(source_.utf16().data(), position, token);
    scan(source_.latin1().data(), position, token);
  }

  // Reads the token again as a regular expression, and returns the offset of its closing slash.
  uint32_t rescan_regexp(Lexeme& token) const;
  // Reads a piece of a template that opens with the token's first character, a backquote or a closing brace.
  void scan_template(Lexeme& token) const;

  double number_value(const Lexeme& token) const;
  // The digits of a BigInt with their radix prefix, without separators or suffix.
  Text bigint_digits(const Lexeme& token, Arena& arena) const;
  // The value of a string, or the cooked value of a template piece that has no complaint.
  Text string_value(const Lexeme& token, Arena& arena) const;
  // The raw value of a template piece.
  Text raw_value(const Lexeme& token, Arena& arena) const;

  // What the last `//# sourceURL=` comment that has been scanned gives.
  Text source_url() const { return source_url_; }

 private:
  static constexpr int32_t kNothing = -1;

  // The result of reading one backslash escape. A line continuation has no value.
  struct Escape {
    int32_t value = kNothing;
    const char* error = nullptr;
    bool is_legacy = false;
  };

  template <typename Char>
  void scan(const Char* chars, uint32_t position, Lexeme& token) const;
  template <typename Char>
  void scan_string(const Char* chars, Lexeme& token) const;
  void scan_directive_comment(uint32_t position) const;
  void scan_unusual_name(Lexeme& token) const;
  void scan_number(Lexeme& token) const;
  const char* skip_digits(uint32_t& position, int radix) const;
  Escape read_escape(uint32_t& position) const;
  Escape read_unicode_escape(uint32_t& position) const;
  int32_t read_hex(uint32_t& position, int count) const;
  int32_t read_code_point(uint32_t& position) const;
  Text decode(const Lexeme& token, bool cooks, Arena& arena) const;
  std::string without_separators(uint32_t start, uint32_t end) const;
  int32_t at(uint32_t position) const { return position < source_.length() ? source_[position] : kNothing; }

  Text source_;
  NameTable& names_;
  bool allows_html_comments_;
  mutable Text source_url_;
};

}  // namespace tercel::syntax
