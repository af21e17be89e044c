// The standard's format is tried first. Text that leaves it before a `T` goes on as loose text, where each
// number and word fills whichever part of the date, the clock or the zone it fits. That takes what V8 takes:
// "March 9, 2024 5:05 PM EST", "3/9/24", "2024-03-09 17:05", "Sat, 09 Mar 2024 17:05:00 +0100 (CET)".

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <cmath>
#include <optional>
#include <utility>

#include "engine/builtins/date/date_text.h"
#include "engine/builtins/time/calendar.h"
#include "engine/builtins/time/time_zone.h"
#include "engine/value/number_text.h"

namespace tercel {
namespace {

struct Token {
  enum class Kind : uint8_t { kEnd, kNumber, kSymbol, kSpace, kMonthName, kZoneName, kHalfOfDay, kWord };

  bool is(char16_t wanted) const { return symbol == wanted; }
  bool is_sign() const { return is('+') || is('-'); }
  int sign() const { return is('-') ? -1 : 1; }
  bool is_number() const { return kind == Kind::kNumber; }
  bool is_end() const { return kind == Kind::kEnd; }

  Kind kind = Kind::kEnd;
  // A number; a month from 1; or the hours that a zone or "pm" adds.
  int value = 0;
  // The one character of a symbol or, in lower case, of a word.
  char16_t symbol = 0;
  StringView text;
};
using Kind = Token::Kind;

constexpr struct {
  std::string_view name;
  Kind kind;
  int hours;
} kKeywords[] = {
    {"am", Kind::kHalfOfDay, 0},  {"pm", Kind::kHalfOfDay, 12}, {"z", Kind::kZoneName, 0},
    {"ut", Kind::kZoneName, 0},   {"utc", Kind::kZoneName, 0},  {"gmt", Kind::kZoneName, 0},
    {"edt", Kind::kZoneName, -4}, {"est", Kind::kZoneName, -5}, {"cdt", Kind::kZoneName, -5},
    {"cst", Kind::kZoneName, -6}, {"mdt", Kind::kZoneName, -6}, {"mst", Kind::kZoneName, -7},
    {"pdt", Kind::kZoneName, -7}, {"pst", Kind::kZoneName, -8},
};

class Scanner {
 public:
  explicit Scanner(StringView text) : text_(text), next_(scan()) {}

  const Token& peek() const { return next_; }
  Token next() { return std::exchange(next_, scan()); }
  bool skip(char symbol) { return next_.is(symbol) && !next().is_end(); }
  // Takes a number of exactly this many digits, if it lies in the range.
  std::optional<int> take_digits(size_t count, int min, int max) {
    if (!next_.is_number() || next_.text.length() != count || next_.value < min || next_.value > max)
      return std::nullopt;
    return next().value;
  }

 private:
  static bool is_letter(char16_t unit) { return unit >= 'A' && !is_white_space(unit); }

  template <class Test>
  StringView take_while(Test test) {
    const size_t start = index_;
    while (index_ < text_.length() && test(text_[index_])) ++index_;
    return text_.substring(start, index_);
  }

  Token scan() {
    if (index_ == text_.length() || text_[index_] == 0) return {};
    const char16_t unit = text_[index_];
    if (is_decimal_digit(unit)) return number(take_while(is_decimal_digit));
    if (is_letter(unit)) return word(take_while(is_letter));
    if (is_white_space(unit)) return {.kind = Kind::kSpace, .text = take_while(is_white_space)};
    // Parentheses hold a comment, and nest.
    size_t depth = 0;
    do {
      if (text_[index_] == '(') ++depth;
      if (text_[index_] == ')' && depth > 0) --depth;
    } while (++index_ < text_.length() && depth > 0);
    return {.kind = Kind::kSymbol, .symbol = unit};
  }

  static Token number(StringView digits) {
    // Nine significant digits fit an int, and are already too many for any field.
    int value = 0;
    for (size_t i = 0; i < digits.length() && value < 100'000'000; ++i)
      value = value * 10 + (digits[i] - '0');
    return {.kind = Kind::kNumber, .value = value, .text = digits};
  }

