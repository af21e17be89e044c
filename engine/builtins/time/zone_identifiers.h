#pragma once

// Time zones as ECMA-262 and ECMA-402 identify them: by a name of the tz database, or by an offset.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/builtins/time/zone_rules.h"

namespace tercel {

constexpr int kMaxOffsetMinutes = 24 * 60 - 1;

class NamedZone;

// A small value that cells may hold, since names and rules belong to the process and are never freed. Times
// and offsets are in milliseconds. Any thread may use it, with or without a runtime.
class TimeZone {
 public:
  // The zone named "UTC".
  TimeZone();
  // ECMA-402, GetAvailableNamedTimeZoneIdentifier. It ignores ASCII case.
  static std::optional<TimeZone> named(std::string_view name);
  // At most kMaxOffsetMinutes, of either sign.
  static TimeZone from_offset_minutes(int minutes) { return {nullptr, minutes}; }
  // A name, or an offset: "+05", "+0530" or "+05:30".
  static std::optional<TimeZone> find(std::string_view identifier);

  bool is_offset() const { return named_ == nullptr; }
  // The name that it was found by, in the database's case: "Asia/Calcutta". Or "+05:30".
  std::string identifier() const;
  // The zone that this name stands for: "Asia/Kolkata". An offset stands for itself.
  TimeZone primary() const;
  // ECMA-262, TimeZoneEquals
  bool equals(TimeZone other) const;

  // How far local time is ahead of UTC at this instant.
  int64_t offset_at(int64_t time) const;
  // See ZoneRules.
  std::optional<int64_t> transition(int64_t time, TimeDirection direction) const;

 private:
  TimeZone(const NamedZone* named, int offset_minutes) : named_(named), offset_minutes_(offset_minutes) {}

  const NamedZone* named_;
  int offset_minutes_;
};

// Whether a runtime can take this as its default zone.
inline bool is_valid_time_zone(std::string_view identifier) { return TimeZone::find(identifier).has_value(); }

// ECMA-402, AvailablePrimaryTimeZoneIdentifiers, sorted.
std::vector<std::string_view> primary_time_zone_identifiers();

// The primary identifier of an old name, if that is not what ICU or the system's link says. Otherwise empty.
std::string_view successor_of_zone(std::string_view name);

}  // namespace tercel
