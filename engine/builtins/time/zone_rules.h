#pragma once

// The one place that knows the rules of time zones. Whatever needs an offset asks here, so that no two parts
// of the engine can disagree.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tercel {

enum class TimeDirection : int8_t { kPrevious = -1, kNext = 1 };

// Times and offsets are in milliseconds. Any thread may ask.
class ZoneRules {
 public:
  // A zone of the tz database, such as "Europe/Paris", or the path of a zone file. The system's copy of the
  // database comes first, since ICU's is only as new as its release. Null if neither has the zone.
  static std::unique_ptr<ZoneRules> named(const std::string& name);
  // A rule as POSIX defines it for TZ, such as "CET-1CEST,M3.5.0,M10.5.0/3". Null if it is not one.
  static std::unique_ptr<ZoneRules> from_posix(std::string_view rule);
  static std::unique_ptr<ZoneRules> fixed(int64_t offset);

  virtual ~ZoneRules() = default;

  // How far local time is ahead of UTC at this instant.
  virtual int64_t offset_at(int64_t time) const = 0;
  // The same for a local time. One that is skipped or repeated takes the offset from before the change.
  virtual int64_t offset_at_local(int64_t local) const;
  // The nearest instant, strictly before or after this one, at which a new offset takes effect.
  std::optional<int64_t> transition(int64_t time, TimeDirection direction) const;

 protected:
  // The same, but it may also give an instant at which only the name of the time changes. Unless it is
  // overridden, it searches one year, which suits rules that repeat yearly.
  virtual std::optional<int64_t> nearest_change(int64_t time, TimeDirection direction) const;
};

// Whether ICU has this zone of the tz database.
bool is_known_to_icu(const std::string& name);

}  // namespace tercel
