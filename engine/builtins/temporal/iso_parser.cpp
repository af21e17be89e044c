// Dates and times as text: ISO 8601, with the annotations of RFC 9557. Methods are named for the productions
// of ECMA-262's grammar.

#include "engine/builtins/temporal/iso_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "engine/builtins/temporal/scanner.h"

namespace tercel::temporal {
namespace {

bool is_letter(char16_t unit) { return unit < 0x80 && absl::ascii_isalpha(unit); }

// A method that fails may leave the position anywhere.
class Parser : Scanner {
 public:
  using Scanner::Scanner;

  const char* problem() const { return problem_; }

  std::optional<ParsedText> parse(Goal goal) {
    const auto allows = [&](Goal form) { return goal == form || goal == Goal::kAny; };
    const bool is_valid = (annotated(&Parser::date_time) && suits(goal)) ||
                          (allows(Goal::kTime) && annotated(&Parser::time_alone)) ||
                          (allows(Goal::kYearMonth) && annotated(&Parser::year_month) && is_iso_calendar()) ||
                          (allows(Goal::kMonthDay) && annotated(&Parser::month_day) && is_iso_calendar());
    return is_valid ? std::optional(result_) : std::nullopt;
  }

  std::optional<int64_t> parse_utc_offset() {
    return utc_offset() && at_end() ? result_.offset_ns : std::nullopt;
  }
  bool is_time_zone_identifier() { return time_zone_identifier() && at_end(); }

 private:
  struct Clock {
    int64_t nanoseconds = 0;
    bool has_seconds = false;
  };

  bool fail(const char* problem) {
    problem_ = problem;
    return false;
  }

  bool annotated(bool (Parser::*form)()) {
    rewind(0);
    result_ = {};
    return (this->*form)() && annotations() && at_end();
  }

  bool suits(Goal goal) {
    if (goal == Goal::kAny) return true;
    if (goal == Goal::kInstant) return result_.has_z || result_.offset_ns || fail("it has no offset or Z");
    const bool has_zone = !result_.zone.empty();
    if (goal == Goal::kZonedDateTime) return has_zone || fail("it has no time zone in brackets");
    if (goal == Goal::kTime && !result_.time) return fail("it has no time");
    return !result_.has_z || (goal == Goal::kRelativeTo && has_zone) || fail("Z marks an exact time");
  }

  bool is_iso_calendar() {
    return result_.calendar.empty() || absl::EqualsIgnoreCase(result_.calendar.to_utf8(), "iso8601") ||
           fail("in that calendar it needs a whole date");
  }

  bool number(int digits, int32_t& value) {
    for (value = 0; digits > 0; --digits) {
      if (!is_digit(peek())) return false;
      value = value * 10 + (next() - '0');
    }
    return true;
  }

  bool year() {
    int32_t& year = result_.date.year;
    if (take('+')) return number(6, year);
    if (!take('-')) return number(4, year);
    if (!number(6, year)) return false;
    year = -year;
    return year != 0;
  }

  bool month() {
    return number(2, result_.date.month) && result_.date.month >= 1 && result_.date.month <= 12;
  }

  bool day() {
    IsoDate& date = result_.date;
    return number(2, date.day) && date.day >= 1 &&
           date.epoch_days() < first_day_of_month(date.year, date.month);
  }

  bool year_month() {
    if (!year()) return false;
    take('-');
    return month();
  }

  bool month_day() {
    if (take('-') && !take('-')) return false;
    if (!month()) return false;
    take('-');
    return day();
  }

  bool date_time() {
    if (!year()) return false;
    const bool is_extended = take('-');
    if (!month() || take('-') != is_extended || !day()) return false;
    if (!take_letter('T') && !take(' ')) return true;
    if (!time()) return false;
    result_.has_z = take_letter('Z');
    return result_.has_z || optional_offset();
  }

  // hh[:mm[:ss[.fffffffff]]], or the same without colons.
  std::optional<Clock> clock(int last_second) {
    int32_t field = 0;
    if (!number(2, field) || field > 23) return std::nullopt;
    Clock clock = {field * kNsPerHour};
    const bool is_extended = peek() == ':';
    const auto has_more = [&] { return is_extended ? take(':') : is_digit(peek()); };
    if (!has_more()) return clock;
    if (!number(2, field) || field > 59) return std::nullopt;
    clock.nanoseconds += field * kNsPerMinute;
    if (!has_more()) return clock;
    if (!number(2, field) || field > last_second) return std::nullopt;
    return Clock{clock.nanoseconds + std::min(field, 59) * kNsPerSecond + read_fraction().value_or(0), true};
  }

