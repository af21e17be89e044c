// The names of the tz database, and which of them are primary.
//
// ICU lists the names, and groups them as ECMA-402 does, with at least one zone for each country. The
// system's zone.tab adds the zones that are newer than ICU.

#include "engine/builtins/time/zone_identifiers.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <unicode/strenum.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "engine/base/fork_guard.h"
#include "engine/builtins/time/calendar.h"

namespace tercel {

class NamedZone {
 public:
  constexpr explicit NamedZone(std::string_view name) : name_(name) {}

  std::string_view name() const { return name_; }
  const NamedZone& primary() const;
  // Only for a primary zone.
  const ZoneRules& rules() const;

 private:
  std::string_view name_;
  mutable std::atomic<const NamedZone*> primary_ = nullptr;
  mutable std::atomic<const ZoneRules*> rules_ = nullptr;
};

namespace {

constexpr std::pair<std::string_view, std::string_view> kSuccessors[] = {
    // ICU keeps the first spelling of a name for ever.
    {"Africa/Asmera", "Africa/Asmara"},
    {"America/Buenos_Aires", "America/Argentina/Buenos_Aires"},
    {"America/Catamarca", "America/Argentina/Catamarca"},
    {"America/Coral_Harbour", "America/Atikokan"},
    {"America/Cordoba", "America/Argentina/Cordoba"},
    {"America/Godthab", "America/Nuuk"},
    {"America/Indianapolis", "America/Indiana/Indianapolis"},
    {"America/Jujuy", "America/Argentina/Jujuy"},
    {"America/Louisville", "America/Kentucky/Louisville"},
    {"America/Mendoza", "America/Argentina/Mendoza"},
    {"Asia/Calcutta", "Asia/Kolkata"},
    {"Asia/Katmandu", "Asia/Kathmandu"},
    {"Asia/Rangoon", "Asia/Yangon"},
    {"Asia/Saigon", "Asia/Ho_Chi_Minh"},
    {"Atlantic/Faeroe", "Atlantic/Faroe"},
    {"Europe/Kiev", "Europe/Kyiv"},
    {"Pacific/Enderbury", "Pacific/Kanton"},
    {"Pacific/Ponape", "Pacific/Pohnpei"},
    {"Pacific/Truk", "Pacific/Chuuk"},
    // These are links in the database, and zones of their own in ICU 72.
    {"America/Montreal", "America/Toronto"},
    {"America/Nipigon", "America/Toronto"},
    {"America/Pangnirtung", "America/Iqaluit"},
    {"America/Rainy_River", "America/Winnipeg"},
    {"America/Santa_Isabel", "America/Tijuana"},
    {"America/Thunder_Bay", "America/Toronto"},
    {"America/Yellowknife", "America/Edmonton"},
    {"Asia/Choibalsan", "Asia/Ulaanbaatar"},
    {"Australia/Currie", "Australia/Hobart"},
    {"Europe/Uzhgorod", "Europe/Kyiv"},
    {"Europe/Zaporozhye", "Europe/Kyiv"},
    {"Pacific/Johnston", "Pacific/Honolulu"},
    {"CET", "Europe/Brussels"},
    {"CST6CDT", "America/Chicago"},
    {"EET", "Europe/Athens"},
    {"EST", "America/Panama"},
    {"EST5EDT", "America/New_York"},
    {"HST", "Pacific/Honolulu"},
    {"MET", "Europe/Brussels"},
    {"MST", "America/Phoenix"},
    {"MST7MDT", "America/Denver"},
    {"PST8PDT", "America/Los_Angeles"},
    {"WET", "Europe/Lisbon"},
    // The database links these across a border, which ECMA-402 does not.
    {"Africa/Timbuktu", "Africa/Bamako"},
    {"America/Virgin", "America/St_Thomas"},
    {"Antarctica/South_Pole", "Antarctica/McMurdo"},
    {"Atlantic/Jan_Mayen", "Arctic/Longyearbyen"},
    {"Iceland", "Atlantic/Reykjavik"},
    {"Pacific/Yap", "Pacific/Chuuk"},
    // The standard's own.
    {"Etc/GMT", "UTC"},
    {"Etc/UTC", "UTC"},
};

constinit const NamedZone kUtc("UTC");

// Of the names that ICU lists.
bool is_in_database(const std::string& name) {
  if (name.size() == 3) return is_known_to_icu(name);
  return !name.starts_with("SystemV/") && name != "Factory" && name != "US/Pacific-New" &&
         name != "Canada/East-Saskatchewan";
}

// From the folder that Abseil takes the rules from.
std::vector<std::string> names_in_zone_tab() {
  constexpr size_t kNameColumn = 2;
  const char* folder = std::getenv("TZDIR");
  const std::string path = std::string(folder && *folder ? folder : "/usr/share/zoneinfo") + "/zone.tab";
  std::vector<std::string> names;
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return names;
  for (char line[512]; std::fgets(line, sizeof line, file);) {
    const std::vector<absl::string_view> columns = absl::StrSplit(line, absl::ByAnyChar("\t\n"));
    if (line[0] != '#' && columns.size() > kNameColumn) names.emplace_back(columns[kNameColumn]);
  }
  std::fclose(file);
  return names;
}

// By name in lower case.
using ZoneTable = absl::flat_hash_map<std::string, const NamedZone*>;

const ZoneTable& zone_table() {
  return made_once([] {
    static auto* const names = new std::vector(names_in_zone_tab());
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::StringEnumeration> listed(icu::TimeZone::createEnumeration(status));
    while (const char* name = listed ? listed->next(nullptr, status) : nullptr) {
      if (is_in_database(name)) names->emplace_back(name);
    }
    ZoneTable table = {{"utc", &kUtc}};
    for (const std::string& name : *names) {
      const NamedZone*& zone = table[absl::AsciiStrToLower(name)];
      if (!zone) zone = new NamedZone(name);
    }
    return table;
  });
}

const NamedZone* find_named(std::string_view name) {
  constexpr size_t kLongerThanAnyName = 256;
  if (name.size() >= kLongerThanAnyName) return nullptr;
  const std::string key = absl::AsciiStrToLower(std::string(name));
  if (key == "utc") return &kUtc;
  const auto found = zone_table().find(key);
  return found == zone_table().end() ? nullptr : found->second;
}

// Empty if ICU does not have the zone.
std::string primary_name(std::string_view name) {
  std::string canonical;
  if (successor_of_zone(name).empty()) {
    const ForkGuard guard;
    icu::UnicodeString text;
    UErrorCode status = U_ZERO_ERROR;
    icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(name), text, status).toUTF8String(canonical);
    name = canonical;
  }
  const std::string_view successor = successor_of_zone(name);
  return std::string(successor.empty() ? name : successor);
}

std::optional<int> read_two_digits(std::string_view text, int most) {
  if (text.size() != 2 || !std::ranges::all_of(text, absl::ascii_isdigit)) return std::nullopt;
  const int number = (text[0] - '0') * 10 + (text[1] - '0');
  return number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace

const NamedZone& NamedZone::primary() const {
  if (!primary_) {
    const NamedZone* found = this == &kUtc ? this : find_named(primary_name(name_));
    primary_ = found ? found : this;
  }
  return *primary_;
}

const ZoneRules& NamedZone::rules() const {
  if (!rules_) [[unlikely]] {
    const ForkGuard guard;
    if (!rules_) {
      std::unique_ptr<ZoneRules> rules = ZoneRules::named(std::string(name_));
      // As for TZ, a zone whose file has gone means UTC.
      rules_ = (rules ? std::move(rules) : ZoneRules::fixed(0)).release();
    }
  }
  return *rules_;
}

TimeZone::TimeZone() : TimeZone(&kUtc, 0) {}

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  const NamedZone* zone = find_named(name);
  return zone ? std::optional(TimeZone(zone, 0)) : std::nullopt;
}

std::optional<TimeZone> TimeZone::find(std::string_view identifier) {
  if (!identifier.starts_with('+') && !identifier.starts_with('-')) return named(identifier);
  const std::optional<int> hours = read_two_digits(identifier.substr(1, 2), 23);
  if (!hours) return std::nullopt;
  const std::string_view rest = identifier.substr(3);
  const std::optional<int> minutes = rest.empty() ? 0 : read_two_digits(rest.substr(rest[0] == ':'), 59);
  if (!minutes) return std::nullopt;
  return from_offset_minutes((*hours * 60 + *minutes) * (identifier[0] == '-' ? -1 : 1));
}

std::string TimeZone::identifier() const {
  if (named_) return std::string(named_->name());
  const int minutes = std::abs(offset_minutes_);
  return absl::StrFormat("%c%02d:%02d", offset_minutes_ < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

TimeZone TimeZone::primary() const { return named_ ? TimeZone(&named_->primary(), 0) : *this; }

bool TimeZone::equals(TimeZone other) const {
  return offset_minutes_ == other.offset_minutes_ && primary().named_ == other.primary().named_;
}

int64_t TimeZone::offset_at(int64_t time) const {
  if (!named_ || named_ == &kUtc) return offset_minutes_ * kMsPerMinute;
  return named_->primary().rules().offset_at(time);
}

std::optional<int64_t> TimeZone::transition(int64_t time, TimeDirection direction) const {
  return named_ ? named_->primary().rules().transition(time, direction) : std::nullopt;
}

std::vector<std::string_view> primary_time_zone_identifiers() {
  std::vector<std::string_view> names;
  for (const auto& [key, zone] : zone_table()) {
    if (&zone->primary() == zone) names.push_back(zone->name());
  }
  std::ranges::sort(names);
  return names;
}

std::string_view successor_of_zone(std::string_view name) {
  for (const auto& [old_name, successor] : kSuccessors) {
    if (name == old_name) return successor;
  }
  return {};
}

}  // namespace tercel
