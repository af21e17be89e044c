// The rules of the zones that have names.

#include "engine/builtins/time/zone_rules.h"

#include <absl/time/time.h>
#include <unicode/timezone.h>

#include <algorithm>

#include "engine/builtins/time/calendar.h"

namespace tercel {
namespace {

class SystemRules final : public ZoneRules {
 public:
  explicit SystemRules(absl::TimeZone zone) : zone_(zone) {}

  int64_t offset_at(int64_t time) const override {
    return zone_.At(absl::FromUnixMillis(time)).offset * kMsPerSecond;
  }
  int64_t offset_at_local(int64_t local) const override {
    const CivilTime civil(local);
    const absl::CivilSecond second(civil[kYear], civil[kMonth] + 1, civil[kDay], civil[kHour], civil[kMinute],
                                   civil[kSecond]);
    return local - civil[kMillisecond] - absl::ToUnixMillis(zone_.At(second).pre);
  }

 private:
  absl::TimeZone zone_;
};

class IcuRules final : public ZoneRules {
 public:
  explicit IcuRules(const std::string& name)
      : zone_(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name))) {}

  int64_t offset_at(int64_t time) const override {
    int32_t standard = 0;
    int32_t saving = 0;
    UErrorCode status = U_ZERO_ERROR;
    zone_->getOffset(static_cast<UDate>(time), UBool{false}, standard, saving, status);
    return standard + saving;
  }

 private:
  std::unique_ptr<icu::TimeZone> zone_;
};

}  // namespace

std::unique_ptr<ZoneRules> ZoneRules::named(const std::string& name) {
  if (absl::TimeZone zone; absl::LoadTimeZone(name, &zone)) return std::make_unique<SystemRules>(zone);
  return is_known_to_icu(name) ? std::make_unique<IcuRules>(name) : nullptr;
}

int64_t ZoneRules::offset_at_local(int64_t local) const {
  const int64_t before = offset_at(local - kMsPerDay);
  if (offset_at(local - before) == before) return before;
  const int64_t after = offset_at(local + kMsPerDay);
  return offset_at(local - after) == after ? after : before;
}

bool is_known_to_icu(const std::string& name) {
  // ICU's other names of three letters are Java's, in which BST is Bangladesh.
  static constexpr std::string_view kShortNames[] = {"CET", "EET", "EST", "GMT", "HST", "MET", "MST",
                                                     "PRC", "ROC", "ROK", "UCT", "UTC", "WET"};
  if (name.size() == 3) return std::ranges::count(kShortNames, name) != 0;
  icu::UnicodeString canonical;
  UBool is_in_database = 0;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(name), canonical, is_in_database, status);
  return is_in_database != 0;
}

}  // namespace tercel
