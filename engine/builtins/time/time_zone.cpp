// Finds the local time zone, and converts between local time and UTC.

#include "engine/builtins/time/time_zone.h"

#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>
#include <unicode/locid.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <map>

#include "engine/base/fork_guard.h"
#include "engine/base/process.h"
#include "engine/builtins/time/calendar.h"
#include "engine/builtins/time/zone_rules.h"
#include "engine/vm/core/runtime.h"

namespace tercel {
namespace {

constexpr const char* kSystemZoneFile = "/etc/localtime";
constexpr std::string_view kPrefix = "TZ=";

// "Asia/Tokyo", from that or from a path such as "/usr/share/zoneinfo/posix/Asia/Tokyo", or a link to one.
std::string database_name(const std::string& setting) {
  constexpr std::string_view kFolder = "zoneinfo/";
  const bool may_be_link = setting.starts_with('/') && setting.find(kFolder) == std::string::npos;
  std::string name = may_be_link ? link_target(setting.c_str()) : "";
  if (name.empty()) name = setting;
  if (const size_t at = name.rfind(kFolder); at != std::string::npos) name.erase(0, at + kFolder.size());
  return std::string(absl::StripPrefix(absl::StripPrefix(name, "posix/"), "right/"));
}

// Null if ICU does not have the zone.
std::unique_ptr<icu::TimeZone> icu_zone(const std::string& name) {
  using Zone = std::unique_ptr<icu::TimeZone>;
  if (is_known_to_icu(name)) return Zone(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name)));
  // The system's file may be a copy of some zone's, which ICU finds.
  return Zone(name == kSystemZoneFile ? icu::TimeZone::detectHostTimeZone() : nullptr);
}

// What a zone is called in English, which only ICU knows.
class ZoneNames {
 public:
  explicit ZoneNames(const std::string& name) : zone_(icu_zone(name)) {
    if (!zone_) return;
    icu::UnicodeString identifier;
    zone_->getID(identifier).toUTF8String(identifier_);
    for (const int is_daylight : {0, 1}) {
      icu::UnicodeString text;
      zone_->getDisplayName(static_cast<UBool>(is_daylight), icu::TimeZone::LONG, icu::Locale::getUS(), text);
      // For want of a name, ICU gives today's offset.
      if (!text.startsWith(u"GMT", 3)) text.toUTF8String(names_[is_daylight]);
    }
  }

  const std::string& identifier() const { return identifier_; }

  // Empty unless a name fits this offset. ICU says which season it is, since in the tz database it is
  // Ireland's winter that departs from standard time.
  std::string at(int64_t time, int64_t offset) const {
    if (!zone_) return "";
    int32_t standard = 0;
    int32_t saving = 0;
    UErrorCode status = U_ZERO_ERROR;
    zone_->getOffset(static_cast<UDate>(time), UBool{false}, standard, saving, status);
    return offset == standard ? names_[0] : offset == standard + saving ? names_[1] : "";
  }

 private:
  std::unique_ptr<icu::TimeZone> zone_;
  std::string identifier_;
  std::string names_[2];  // In standard time, and under daylight saving.
};

// What one value of TZ means, or one runtime's option. Zones are never freed.
class LocalZone {
 public:
  // `variable` is "TZ=...", or empty if there is none.
  static LocalZone& of_variable(const std::string& variable) { return of(variable, variable); }
  static LocalZone& of_option(const std::string& option) {
    return of(option, option, TimeZone::find(option).value_or(TimeZone()).primary());
  }

  // It is read as the C library does: a zone, or else a rule, or else UTC.
  explicit LocalZone(const std::string& variable) : source_(variable) {
    const std::string setting(variable.empty() ? kSystemZoneFile
                                               : absl::StripPrefix(variable.c_str() + kPrefix.size(), ":"));
    name_ = database_name(setting);
    if (const std::string_view successor = successor_of_zone(name_); !successor.empty())
      rules_ = ZoneRules::named(std::string(successor));
    if (!rules_) rules_ = ZoneRules::named(setting);
    if (!rules_ && name_ != setting) rules_ = ZoneRules::named(name_);
    if (!rules_) rules_ = ZoneRules::from_posix(setting);
    if (!rules_) rules_ = ZoneRules::named(name_ = "UTC");
  }

  LocalZone(const std::string& option, TimeZone zone)
      : source_(option),
        name_(zone.identifier()),
        rules_(zone.is_offset() ? ZoneRules::fixed(zone.offset_at(0)) : ZoneRules::named(name_)) {
    if (!rules_) rules_ = ZoneRules::fixed(0);
  }

  const std::string& source() const { return source_; }
  const ZoneRules& rules() const { return *rules_; }

