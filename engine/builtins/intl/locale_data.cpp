// Reads lists and preferences from ICU's data, and gives them the standard's names.

#include "engine/builtins/intl/locale_data.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <unicode/calendar.h>
#include <unicode/coll.h>
#include <unicode/numsys.h>
#include <unicode/ucurr.h>

#include <algorithm>

#include "engine/builtins/temporal/calendar_id.h"
#include "engine/builtins/time/zone_identifiers.h"

namespace tercel::intl {
namespace {

NameList to_collation_types(NameList names) {
  std::erase_if(names, [](const std::string& name) { return name == "standard" || name == "search"; });
  for (std::string& name : names) name = canonical_keyword_value("co", name);
  sort_without_duplicates(names);
  return names;
}

// ECMA-402, CanonicalUnicodeSubdivision: the region that the value of "rg" or "sd" lies in, or empty.
std::string region_of_subdivision(const std::string* value) {
  if (!value || value->empty() || value->find('-') != std::string::npos) return "";
  const size_t length = absl::ascii_isdigit(value->front()) ? 3 : 2;
  const std::string region = value->substr(0, length);
  if (!is_region_subtag(region) || value->size() == length || value->size() > length + 4) return "";
  LanguageId id{"und", "", region};
  UErrorCode status = U_ZERO_ERROR;
  id.canonicalize(status);
  return id.region;
}

icu::Locale locale_of_region(const std::string& region) { return {"en", region.c_str()}; }

}  // namespace

NameList available_collations(UErrorCode& status) {
  return to_collation_types(names_of(icu::Collator::getKeywordValues("collation", status), status));
}

NameList collations_of_locale(const icu::Locale& locale, UErrorCode& status) {
  return to_collation_types(
      names_of(icu::Collator::getKeywordValuesForLocale("collation", locale, UBool{false}, status), status));
}

// Those that have a name.
NameList available_currencies(UErrorCode& status) {
  icu::LocalUResourceBundlePointer names(ures_open(U_ICUDATA_NAME "-curr", "en", &status));
  names.adoptInstead(ures_getByKey(names.getAlias(), "Currencies", nullptr, &status));
  NameList codes;
  while (U_SUCCESS(status) && ures_hasNext(names.getAlias())) {
    const icu::LocalUResourceBundlePointer entry(ures_getNextResource(names.getAlias(), nullptr, &status));
    if (U_SUCCESS(status)) codes.emplace_back(ures_getKey(entry.getAlias()));
  }
  sort_without_duplicates(codes);
  return codes;
}

NameList available_numbering_systems(UErrorCode& status) {
  NameList names = names_of(icu::NumberingSystem::getAvailableNames(status), status);
  std::erase_if(names, std::not_fn(is_available_numbering_system));
  sort_without_duplicates(names);
  return names;
}

bool is_available_numbering_system(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::NumberingSystem> system(
      icu::NumberingSystem::createInstanceByName(name.c_str(), status));
  return U_SUCCESS(status) && !system->isAlgorithmic();
}

std::string default_numbering_system(const icu::Locale& locale, UErrorCode& status) {
  const std::unique_ptr<icu::NumberingSystem> system(icu::NumberingSystem::createInstance(locale, status));
  return U_SUCCESS(status) ? system->getName() : "";
}

std::string preferred_region(const LanguageTag& tag) {
  std::string chosen = region_of_subdivision(tag.keyword("rg"));
  if (!chosen.empty() &&
      !read_resource(nullptr, "supplementalData", "timeData/" + chosen + "/preferred").empty())
    return chosen;
  if (!tag.id.region.empty()) return tag.id.region;
  std::string region = region_of_subdivision(tag.keyword("sd"));
  if (region.empty()) region = tag.id.maximized().region;
  return region.empty() ? "001" : region;
}

NameList calendars_of_region(const std::string& region, UErrorCode& status) {
  NameList names = names_of(
      icu::Calendar::getKeywordValuesForLocale("calendar", locale_of_region(region), UBool{true}, status),
      status);
  for (std::string& name : names) name = canonical_keyword_value("ca", name);
  const NameList available = available_calendars();
  std::erase_if(names, [&](const std::string& name) { return !std::ranges::binary_search(available, name); });
  if (names.empty()) names.emplace_back("gregory");
  return names;
}

std::vector<std::string_view> hour_cycles_of(const std::string& language, const std::string& region) {
  std::vector<std::string_view> cycles;
  for (const std::string& place : {absl::StrCat(language, "_", region), region}) {
    for (const char* list : {"/preferred", "/allowed"}) {
      for (const icu::UnicodeString& letters :
           read_resource(nullptr, "supplementalData", absl::StrCat("timeData/", place, list))) {
        const size_t index = kHourLetters.find(letters[0]);
        if (index != std::u16string_view::npos) cycles.push_back(kHourCycles[index]);
      }
    }
  }
  cycles.emplace_back("h23");
  return cycles;
}

Week week_of_region(const std::string& region, UErrorCode& status) {
  const std::unique_ptr<icu::Calendar> calendar(
      icu::Calendar::createInstance(*icu::TimeZone::getGMT(), locale_of_region(region), status));
  Week week;
  for (int day = 1; day <= 7 && U_SUCCESS(status); ++day) {
    const auto icu_day = static_cast<UCalendarDaysOfWeek>(day % 7 + UCAL_SUNDAY);
    if (calendar->getFirstDayOfWeek(status) == icu_day) week.first_day = day;
    if (calendar->getDayOfWeekType(icu_day, status) != UCAL_WEEKDAY) week.weekend.push_back(day);
  }
  return week;
}

NameList available_calendars() {
  return {std::begin(temporal::kCalendarIdentifiers), std::end(temporal::kCalendarIdentifiers)};
}

NameList available_time_zones() {
  const std::vector<std::string_view> names = primary_time_zone_identifiers();
  return {names.begin(), names.end()};
}

NameList time_zones_of_region(const std::string& region, UErrorCode& status) {
  NameList names;
  for (const std::string& name :
       names_of(icu::TimeZone::createTimeZoneIDEnumeration(UCAL_ZONE_TYPE_CANONICAL_LOCATION, region.c_str(),
                                                           nullptr, status),
                status)) {
    if (const std::optional<TimeZone> zone = TimeZone::named(name))
      names.push_back(zone->primary().identifier());
  }
  sort_without_duplicates(names);
  return names;
}

}  // namespace tercel::intl
