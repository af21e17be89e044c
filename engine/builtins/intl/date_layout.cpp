// Learns the words and digits of a date pattern from ICU, and writes dates with them.

#include "engine/builtins/intl/date_layout.h"

#include <unicode/numsys.h>

#include <charconv>

namespace tercel::intl {
namespace {

constexpr std::u16string_view kNumberLetters = u"ydhHkKmsS";

// For a field that is a word, a time at which it has each of its values in turn.
std::vector<int64_t> sample_times(char16_t letter) {
  constexpr int64_t kFirstSunday = 3 * kMsPerDay;
  const auto series = [](int64_t first, int64_t step, int count) {
    std::vector<int64_t> times(count);
    for (int i = 0; i < count; ++i) times[i] = first + i * step;
    return times;
  };
  switch (letter) {
    case 'G': return {first_day_of_month(0, 0) * kMsPerDay, 0};
    case 'M':
    case 'L': return series(0, 31 * kMsPerDay, 12);
    case 'E':
    case 'e':
    case 'c': return series(kFirstSunday, kMsPerDay, 7);
    case 'a': return series(0, 12 * kMsPerHour, 2);
    default: return {};
  }
}

// UTS #35, the date field symbol table. For a word this is its index.
int field_value(char16_t letter, size_t count, const CivilTime& time) {
  switch (letter) {
    case 'G': return time[kYear] > 0;
    case 'y': {
      const int year = time[kYear] > 0 ? time[kYear] : 1 - time[kYear];
      return count == 2 ? year % 100 : year;
    }
    case 'M':
    case 'L': return time[kMonth];
    case 'd': return time[kDay];
    case 'E':
    case 'e':
    case 'c': return time.weekday;
    case 'a': return time[kHour] / 12;
    case 'h': return (time[kHour] + 11) % 12 + 1;
    case 'H': return time[kHour];
    case 'k': return (time[kHour] + 23) % 24 + 1;
    case 'K': return time[kHour] % 12;
    case 'm': return time[kMinute];
    case 's': return time[kSecond];
    case 'S': return time[kMillisecond] / (count == 1 ? 100 : count == 2 ? 10 : 1);
    default: return 0;
  }
}

std::u16string to_word(const icu::UnicodeString& text) {
  return std::u16string(view_of(with_plain_spaces(text)));
}

}  // namespace

icu::UnicodeString with_plain_spaces(icu::UnicodeString text) {
  for (int32_t i = text.indexOf(u'\u202F'); i >= 0; i = text.indexOf(u'\u202F', i)) text.setCharAt(i, ' ');
  return text;
}

std::unique_ptr<DateLayout> DateLayout::learn(const icu::SimpleDateFormat& format, const icu::Locale& locale,
                                              icu::Calendar& calendar, UErrorCode& status) {
  const std::unique_ptr<icu::NumberingSystem> system(icu::NumberingSystem::createInstance(locale, status));
  if (U_FAILURE(status) || system->getDescription().length() != 10) return nullptr;
  auto layout = std::make_unique<DateLayout>();
  layout->digits_ = to_word(system->getDescription());
  icu::SimpleDateFormat one_field(format);
  icu::UnicodeString pattern;
  for (const auto& [letter, count, text] : parse_pattern(format.toPattern(pattern))) {
    Item& item = layout->items_.emplace_back(Item{letter, count, letter ? date_part_type(letter) : kLiteral});
    if (!letter) item.words.push_back(to_word(text.c_str()));
    for (const int64_t time : sample_times(letter)) {
      calendar.setTime(static_cast<UDate>(time), status);
      icu::UnicodeString word;
      icu::FieldPosition no_field(icu::FieldPosition::DONT_CARE);
      one_field.applyPattern(icu::UnicodeString(count, letter, count));
      item.words.push_back(to_word(one_field.format(calendar, word, no_field)));
    }
    // A pattern may have other digits for one field.
    const bool is_number = kNumberLetters.find(letter) != std::u16string_view::npos &&
                           format.getNumberFormatForField(letter) == format.getNumberFormat();
    if (item.words.empty() && !is_number) return nullptr;
  }
  return layout;
}

template <class Append>
void DateLayout::write(const Item& item, const CivilTime& time, Append append) const {
  const int value = field_value(item.letter, item.count, time);
  if (!item.words.empty()) {
    for (const char16_t unit : item.words[value]) append(unit);
    return;
  }
  char text[16];
  const size_t length = std::to_chars(text, std::end(text), value).ptr - text;
  for (size_t i = length; i < item.count; ++i) append(digits_[0]);
  for (size_t i = 0; i < length; ++i) append(digits_[text[i] - '0']);
}

Result<Value> DateLayout::to_string(int64_t local) const {
  const CivilTime time(local);
  StringBuilder text;
  for (const Item& item : items_) write(item, time, [&](char16_t unit) { text.append(unit); });
  return text.finish();
}

Parts DateLayout::to_parts(int64_t local) const {
  const CivilTime time(local);
  Parts parts;
  parts.reserve(items_.size());
  for (const Item& item : items_) {
    parts.push_back({item.type});
    write(item, time, [&](char16_t unit) { parts.back().value += unit; });
  }
  return parts;
}

}  // namespace tercel::intl
