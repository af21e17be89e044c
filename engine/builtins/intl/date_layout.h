#pragma once

// A short way to format the commonest dates and times: those of the Gregorian calendar, without the name of a
// zone. Each field is a number, or one of a few words, and those are read from ICU's output beforehand.

#include "engine/builtins/intl/date_patterns.h"
#include "engine/builtins/intl/parts.h"
#include "engine/builtins/time/calendar.h"

namespace tercel::intl {

// ICU 72 writes U+202F before AM and PM. So many programs expect a space that browsers put one back.
icu::UnicodeString with_plain_spaces(icu::UnicodeString text);

class DateLayout {
 public:
  // Null if the pattern has any other field. Unless it shows the zone, the calendar is in UTC.
  static std::unique_ptr<DateLayout> learn(const icu::SimpleDateFormat& format, const icu::Locale& locale,
                                           icu::Calendar& calendar, UErrorCode& status);

  // These take the time on the local clock, in milliseconds.
  Result<Value> to_string(int64_t local) const;
  Parts to_parts(int64_t local) const;

 private:
  struct Item {
    char16_t letter;  // Zero for a literal, which has one word.
    size_t count;
    std::string_view type;
    std::vector<std::u16string> words;  // By the field's value. A number has none.
  };

  // Calls `append(unit)` for each code unit.
  template <class Append>
  void write(const Item& item, const CivilTime& time, Append append) const;

  std::vector<Item> items_;
  std::u16string digits_;
};

}  // namespace tercel::intl
