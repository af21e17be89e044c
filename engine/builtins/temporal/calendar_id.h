#pragma once

// The calendars that Temporal has, and their identifiers.

#include <cstdint>
#include <optional>
#include <string_view>

namespace tercel::temporal {

enum class Calendar : uint8_t {
  kBuddhist,
  kChinese,
  kCoptic,
  kDangi,
  kEthioaa,
  kEthiopic,
  kGregory,
  kHebrew,
  kIndian,
  kIslamicCivil,
  kIslamicTbla,
  kIslamicUmalqura,
  kIso8601,
  kJapanese,
  kPersian,
  kRoc,
};

// In the order of Calendar, which is sorted.
inline constexpr std::string_view kCalendarIdentifiers[] = {
    "buddhist", "chinese", "coptic",        "dangi",        "ethioaa",          "ethiopic", "gregory",
    "hebrew",   "indian",  "islamic-civil", "islamic-tbla", "islamic-umalqura", "iso8601",  "japanese",
    "persian",  "roc"};

constexpr std::string_view calendar_identifier(Calendar calendar) {
  return kCalendarIdentifiers[static_cast<size_t>(calendar)];
}

// For an identifier or an alias, in lower case.
constexpr std::optional<Calendar> find_calendar(std::string_view identifier) {
  if (identifier == "islamicc") return Calendar::kIslamicCivil;
  if (identifier == "ethiopic-amete-alem") return Calendar::kEthioaa;
  for (size_t i = 0; i < std::size(kCalendarIdentifiers); ++i) {
    if (identifier == kCalendarIdentifiers[i]) return static_cast<Calendar>(i);
  }
  return std::nullopt;
}

}  // namespace tercel::temporal