  bool time() {
    // A leap second is read as the second before.
    const std::optional<Clock> time = clock(60);
    if (time) result_.time = Time{time->nanoseconds};
    return time.has_value();
  }

  bool at_sign() const { return peek() == '+' || peek() == '-'; }
  bool optional_offset() { return !at_sign() || utc_offset(); }

  bool utc_offset() {
    if (!at_sign()) return false;
    const int sign = next() == '-' ? -1 : 1;
    const std::optional<Clock> offset = clock(59);
    if (!offset) return false;
    result_.offset_ns = sign * offset->nanoseconds;
    result_.offset_has_seconds = offset->has_seconds;
    return true;
  }

  bool time_alone() {
    const bool has_designator = take_letter('T');
    if (!time() || !optional_offset()) return false;
    if (has_designator) return true;
    for (const auto form : {&Parser::year_month, &Parser::month_day}) {
      Parser other(text_from(0));
      if ((other.*form)() && other.at_end()) return fail("it could be a date, so it needs a leading T");
    }
    return true;
  }

  bool time_zone_identifier() {
    if (at_sign()) {
      next();
      const std::optional<Clock> offset = clock(59);
      return offset && !offset->has_seconds;
    }
    const auto at_leading = [&] { return is_letter(peek()) || peek() == '.' || peek() == '_'; };
    do {
      if (!at_leading()) return false;
      while (at_leading() || is_digit(peek()) || at_sign()) next();
    } while (take('/'));
    return true;
  }

  void optional_time_zone_annotation() {
    const size_t bracket = position();
    if (!take('[')) return;
    take('!');
    const size_t start = position();
    if (time_zone_identifier() && peek() == ']') {
      result_.zone = text_from(start);
      next();
    } else {
      rewind(bracket);
    }
  }

  // Each of these two is empty if it is ill-formed.
  StringView annotation_key() {
    const size_t start = position();
    const auto at_leading = [&] { return (peek() >= 'a' && peek() <= 'z') || peek() == '_'; };
    if (!at_leading()) return {};
    while (at_leading() || is_digit(peek()) || peek() == '-') next();
    return text_from(start);
  }

  StringView annotation_value() {
    const size_t start = position();
    const auto at_alphanumeric = [&] { return is_letter(peek()) || is_digit(peek()); };
    do {
      if (!at_alphanumeric()) return {};
      while (at_alphanumeric()) next();
    } while (take('-'));
    return text_from(start);
  }

  bool annotations() {
    optional_time_zone_annotation();
    bool is_calendar_critical = false;
    while (take('[')) {
      const bool is_critical = take('!');
      const StringView key = annotation_key();
      const StringView value = take('=') ? annotation_value() : StringView();
      if (key.empty() || value.empty() || !take(']')) return fail("an annotation is ill-formed");
      if (key != "u-ca") {
        if (is_critical) return fail("a critical annotation is unknown");
      } else if (result_.calendar.empty()) {
        result_.calendar = value;
        is_calendar_critical = is_critical;
      } else if (is_critical || is_calendar_critical) {
        return fail("a critical calendar is not the only one");
      }
    }
    return true;
  }

  ParsedText result_;
  const char* problem_ = nullptr;
};

}  // namespace

Result<ParsedText> parse_iso(Realm& realm, Value text, Goal goal) {
  static constexpr const char* kGoalNames[] = {"date", "date with a time zone", "date",          "instant",
                                               "time", "year and month",        "month and day", "string"};
  const char* name = kGoalNames[static_cast<size_t>(goal)];
  if (!text.is_string())
    return throw_type_error(realm, describe(text) + " is neither an object nor an ISO 8601 " + name);
  Parser parser(TRY(to_string(realm, text))->view());
  if (const std::optional<ParsedText> parsed = parser.parse(goal)) return *parsed;
  const std::string cause = parser.problem() ? std::string(": ") + parser.problem() : "";
  return throw_range_error(realm, describe(text) + " is not a valid ISO 8601 " + name + cause);
}

std::optional<ParsedText> try_parse_iso(StringView text, Goal goal) { return Parser(text).parse(goal); }

std::optional<int64_t> parse_utc_offset(StringView text) { return Parser(text).parse_utc_offset(); }

bool is_time_zone_identifier(StringView text) { return Parser(text).is_time_zone_identifier(); }

}  // namespace tercel::temporal
