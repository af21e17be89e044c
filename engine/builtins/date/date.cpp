// ECMA-262, Date objects.

#include "engine/builtins/date/date.h"

#include <algorithm>
#include <cmath>

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/date/date_text.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/time/calendar.h"
#include "engine/builtins/time/time_zone.h"

#if TERCEL_INTL
#include "engine/builtins/temporal/objects.h"
#endif

namespace tercel {
namespace {

constexpr const char* kInvalidDate = "Invalid Date";

enum Zone : uint8_t { kLocal, kUtc };

[[gnu::always_inline]] inline CivilTime to_civil(double time, Zone zone) {
  const auto instant = static_cast<int64_t>(time);
  return CivilTime(zone == kLocal ? instant + local_offset(instant) : instant);
}

double to_time_value(const DateFields& fields, Zone zone) {
  const double time = make_date(fields);
  return time_clip(zone == kLocal ? local_to_utc(time) : time);
}

// The fields that a setter starts from. Setting the year of an invalid date starts from 1970.
DateFields present_fields(double time, Zone zone) {
  DateFields fields;
  std::ranges::copy((std::isnan(time) ? CivilTime(0) : to_civil(time, zone)).fields, fields.begin());
  return fields;
}

// ECMA-262, MakeFullYear
double make_full_year(double year) { return year > -1 && year < 100 ? 1900 + std::trunc(year) : year; }

Result<double> time_from_fields(Realm& realm, CallArgs args, Zone zone) {
  DateFields fields = {NAN, 0, 1};
  for (size_t i = 0; i < std::min(args.size(), fields.size()); ++i)
    fields[i] = TRY(to_number(realm, args[i]));
  fields[kYear] = make_full_year(fields[kYear]);
  return to_time_value(fields, zone);
}

Result<double> time_from_arguments(Realm& realm, CallArgs args) {
  if (args.size() == 0) return current_time();
  if (args.size() > 1) return time_from_fields(realm, args, kLocal);
  if (const auto* date = args[0].try_as<DateObject>()) return date->time;
  const Value primitive = TRY(to_primitive(realm, args[0]));
  if (primitive.is_string()) return parse_date(primitive.as_string()->view());
  return time_clip(TRY(to_number(realm, primitive)));
}

Result<Value> construct_date(Realm& realm, CallArgs args) {
  if (args.new_target().is_undefined()) {
    return String::from_utf8(format_date_and_time(static_cast<int64_t>(current_time())));
  }
  const double time = TRY(time_from_arguments(realm, args));
  auto* date =
      TRY(ordinary_create_from_constructor<DateObject>(realm, args.new_target(), Intrinsic::kDatePrototype));
  date->time = time;
  return date;
}

Result<Value> now(Realm& realm, CallArgs args) { return Value::number(current_time()); }

Result<Value> parse(Realm& realm, CallArgs args) {
  return Value::number(parse_date(TRY(to_string(realm, args[0]))->view()));
}

Result<Value> utc(Realm& realm, CallArgs args) {
  return Value::number(TRY(time_from_fields(realm, args, kUtc)));
}

Result<double> receiver_time(Realm& realm, CallArgs args) {
  return TRY(receiver_as<DateObject>(realm, args))->time;
}

Result<Value> get_time(Realm& realm, CallArgs args) { return Value::number(TRY(receiver_time(realm, args))); }

template <DateField kField, Zone kZone, int kOrigin = 0>
Result<Value> get_field(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  return std::isnan(time) ? Value::nan() : Value::int32(to_civil(time, kZone)[kField] - kOrigin);
}

template <Zone kZone>
Result<Value> get_weekday(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  return std::isnan(time) ? Value::nan() : Value::int32(to_civil(time, kZone).weekday);
}

Result<Value> get_timezone_offset(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  if (std::isnan(time)) return Value::nan();
  return Value::number(static_cast<double>(-local_offset(static_cast<int64_t>(time))) / kMsPerMinute);
}

Result<Value> set_time(Realm& realm, CallArgs args) {
  DateObject* date = TRY(receiver_as<DateObject>(realm, args));
  date->time = time_clip(TRY(to_number(realm, args[0])));
  return Value::number(date->time);
}

// A setter takes its own field and the smaller ones of the date, or of the clock.
constexpr uint16_t setter_length(DateField first) {
  return (first < kHour ? kHour : kDateFieldCount) - first;
}

Result<Value> set_fields(Realm& realm, CallArgs args, DateField first, Zone zone) {
  DateObject* date = TRY(receiver_as<DateObject>(realm, args));
  const double time = date->time;
  DateFields fields = present_fields(time, zone);
  const size_t count = std::clamp<size_t>(args.size(), 1, setter_length(first));
  for (size_t i = 0; i < count; ++i) fields[first + i] = TRY(to_number(realm, args[i]));
  if (std::isnan(time) && first != kYear) return Value::nan();
  date->time = to_time_value(fields, zone);
  return Value::number(date->time);
}

template <DateField kFirst, Zone kZone>
constexpr Method setter(const char* name) {
  return {name, setter_length(kFirst),
          [](Realm& realm, CallArgs args) { return set_fields(realm, args, kFirst, kZone); }};
}

Result<Value> set_year(Realm& realm, CallArgs args) {
  DateObject* date = TRY(receiver_as<DateObject>(realm, args));
  DateFields fields = present_fields(date->time, kLocal);
  fields[kYear] = make_full_year(TRY(to_number(realm, args[0])));
  date->time = to_time_value(fields, kLocal);
  return Value::number(date->time);
}

template <std::string (*kFormat)(int64_t)>
Result<Value> to_text(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  return String::from_utf8(std::isnan(time) ? kInvalidDate : kFormat(static_cast<int64_t>(time)));
}

// A build without Intl writes American English, by `kEnglish`.
template <intl::DateParts kParts, std::string (*kEnglish)(int64_t)>
Result<Value> to_locale_text(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  if (std::isnan(time)) return String::create(kInvalidDate);
#if TERCEL_INTL
  return intl::format_date_for_locale(realm, time, kParts, args[0], args[1]);
#else
  TRY(intl::require_default_locale(realm, args[0], args[1]));
  return to_text<kEnglish>(realm, args);
#endif
}

Result<Value> to_iso_string(Realm& realm, CallArgs args) {
  if (std::isnan(TRY(receiver_time(realm, args)))) return throw_range_error(realm, "Invalid time value");
  return to_text<format_iso>(realm, args);
}

Result<Value> to_json(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args.receiver()));
  const Value time = TRY(to_primitive(realm, object, PrimitiveHint::kNumber));
  if (time.is_number() && !std::isfinite(time.as_number())) return Value::null();
  return invoke(realm, object, "toISOString"_key);
}

