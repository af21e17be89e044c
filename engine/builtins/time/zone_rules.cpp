// The rules of the zones that have names.

#include "engine/builtins/time/zone_rules.h"

#include <absl/time/time.h>
#include <unicode/basictz.h>
#include <unicode/tztrans.h>

#include <algorithm>
#include <numeric>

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
  // Abseil lists a yearly rule's changes for only 400 years. This is in 2286, well within those.
  static constexpr int64_t kEndOfList = 10'000'000'000'000;

  std::optional<int64_t> nearest_change(int64_t time, TimeDirection direction) const override {
    if (time > kEndOfList && listed_change(kEndOfList, TimeDirection::kNext))
      return ZoneRules::nearest_change(time, direction);
    return listed_change(time, direction);
  }

  std::optional<int64_t> listed_change(int64_t time, TimeDirection direction) const {
    // Abseil rounds down to a second.
    absl::TimeZone::CivilTransition change;
    const bool is_found = direction == TimeDirection::kNext
                              ? zone_.NextTransition(absl::FromUnixMillis(time), &change)
                              : zone_.PrevTransition(absl::FromUnixMillis(time + kMsPerSecond - 1), &change);
    return is_found ? std::optional(absl::ToUnixMillis(zone_.At(change.to).trans)) : std::nullopt;
  }

  absl::TimeZone zone_;
};

class IcuRules final : public ZoneRules {
 public:
  explicit IcuRules(const std::string& name)
      : zone_(static_cast<icu::BasicTimeZone*>(
            icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name)))) {}

  int64_t offset_at(int64_t time) const override {
    int32_t standard = 0;
    int32_t saving = 0;
    UErrorCode status = U_ZERO_ERROR;
    zone_->getOffset(static_cast<UDate>(time), UBool{false}, standard, saving, status);
    return standard + saving;
  }

 private:
  std::optional<int64_t> nearest_change(int64_t time, TimeDirection direction) const override {
    icu::TimeZoneTransition change;
    const auto base = static_cast<UDate>(time);
    const UBool is_found = direction == TimeDirection::kNext
                               ? zone_->getNextTransition(base, UBool{false}, change)
                               : zone_->getPreviousTransition(base, UBool{false}, change);
    return is_found ? std::optional(static_cast<int64_t>(change.getTime())) : std::nullopt;
  }

  std::unique_ptr<icu::BasicTimeZone> zone_;
};

class FixedRules final : public ZoneRules {
 public:
  explicit FixedRules(int64_t offset) : offset_(offset) {}

  int64_t offset_at(int64_t time) const override { return offset_; }

 private:
  int64_t offset_;
};

}  // namespace

std::unique_ptr<ZoneRules> ZoneRules::named(const std::string& name) {
  if (absl::TimeZone zone; absl::LoadTimeZone(name, &zone)) return std::make_unique<SystemRules>(zone);
  return is_known_to_icu(name) ? std::make_unique<IcuRules>(name) : nullptr;
}

std::unique_ptr<ZoneRules> ZoneRules::fixed(int64_t offset) { return std::make_unique<FixedRules>(offset); }

int64_t ZoneRules::offset_at_local(int64_t local) const {
  const int64_t before = offset_at(local - kMsPerDay);
  if (offset_at(local - before) == before) return before;
  const int64_t after = offset_at(local + kMsPerDay);
  return offset_at(local - after) == after ? after : before;
}

std::optional<int64_t> ZoneRules::transition(int64_t time, TimeDirection direction) const {
  std::optional<int64_t> change = nearest_change(time, direction);
  while (change && offset_at(*change - 1) == offset_at(*change)) change = nearest_change(*change, direction);
  return change;
}

std::optional<int64_t> ZoneRules::nearest_change(int64_t time, TimeDirection direction) const {
  constexpr int kWeeksSearched = 54;
  const bool is_next = direction == TimeDirection::kNext;
  const int64_t week = (is_next ? 7 : -7) * kMsPerDay;
  int64_t same = is_next ? time : time - 1;
  const int64_t offset = offset_at(same);
  for (int weeks = 0; weeks < kWeeksSearched; ++weeks, same += week) {
    int64_t other = same + week;
    if (offset_at(other) == offset) continue;
    while (std::abs(other - same) > 1) {
      const int64_t middle = std::midpoint(same, other);
      (offset_at(middle) == offset ? same : other) = middle;
    }
    return std::max(same, other);
  }
  return std::nullopt;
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
