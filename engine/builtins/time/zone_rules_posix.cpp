// Time zones that TZ spells out, as POSIX defines them and RFC 8536 extends them:
//
//   STD offset [DST [offset] [,date[/time],date[/time]]]

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "engine/builtins/time/calendar.h"
#include "engine/builtins/time/zone_rules.h"

namespace tercel {
namespace {

// When the clocks change in each year.
struct Change {
  // In local time before the change.
  int64_t local_time_in(int year) const {
    const auto midnight = [&](int in_month, int on_day) {
      return static_cast<int64_t>(make_date({double(year), double(in_month), double(on_day)}));
    };
    if (week == 0) return midnight(month, day) + time;
    // The fifth week stands for the last seven days.
    const int64_t first = week == 5 ? midnight(month + 1, -6) : midnight(month, 7 * week - 6);
    return first + (day - CivilTime(first).weekday + 7) % 7 * kMsPerDay + time;
  }

  int month = 0;  // From 0.
  int week = 0;   // From 1 to 5, and then `day` is a weekday. With 0 it counts from the start of the month.
  int day = 0;
  int64_t time = 2 * kMsPerHour;
};

struct PosixRules final : ZoneRules {
  int64_t offset_at(int64_t time) const override {
    if (daylight == standard) return standard;
    // The later of the two last changes is in force. Under daylight saving all year, they coincide.
    return last_before(time, start, standard) >= last_before(time, end, daylight) ? daylight : standard;
  }

  static int64_t last_before(int64_t time, const Change& change, int64_t offset) {
    // A change may lie up to a week outside its year.
    for (int year = CivilTime(time + 8 * kMsPerDay)[kYear];; --year) {
      if (const int64_t moment = change.local_time_in(year) - offset; moment <= time) return moment;
    }
  }

  int64_t standard = 0;
  int64_t daylight = 0;
  // Without dates, the C library takes those of the United States.
  Change start{.month = 2, .week = 2};
  Change end{.month = 10, .week = 1};
};

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  bool parse(PosixRules& rules) {
    skip_name();
    // TZ counts westwards.
    rules.standard = rules.daylight = -read_duration(kMaxOffsetHours);
    if (rest_.empty()) return is_valid_;
    skip_name();
    const bool has_offset = !rest_.empty() && rest_[0] != ',';
    rules.daylight = has_offset ? -read_duration(kMaxOffsetHours) : rules.standard + kMsPerHour;
    if (!rest_.empty()) {
      rules.start = read_change();
      rules.end = read_change();
    }
    return is_valid_ && rest_.empty();
  }

 private:
  static constexpr int kMaxOffsetHours = 24;
  static constexpr int kMaxChangeHours = 167;

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char c) { is_valid_ &= take(c); }

  // "CET", or "<+0530>".
  void skip_name() {
    const bool is_quoted = take('<');
    const auto is_in_name = [&](char c) { return is_quoted ? c != '>' : absl::ascii_isalpha(c); };
    const size_t length = std::ranges::find_if_not(rest_, is_in_name) - rest_.begin();
    is_valid_ &= length >= 3;
    rest_.remove_prefix(length);
    if (is_quoted) expect('>');
  }

  int read_number(int least, int most) {
    int number = least - 1;
    rest_.remove_prefix(std::from_chars(rest_.begin(), rest_.end(), number).ptr - rest_.begin());
    is_valid_ &= number >= least && number <= most;
    return std::clamp(number, least, most);
  }

  // [+-]hh[:mm[:ss]]
  int64_t read_duration(int most_hours) {
    const bool is_negative = !take('+') && take('-');
    int64_t total = read_number(0, most_hours) * kMsPerHour;
    if (take(':')) total += read_number(0, 59) * kMsPerMinute;
    if (take(':')) total += read_number(0, 59) * kMsPerSecond;
    return is_negative ? -total : total;
  }

  Change read_change() {
    constexpr int kDaysBeforeMarch = 59;
    Change change;
    expect(',');
    if (take('M')) {
      change.month = read_number(1, 12) - 1;
      expect('.');
      change.week = read_number(1, 5);
      expect('.');
      change.day = read_number(0, 6);
    } else if (take('J')) {
      // This form never counts 29 February.
      change.day = read_number(1, 365);
      if (change.day > kDaysBeforeMarch) change = {.month = 2, .day = change.day - kDaysBeforeMarch};
    } else {
      change.day = read_number(0, 365) + 1;
    }
    if (take('/')) change.time = read_duration(kMaxChangeHours);
    return change;
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

}  // namespace

std::unique_ptr<ZoneRules> ZoneRules::from_posix(std::string_view rule) {
  auto rules = std::make_unique<PosixRules>();
  return Parser(rule).parse(*rules) ? std::move(rules) : nullptr;
}

}  // namespace tercel
