// Calendars and time zones, as scripts name them.

#include "engine/builtins/temporal/identifiers.h"

#include <absl/strings/ascii.h>

#include "engine/builtins/temporal/iso_parser.h"

namespace tercel::temporal {
namespace {

// Cut to a length that no identifier has.
std::string short_text(StringView identifier) {
  constexpr uint32_t kLongest = 100;
  return identifier.substring(0, std::min(identifier.length(), kLongest)).to_utf8();
}

Result<Calendar> canonicalize_calendar(Realm& realm, StringView identifier) {
  const std::string text = short_text(identifier);
  if (const std::optional<Calendar> calendar = find_calendar(absl::AsciiStrToLower(text))) return *calendar;
  return throw_range_error(realm, "Unknown calendar \"" + text + '"');
}

}  // namespace

Result<String*> require_string(Realm& realm, Value value, const char* name) {
  if (value.is_string()) return to_string(realm, value);
  return throw_type_error(realm, std::string(name) + " must be a string, not " + describe(value));
}

std::optional<Calendar> calendar_of(Value value) {
  if (const auto* object = value.try_as<PlainDateObject>()) return object->slots.calendar;
  if (const auto* object = value.try_as<PlainDateTimeObject>()) return object->slots.calendar;
  if (const auto* object = value.try_as<PlainMonthDayObject>()) return object->slots.calendar;
  if (const auto* object = value.try_as<PlainYearMonthObject>()) return object->slots.calendar;
  if (const auto* object = value.try_as<ZonedDateTimeObject>()) return object->slots.calendar;
  return std::nullopt;
}

Result<Calendar> annotated_calendar(Realm& realm, StringView identifier) {
  return identifier.empty() ? Calendar::kIso8601 : canonicalize_calendar(realm, identifier);
}

Result<Calendar> calendar_argument(Realm& realm, Value identifier) {
  if (identifier.is_undefined()) return Calendar::kIso8601;
  return canonicalize_calendar(realm, TRY(require_string(realm, identifier, "calendar"))->view());
}

Result<Calendar> to_calendar(Realm& realm, Value value) {
  if (const std::optional<Calendar> calendar = calendar_of(value)) return *calendar;
  const StringView text = TRY(require_string(realm, value, "calendar"))->view();
  const std::optional<ParsedText> parsed = try_parse_iso(text, Goal::kAny);
  return parsed ? annotated_calendar(realm, parsed->calendar) : canonicalize_calendar(realm, text);
}

Result<Calendar> get_calendar_with_iso_default(Realm& realm, Object* item) {
  if (const std::optional<Calendar> calendar = calendar_of(item)) return *calendar;
  const Value value = TRY(item->get(realm, "calendar"_key));
  return value.is_undefined() ? Calendar::kIso8601 : to_calendar(realm, value);
}

Result<TimeZone> find_time_zone(Realm& realm, StringView identifier) {
  const std::string text = short_text(identifier);
  if (const std::optional<TimeZone> zone = TimeZone::find(text)) return *zone;
  return throw_range_error(realm, "Unknown time zone \"" + text + '"');
}

Result<TimeZone> to_time_zone(Realm& realm, Value value) {
  if (const auto* object = value.try_as<ZonedDateTimeObject>()) return object->slots.zone;
  const StringView text = TRY(require_string(realm, value, "timeZone"))->view();
  const std::optional<ParsedText> parsed =
      is_time_zone_identifier(text) ? std::nullopt : try_parse_iso(text, Goal::kAny);
  if (!parsed) return find_time_zone(realm, text);
  if (!parsed->zone.empty()) return find_time_zone(realm, parsed->zone);
  if (parsed->has_z) return TimeZone();
  if (parsed->offset_ns && !parsed->offset_has_seconds)
    return TimeZone::from_offset_minutes(static_cast<int>(*parsed->offset_ns / kNsPerMinute));
  return throw_range_error(realm, describe(value) + " has no time zone, and no offset in whole minutes");
}

}  // namespace tercel::temporal