  static Token word(StringView letters) {
    std::string start;
    for (size_t i = 0; i < letters.length() && i < 4; ++i) {
      start += letters[i] < 128 ? absl::ascii_tolower(letters[i]) : '?';
    }
    const char16_t symbol = start.size() == 1 ? start[0] : 0;
    for (int month = 1; month <= 12 && start.size() >= 3; ++month) {
      if (absl::StartsWithIgnoreCase(start, kMonthNames[month - 1])) return {Kind::kMonthName, month};
    }
    for (const auto& keyword : kKeywords) {
      if (start == keyword.name) return {keyword.kind, keyword.hours, symbol};
    }
    return {Kind::kWord, 0, symbol};
  }

  StringView text_;
  size_t index_ = 0;
  Token next_;
};

// The digits after a decimal point, as milliseconds.
int to_milliseconds(StringView digits) {
  int value = 0;
  for (size_t i = 0; i < 3; ++i) value = value * 10 + (i < digits.length() ? digits[i] - '0' : 0);
  return value;
}

// Numbers in the order that they were written.
template <size_t kSize>
struct Parts {
  bool add(int value) {
    if (count == kSize) return false;
    values[count++] = value;
    return true;
  }
  bool empty() const { return count == 0; }
  void close() { count = kSize; }

  std::array<int, kSize> values;
  size_t count = 0;
};

class DateParser {
 public:
  explicit DateParser(StringView text) : scanner_(text) {}

  double parse() {
    const bool has_standard_date = read_standard_date();
    if (has_standard_date && scanner_.peek().is_end()) {
      set_zone(0);
      return time_value(true);
    }
    if (has_standard_date && scanner_.skip('t')) return read_standard_time() ? time_value(true) : NAN;
    has_number_ = !date_.empty();
    while (!scanner_.peek().is_end()) {
      if (!read_loose(scanner_.next())) return NAN;
    }
    return time_value(false);
  }

 private:
  struct Zone {
    int sign;
    int hours;
    std::optional<int> minutes;
  };

  template <class Target>
  bool read_field(Target& parts, size_t digits, int min, int max) {
    const std::optional<int> value = scanner_.take_digits(digits, min, max);
    return value && parts.add(*value);
  }

