#pragma once

// Calendars and time zones, as scripts name them.

#include "engine/builtins/temporal/objects.h"

namespace tercel::temporal {

// Flattened. Throws TypeError for any other value.
Result<String*> require_string(Realm& realm, Value value, const char* name);

// The [[Calendar]] slot, if the value has one.
std::optional<Calendar> calendar_of(Value value);
// ECMA-262, CanonicalizeCalendar, for an annotation. An empty one means ISO 8601.
Result<Calendar> annotated_calendar(Realm& realm, StringView identifier);
// The same for a constructor's argument, which may be undefined.
Result<Calendar> calendar_argument(Realm& realm, Value identifier);
// ECMA-262, ToTemporalCalendarIdentifier
Result<Calendar> to_calendar(Realm& realm, Value value);
// ECMA-262, GetTemporalCalendarIdentifierWithISODefault
Result<Calendar> get_calendar_with_iso_default(Realm& realm, Object* item);

// For a name or an offset.
Result<TimeZone> find_time_zone(Realm& realm, StringView identifier);
// ECMA-262, ToTemporalTimeZoneIdentifier
Result<TimeZone> to_time_zone(Realm& realm, Value value);

}  // namespace tercel::temporal
