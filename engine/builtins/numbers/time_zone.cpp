#include "engine/builtins/numbers/time_zone.h"

#include <absl/time/time.h>
#include <unicode/locid.h>
#include <unicode/timezone.h>

#include <chrono>
#include <cmath>
#include <memory>

#include "engine/builtins/numbers/calendar.h"

namespace tercel {
namespace {

absl::TimeZone local_zone() {
  static const absl::TimeZone zone = absl::LocalTimeZone();
  return zone;
}

std::string display_name(bool is_daylight_saving) {
  const std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::createDefault());
  icu::UnicodeString name;
  zone->getDisplayName(static_cast<UBool>(is_daylight_saving), icu::TimeZone::LONG, icu::Locale::getUS(),
                       name);
  std::string text;
  return name.toUTF8String(text);
}

}  // namespace

double current_time() {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return static_cast<double>(now.time_since_epoch().count());
}

int64_t local_offset(int64_t time) {
  return local_zone().At(absl::FromUnixMillis(time)).offset * kMsPerSecond;
}

double local_to_utc(double local) {
  // No offset brings a time back into range from further out than this.
  if (!(std::abs(local) <= kMaxTime + kMsPerDay)) return NAN;
  const CivilTime civil(static_cast<int64_t>(local));
  const absl::CivilSecond second(civil[kYear], civil[kMonth] + 1, civil[kDay], civil[kHour], civil[kMinute],
                                 civil[kSecond]);
  return static_cast<double>(absl::ToUnixMillis(local_zone().At(second).pre) + civil[kMillisecond]);
}

std::string local_zone_name(int64_t time) {
  static const std::string names[] = {display_name(false), display_name(true)};
  return names[local_zone().At(absl::FromUnixMillis(time)).is_dst];
}

}  // namespace tercel