  bool read_standard_date() {
    if (scanner_.peek().is_sign()) {
      const int sign = scanner_.next().sign();
      const std::optional<int> year = scanner_.take_digits(6, 0, 999'999);
      if (!year || (sign < 0 && *year == 0)) return false;
      date_.add(sign * *year);
    } else if (!read_field(date_, 4, 0, 9999)) {
      return false;
    }
    if (!scanner_.skip('-')) return true;
    return read_field(date_, 2, 1, 12) && (!scanner_.skip('-') || read_field(date_, 2, 1, 31));
  }

  bool read_standard_time() {
    if (!read_field(clock_, 2, 0, 24) || !scanner_.skip(':') || !read_field(clock_, 2, 0, 59)) return false;
    if (scanner_.skip(':')) {
      if (!read_field(clock_, 2, 0, 59)) return false;
      if (scanner_.skip('.') && !read_fraction()) return false;
    }
    if (scanner_.skip('z')) {
      set_zone(0);
    } else if (scanner_.peek().is_sign() && !read_standard_offset()) {
      return false;
    }
    return scanner_.peek().is_end();
  }

  bool read_standard_offset() {
    const int sign = scanner_.next().sign();
    if (const std::optional<int> both = scanner_.take_digits(4, 0, 2359)) {
      zone_ = {sign, *both / 100, *both % 100};
      return *both % 100 < 60;
    }
    const std::optional<int> hours = scanner_.take_digits(2, 0, 23);
    if (!hours || !scanner_.skip(':')) return false;
    zone_ = {sign, *hours, scanner_.take_digits(2, 0, 59)};
    return zone_->minutes.has_value();
  }

  bool read_fraction() {
    if (!scanner_.peek().is_number()) return false;
    clock_.add(to_milliseconds(scanner_.next().text));
    clock_.close();
    return true;
  }

  bool read_loose(const Token& token) {
    switch (token.kind) {
      case Kind::kNumber: return read_loose_number(token.value);
      case Kind::kSymbol:
        if (token.is_sign() && (!clock_.empty() || zone_is_utc())) return read_loose_offset(token.sign());
        return !has_number_ || !(token.is_sign() || token.is(')'));
      case Kind::kMonthName:
        named_month_ = token.value;
        scanner_.skip('-');
        return true;
      case Kind::kZoneName:
        if (!has_number_) break;
        set_zone(token.value);
        return true;
      case Kind::kHalfOfDay:
        if (clock_.empty()) break;
        half_of_day_ = token.value;
        return true;
      case Kind::kWord: break;
      case Kind::kSpace:
      case Kind::kEnd: return true;
    }
    // Other words, such as a weekday, may come before the first number if they stand apart from it.
    return !has_number_ && !scanner_.peek().is_number();
  }

  bool read_loose_number(int number) {
    has_number_ = true;
    if (scanner_.skip(':')) {
      if (scanner_.skip(':')) return clock_.empty() && clock_.add(number) && clock_.add(0);
      scanner_.skip('.');
      return clock_.add(number);
    }
    if (scanner_.skip('.') && continues_clock(number)) return clock_.add(number) && read_fraction();
    if (zone_ && !zone_->minutes && number < 60) {
      zone_->minutes = number;
      return true;
    }
    if (continues_clock(number)) {
      clock_.add(number);
      clock_.close();
      const Token& after = scanner_.peek();
      return after.is_end() || after.kind == Kind::kSpace || after.is('z') || after.is_sign();
    }
    scanner_.skip('-');
    return date_.add(number);
  }

  bool read_loose_offset(int sign) {
    const Token digits = scanner_.peek().is_number() ? scanner_.next() : Token();
    if (scanner_.peek().is(':')) {
      zone_ = {sign, digits.value, std::nullopt};
      return true;
    }
    const size_t length = digits.text.length();
    zone_ = length <= 2 ? Zone{sign, digits.value, 0} : Zone{sign, digits.value / 100, digits.value % 100};
    return length >= 1 && length <= 4;
  }

  bool continues_clock(int number) const {
    return clock_.count == 3 ? number < 1000 : (clock_.count == 1 || clock_.count == 2) && number < 60;
  }
  bool zone_is_utc() const { return zone_ && zone_->hours == 0 && zone_->minutes == 0; }
  void set_zone(int hours) { zone_ = {hours < 0 ? -1 : 1, std::abs(hours), 0}; }

  bool resolve_date(bool is_standard, DateFields& fields) const {
    const auto [first, second, third] = date_.values;
    const bool starts_with_year = is_standard || first < 1 || first > 31;
    int year = starts_with_year ? first : named_month_ ? second : third;
    const int month = named_month_.value_or(starts_with_year ? second : first);
    const int day = named_month_ ? (starts_with_year ? second : first) : (starts_with_year ? third : second);
    if (!is_standard && year >= 0 && year < 100) year += year < 50 ? 2000 : 1900;
    fields[kYear] = year;
    fields[kMonth] = month - 1;
    fields[kDay] = day;
    return !date_.empty() && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  }

  bool resolve_clock(DateFields& fields) const {
    auto [hour, minute, second, millisecond] = clock_.values;
    if (half_of_day_) {
      if (hour > 12) return false;
      hour = hour % 12 + *half_of_day_;
    }
    fields[kHour] = hour;
    fields[kMinute] = minute;
    fields[kSecond] = second;
    fields[kMillisecond] = millisecond;
    if (hour == 24) return minute == 0 && second == 0 && millisecond == 0;
    return hour < 24 && minute < 60 && second < 60 && millisecond < 1000;
  }

  double time_value(bool is_standard) const {
    DateFields fields;
    if (!resolve_date(is_standard, fields) || !resolve_clock(fields)) return NAN;
    const double time = make_date(fields);
    if (!zone_) return time_clip(local_to_utc(time));
    const int64_t offset = zone_->hours * kMsPerHour + zone_->minutes.value_or(0) * kMsPerMinute;
    return time_clip(time - static_cast<double>(zone_->sign * offset));
  }

  Scanner scanner_;
  // A missing part of the date is 1, so a missing year is 2001.
  Parts<3> date_{{1, 1, 1}};
  Parts<4> clock_{};
  std::optional<int> named_month_;
  std::optional<int> half_of_day_;
  std::optional<Zone> zone_;
  bool has_number_ = false;
};

}  // namespace

double parse_date(StringView text) { return DateParser(text).parse(); }

}  // namespace tercel