Result<Value> date_to_primitive(Realm& realm, CallArgs args) {
  if (!args.receiver().is_object()) return throw_incompatible_receiver(realm, args);
  Object* object = args.receiver().as_object();
  const StringView hint = args[0].is_string() ? args[0].as_string()->view() : StringView();
  if (hint == "number") return ordinary_to_primitive(realm, object, PrimitiveHint::kNumber);
  if (hint == "string" || hint == "default")
    return ordinary_to_primitive(realm, object, PrimitiveHint::kString);
  return throw_type_error(realm, "Invalid hint: " + describe(args[0]));
}

#if TERCEL_INTL
Result<Value> to_temporal_instant(Realm& realm, CallArgs args) {
  const double time = TRY(receiver_time(realm, args));
  if (std::isnan(time)) return throw_range_error(realm, "Invalid time value");
  return temporal::create_instant(realm, static_cast<temporal::Int128>(time) * temporal::kNsPerMillisecond);
}
#endif

constexpr Method kFunctions[] = {{"now", 0, now}, {"parse", 1, parse}, {"UTC", 7, utc}};

constexpr Method kMethods[] = {
    {"toString", 0, to_text<format_date_and_time>},
    {"toDateString", 0, to_text<format_date>},
    {"toTimeString", 0, to_text<format_time>},
    {"toISOString", 0, to_iso_string},
    {"toUTCString", 0, to_text<format_utc>},
    {"toLocaleString", 0, to_locale_text<intl::DateParts::kDateAndTime, format_locale_date_and_time>},
    {"toLocaleDateString", 0, to_locale_text<intl::DateParts::kDate, format_locale_date>},
    {"toLocaleTimeString", 0, to_locale_text<intl::DateParts::kTime, format_locale_time>},
    {"toJSON", 1, to_json},
#if TERCEL_INTL
    {"toTemporalInstant", 0, to_temporal_instant},
#endif
    {"valueOf", 0, get_time},
    {"getTime", 0, get_time},
    {"getTimezoneOffset", 0, get_timezone_offset},
    {"getYear", 0, get_field<kYear, kLocal, 1900>},
    {"getDay", 0, get_weekday<kLocal>},
    {"getUTCDay", 0, get_weekday<kUtc>},
    {"getFullYear", 0, get_field<kYear, kLocal>},
    {"getMonth", 0, get_field<kMonth, kLocal>},
    {"getDate", 0, get_field<kDay, kLocal>},
    {"getHours", 0, get_field<kHour, kLocal>},
    {"getMinutes", 0, get_field<kMinute, kLocal>},
    {"getSeconds", 0, get_field<kSecond, kLocal>},
    {"getMilliseconds", 0, get_field<kMillisecond, kLocal>},
    {"getUTCFullYear", 0, get_field<kYear, kUtc>},
    {"getUTCMonth", 0, get_field<kMonth, kUtc>},
    {"getUTCDate", 0, get_field<kDay, kUtc>},
    {"getUTCHours", 0, get_field<kHour, kUtc>},
    {"getUTCMinutes", 0, get_field<kMinute, kUtc>},
    {"getUTCSeconds", 0, get_field<kSecond, kUtc>},
    {"getUTCMilliseconds", 0, get_field<kMillisecond, kUtc>},
    {"setTime", 1, set_time},
    {"setYear", 1, set_year},
    setter<kYear, kLocal>("setFullYear"),
    setter<kMonth, kLocal>("setMonth"),
    setter<kDay, kLocal>("setDate"),
    setter<kHour, kLocal>("setHours"),
    setter<kMinute, kLocal>("setMinutes"),
    setter<kSecond, kLocal>("setSeconds"),
    setter<kMillisecond, kLocal>("setMilliseconds"),
    setter<kYear, kUtc>("setUTCFullYear"),
    setter<kMonth, kUtc>("setUTCMonth"),
    setter<kDay, kUtc>("setUTCDate"),
    setter<kHour, kUtc>("setUTCHours"),
    setter<kMinute, kUtc>("setUTCMinutes"),
    setter<kSecond, kUtc>("setUTCSeconds"),
    setter<kMillisecond, kUtc>("setUTCMilliseconds"),
};

}  // namespace

void install_date(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kDatePrototype);
  Object* constructor = define_constructor(realm, Intrinsic::kDate, {"Date", 7, construct_date}, prototype);
  define_methods(realm, constructor, kFunctions);
  define_methods(realm, prototype, kMethods);
  prototype->put("toGMTString"_key, prototype->peek("toUTCString"_key), kMethodAttributes);
  prototype->put(names().symbol_toPrimitive, create_method(realm, {"@@toPrimitive", 1, date_to_primitive}),
                 kConfigurable);
}

}  // namespace tercel
