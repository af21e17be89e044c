#pragma once

// The clock, and the local time zone: the current runtime's, or else what TZ now names, or else the system's.

#include <cstdint>
#include <string>

#include "engine/builtins/time/zone_identifiers.h"

namespace tercel {

double current_time();
// ECMA-262, SystemTimeZoneIdentifier: a primary identifier, or for a zone that has no name its present
// offset.
TimeZone default_time_zone();
// How many milliseconds local time is ahead of UTC at this instant.
int64_t local_offset(int64_t time);
// ECMA-262, UTC. A local time that is skipped or repeated takes the offset from before the change.
double local_to_utc(double local);
// In English and UTF-8: "Central European Summer Time", or for want of a name "GMT+02:00".
std::string local_zone_name(int64_t time);

}  // namespace tercel