  TimeZone time_zone() {
    std::optional<TimeZone> zone = TimeZone::named(name_);
    if (!zone) zone = TimeZone::named(names().identifier());
    if (zone) return zone->primary();
    const int64_t minutes = rules().offset_at(static_cast<int64_t>(current_time())) / kMsPerMinute;
    return TimeZone::from_offset_minutes(std::clamp<int64_t>(minutes, -kMaxOffsetMinutes, kMaxOffsetMinutes));
  }

  const ZoneNames& names() {
    if (!names_) {
      const ForkGuard guard;
      if (!names_) names_ = new ZoneNames(name_);
    }
    return *names_;
  }

 private:
  template <class... Arguments>
  static LocalZone& of(const std::string& source, const Arguments&... arguments) {
    const ForkGuard guard;
    static auto* const zones = new std::map<std::string, LocalZone>;
    return zones->try_emplace(source, arguments...).first->second;
  }

  std::string source_;
  std::string name_;
  std::unique_ptr<ZoneRules> rules_;
  std::atomic<const ZoneNames*> names_ = nullptr;
};

// A thread's view of the local zone, which follows the runtime that it has entered. `tzset` tells no one, and
// `getenv` takes longer than the rest of `getHours`, so this remembers where TZ was in the environment and
// looks only there. If there was none it looks at the end, where one would be added.
class LocalZoneCache {
 public:
  LocalZone& zone() {
    if (!is_current()) [[unlikely]]
      refresh();
    return *zone_;
  }

  // Scripts tend to read several fields of one date, and dates that lie close together. No zone changes twice
  // in an hour, so one whose ends agree has one offset.
  int64_t offset_at(int64_t time) {
    const ZoneRules& rules = zone().rules();
    if (time >= known_from_ && time <= known_until_) return known_offset_;
    const bool is_near = time > known_until_ && time - kMsPerHour <= known_until_;
    known_offset_ = rules.offset_at(time);
    known_from_ = time;
    known_until_ = is_near && rules.offset_at(time + kMsPerHour) == known_offset_ ? time + kMsPerHour : time;
    return known_offset_;
  }

 private:
  static constexpr int64_t kNoTime = INT64_MIN;

  bool is_current() const {
    if (!zone_) return false;
    if (const std::string& option = Runtime::current().options.time_zone; is_option_ || !option.empty())
      return is_option_ && option == zone_->source();
    if (environment_entries() != environment_) return false;
    if (!environment_) return true;
    if (*slot_ != entry_) return false;
    // The host may rewrite a string that it has given to `putenv`.
    if (entry_) return std::strcmp(entry_, zone_->source().c_str()) == 0;
    return slot_ == environment_ || slot_[-1] == previous_entry_;
  }

  [[gnu::cold]] void refresh() {
    known_from_ = known_until_ = kNoTime;
    const std::string& option = Runtime::current().options.time_zone;
    is_option_ = !option.empty();
    if (is_option_) {
      zone_ = &LocalZone::of_option(option);
      return;
    }
    slot_ = environment_ = environment_entries();
    entry_ = nullptr;
    for (; slot_ && (entry_ = *slot_) && !std::string_view(entry_).starts_with(kPrefix); ++slot_)
      previous_entry_ = entry_;
    zone_ = &LocalZone::of_variable(entry_ ? entry_ : "");
  }

  char** environment_ = nullptr;
  char** slot_ = nullptr;
  const char* entry_ = nullptr;
  const char* previous_entry_ = nullptr;
  LocalZone* zone_ = nullptr;
  bool is_option_ = false;
  int64_t known_from_ = 0;
  int64_t known_until_ = 0;
  int64_t known_offset_ = 0;
};

constinit thread_local LocalZoneCache cache;

}  // namespace

double current_time() {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return static_cast<double>(now.time_since_epoch().count());
}

TimeZone default_time_zone() { return cache.zone().time_zone(); }

int64_t local_offset(int64_t time) { return cache.offset_at(time); }

double local_to_utc(double local) {
  // No offset brings a time back into range from further out than this.
  if (!(std::abs(local) <= kMaxTime + kMsPerDay)) return NAN;
  const auto whole = static_cast<int64_t>(local);
  return static_cast<double>(whole - cache.zone().rules().offset_at_local(whole));
}

std::string local_zone_name(int64_t time) {
  const int64_t offset = local_offset(time);
  std::string name = cache.zone().names().at(time, offset);
  if (!name.empty()) return name;
  const int64_t minutes = std::abs(offset) / kMsPerMinute;
  return absl::StrFormat("GMT%c%02d:%02d", offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace tercel
