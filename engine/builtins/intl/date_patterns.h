#pragma once

// From the components that Intl.DateTimeFormat is asked for to a pattern of UTS #35, such as "M/d/y, h:mm a",
// and back.

#include <unicode/dtptngen.h>
#include <unicode/smpdtfmt.h>

#include <array>

#include "engine/builtins/intl/cache.h"
#include "engine/builtins/intl/options.h"

namespace tercel::intl {

// A set of components, in the order of the standard's table.
using ComponentSet = uint16_t;
constexpr ComponentSet kHasWeekday = 1 << 0;
constexpr ComponentSet kHasEra = 1 << 1;
constexpr ComponentSet kHasYear = 1 << 2;
constexpr ComponentSet kHasMonth = 1 << 3;
constexpr ComponentSet kHasDay = 1 << 4;
constexpr ComponentSet kHasDayPeriod = 1 << 5;
constexpr ComponentSet kHasHour = 1 << 6;
constexpr ComponentSet kHasMinute = 1 << 7;
constexpr ComponentSet kHasSecond = 1 << 8;
constexpr ComponentSet kHasFraction = 1 << 9;
constexpr ComponentSet kHasZoneName = 1 << 10;

// A run of one letter, or else literal text.
struct PatternItem {
  char16_t letter = 0;
  size_t count = 0;
  std::u16string text;
};
std::vector<PatternItem> parse_pattern(const icu::UnicodeString& pattern);

// The type of the part that a letter stands for.
std::string_view date_part_type(char16_t letter);

// The form of each component that is present, such as "numeric" or "long".
class Components {
 public:
  static Result<Components> read(Options& options);
  static Components of_pattern(const icu::UnicodeString& pattern);

  ComponentSet present() const;
  Components only(ComponentSet kept) const;
  // Gives these their default forms, unless they are present.
  Components with_defaults(ComponentSet added) const;
  void describe(Description& description) const;
  // The input of DateTimePatternGenerator.
  icu::UnicodeString skeleton(Choice hour_cycle) const;

 private:
  std::array<Choice, 11> forms_;
};

// A locale's patterns in one calendar. Call its methods under an IcuScope.
struct PatternSource : State {
  static constexpr size_t kBytes = 64 << 10;

  static Result<std::shared_ptr<PatternSource>> of(Realm& realm, const icu::Locale& locale);

  std::unique_ptr<icu::SimpleDateFormat> for_components(const Components& components, Choice hour_cycle,
                                                        UErrorCode& status) const;
  // ECMA-402, DateTimeStyleFormat and AdjustDateTimeStyleFormat. One style may be empty.
  std::unique_ptr<icu::SimpleDateFormat> for_styles(Choice date_style, Choice time_style,
                                                    ComponentSet allowed, Choice hour_cycle,
                                                    UErrorCode& status) const;

  icu::Locale locale;
  std::unique_ptr<icu::DateTimePatternGenerator> generator;
};

constexpr Choice kDateTimeStyles[] = {"full", "long", "medium", "short"};

}  // namespace tercel::intl
