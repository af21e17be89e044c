#pragma once

// What is available, and what each locale or region prefers. Call these under an IcuScope.

#include "engine/builtins/intl/icu_calls.h"
#include "engine/builtins/intl/language_tag.h"

namespace tercel::intl {

// Each is sorted.
NameList available_calendars();
NameList available_collations(UErrorCode& status);
NameList available_currencies(UErrorCode& status);
NameList available_numbering_systems(UErrorCode& status);
NameList available_time_zones();
NameList collations_of_locale(const icu::Locale& locale, UErrorCode& status);
NameList time_zones_of_region(const std::string& region, UErrorCode& status);

// Whether it is one of ten digits.
bool is_available_numbering_system(const std::string& name);
std::string default_numbering_system(const icu::Locale& locale, UErrorCode& status);

// ECMA-402, RegionPreference: the region whose customs a locale follows.
std::string preferred_region(const LanguageTag& tag);

constexpr std::string_view kHourCycles[] = {"h11", "h12", "h23", "h24"};
// The letter for the hour in a date pattern, for each of those.
constexpr std::u16string_view kHourLetters = u"KhHk";

// These two start with the most usual, and are never empty.
NameList calendars_of_region(const std::string& region, UErrorCode& status);
std::vector<std::string_view> hour_cycles_of(const std::string& language, const std::string& region);

// Monday is 1, and Sunday 7.
struct Week {
  int first_day = 1;
  std::vector<int> weekend;
};
Week week_of_region(const std::string& region, UErrorCode& status);

}  // namespace tercel::intl
