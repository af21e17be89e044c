#pragma once

// The characters and numbers that ISO 8601's dates, times and durations are made of.

#include <optional>

#include "engine/builtins/temporal/records.h"
#include "engine/value/string.h"

namespace tercel::temporal {

class Scanner {
 public:
  explicit Scanner(StringView text) : text_(text) {}

 protected:
  static bool is_digit(char16_t unit) { return unit >= '0' && unit <= '9'; }

  size_t position() const { return position_; }
  void rewind(size_t position) { position_ = position; }
  StringView text_from(size_t start) const { return text_.substring(start, position_); }
  bool at_end() const { return position_ == text_.length(); }
  // Zero at the end.
  char16_t peek() const { return at_end() ? u'\0' : text_[position_]; }
  char16_t next() { return text_[position_++]; }

  bool take(char16_t expected) {
    if (peek() != expected) return false;
    ++position_;
    return true;
  }
  // In either case.
  bool take_letter(char16_t upper_case) { return take(upper_case) || take(upper_case - 'A' + 'a'); }

  // A separator and up to nine digits, in billionths.
  std::optional<int64_t> read_fraction() {
    const size_t start = position_;
    if ((!take('.') && !take(',')) || !is_digit(peek())) {
      rewind(start);
      return std::nullopt;
    }
    int64_t fraction = 0;
    for (int64_t place = kNsPerSecond / 10; place > 0 && is_digit(peek()); place /= 10)
      fraction += (next() - '0') * place;
    return fraction;
  }

 private:
  StringView text_;
  size_t position_ = 0;
};

}  // namespace tercel::temporal
