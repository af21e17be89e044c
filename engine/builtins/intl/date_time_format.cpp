// ECMA-402, Intl.DateTimeFormat, and the toLocale... methods of Date and Temporal.

#include <algorithm>
#include <cmath>

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/date_writer.h"
#include "engine/builtins/intl/duration_format.h"
#include "engine/builtins/intl/locale_data.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/temporal/upcalls.h"
#include "engine/builtins/time/time_zone.h"

namespace tercel::intl {
namespace {

using temporal::Calendar;

constexpr ComponentSet kDefaultDate = kHasYear | kHasMonth | kHasDay;
constexpr ComponentSet kDefaultTime = kHasHour | kHasMinute | kHasSecond;
constexpr ComponentSet kAnyDate = kHasWeekday | kDefaultDate;
constexpr ComponentSet kAnyTime = kHasDayPeriod | kDefaultTime | kHasFraction;
constexpr ComponentSet kAny = kAnyDate | kAnyTime;
constexpr ComponentSet kEverything = kAny | kHasEra | kHasZoneName;

// What is formatted, and by which method. Each has a pattern of its own.
enum class Subject : uint8_t {
  kNumber,  // A time value, given to a formatter.
  kDateAndTime,
  kDate,
  kTime,
  kInstant,
  kZonedDateTime,
  kPlainDate,
  kPlainDateTime,
  kPlainMonthDay,
  kPlainTime,
  kPlainYearMonth,
  kCount,
};

// The arguments of ECMA-402's GetDateTimeFormat.
struct SubjectRules {
  bool is_plain() const { return allowed != kEverything; }

  const char* name;
  ComponentSet required;  // If the options have none of these,
  ComponentSet defaults;  // they get these.
  ComponentSet allowed = kEverything;
};

// In the order of Subject.
constexpr SubjectRules kRules[] = {
    {"a date", kAny, kDefaultDate},
    {"toLocaleString", kAny, kDefaultDate | kDefaultTime},
    {"toLocaleDateString", kAnyDate, kDefaultDate},
    {"toLocaleTimeString", kAnyTime, kDefaultTime},
    {"Temporal.Instant", kAny, kDefaultDate | kDefaultTime},
    {"Temporal.ZonedDateTime", kAny, kDefaultDate | kDefaultTime | kHasZoneName},
    {"Temporal.PlainDate", kAnyDate, kDefaultDate, kAnyDate | kHasEra},
    {"Temporal.PlainDateTime", kAny, kDefaultDate | kDefaultTime, kAny | kHasEra},
    {"Temporal.PlainMonthDay", kHasMonth | kHasDay, kHasMonth | kHasDay, kHasMonth | kHasDay},
    {"Temporal.PlainTime", kAnyTime, kDefaultTime, kAnyTime},
    {"Temporal.PlainYearMonth", kHasYear | kHasMonth, kHasYear | kHasMonth, kHasEra | kHasYear | kHasMonth},
};

const SubjectRules& rules_of(Subject subject) { return kRules[static_cast<size_t>(subject)]; }

// A value to format.
struct Formattable {
  Subject subject = Subject::kNumber;
  double time = 0;  // In milliseconds. A plain value is taken to be in UTC.
  std::optional<Calendar> calendar;
};

std::optional<Formattable> from_temporal(Value value) {
  const auto at = [](Subject subject, temporal::Int128 epoch_ns, std::optional<Calendar> calendar = {}) {
    return Formattable{subject, static_cast<double>(temporal::epoch_milliseconds(epoch_ns)), calendar};
  };
  const auto at_noon = [&](Subject subject, const temporal::PlainDate& date) {
    return at(subject, temporal::IsoDateTime{date.iso, temporal::kNoon}.utc_epoch_ns(), date.calendar);
  };
  if (const auto* object = value.try_as<temporal::InstantObject>())
    return at(Subject::kInstant, object->slots.epoch_ns);
  if (const auto* object = value.try_as<temporal::ZonedDateTimeObject>())
    return at(Subject::kZonedDateTime, object->slots.epoch_ns, object->slots.calendar);
  if (const auto* object = value.try_as<temporal::PlainDateTimeObject>())
    return at(Subject::kPlainDateTime, object->slots.iso.utc_epoch_ns(), object->slots.calendar);
  if (const auto* object = value.try_as<temporal::PlainTimeObject>())
    return at(Subject::kPlainTime, object->slots.since_midnight);
  if (const auto* object = value.try_as<temporal::PlainDateObject>())
    return at_noon(Subject::kPlainDate, object->slots);
  if (const auto* object = value.try_as<temporal::PlainMonthDayObject>())
    return at_noon(Subject::kPlainMonthDay, object->slots);
  if (const auto* object = value.try_as<temporal::PlainYearMonthObject>())
    return at_noon(Subject::kPlainYearMonth, object->slots);
  return std::nullopt;
}

// ECMA-402, ToDateTimeFormattable
Result<Formattable> to_formattable(Realm& realm, Value value) {
  if (const std::optional<Formattable> formattable = from_temporal(value)) return *formattable;
  return Formattable{Subject::kNumber, TRY(to_number(realm, value))};
}

struct DateTimeOptions {
  Result<void> read(Request& request, std::optional<TimeZone> fixed_zone);
  Result<void> read_zone(Request& request, std::optional<TimeZone> fixed_zone);
  bool has_style() const { return !date_style.empty() || !time_style.empty(); }

  std::string calendar;
  std::string numbering_system;
  std::optional<bool> hour12;
  Choice hour_cycle;
  TimeZone zone;
  // The default zone has rules but no name, as when TZ is "CET-1CEST". Then `zone` is its present offset.
  bool has_nameless_local_zone = false;
  Components components;
  Choice date_style;
  Choice time_style;
};

Result<void> DateTimeOptions::read(Request& request, std::optional<TimeZone> fixed_zone) {
  TRY(request.read_locale_matcher());
  calendar = TRY(request.text("calendar", is_unicode_type));
  numbering_system = TRY(request.read_numbering_system());
  hour12 = TRY(request.boolean("hour12"));
  hour_cycle = TRY(request.choice("hourCycle", kHourCycles));
  TRY(read_zone(request, fixed_zone));
  components = TRY(Components::read(request));
  TRY(request.choice("formatMatcher", {"basic", "best fit"}));
  date_style = TRY(request.choice("dateStyle", kDateTimeStyles));
  time_style = TRY(request.choice("timeStyle", kDateTimeStyles));
  if (!has_style() || !components.present()) return {};
  return throw_type_error(request.realm,
                          "dateStyle and timeStyle cannot be used with options such as year or hour");
}

Result<void> DateTimeOptions::read_zone(Request& request, std::optional<TimeZone> fixed_zone) {
  const Value value = TRY(request.get("timeZone"));
  if (value.is_undefined()) {
    zone = fixed_zone ? *fixed_zone : default_time_zone();
    has_nameless_local_zone = !fixed_zone && zone.is_offset();
  } else {
    if (fixed_zone)
      return throw_type_error(
          request.realm, "A Temporal.ZonedDateTime has its own time zone, so it takes no timeZone option");
    const std::string name = TRY(to_name(request.realm, value));
    const std::optional<TimeZone> found = TimeZone::find(name);
    if (!found) return throw_range_error(request.realm, "Invalid time zone specified: " + name);
    zone = *found;
  }
  request.note(has_nameless_local_zone ? "localZone" : "timeZone", zone.identifier());
  return {};
}

class DateTimeFormat : public Service {
 public:
  static constexpr CellKind kKind = CellKind::kIntlDateTimeFormat;
  static constexpr Intrinsic kConstructor = Intrinsic::kIntlDateTimeFormat;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlDateTimeFormatPrototype;
  static constexpr size_t kBytes = 256;

  // ECMA-402, CreateDateTimeFormat. `owner` is what the formatter is made for.
  static Result<std::shared_ptr<DateTimeFormat>> create(Realm& realm, Value locales, Value options,
                                                        Subject owner = Subject::kNumber,
                                                        std::optional<TimeZone> fixed_zone = {});

  // ECMA-402, FormatDateTime, PartitionDateTimePattern and PartitionDateTimeRangePattern
  Result<Value> format(Realm& realm, const Formattable& value);
  Result<Parts> partition(Realm& realm, const Formattable& value);
  Result<Parts> partition_range(Realm& realm, const Formattable& start, const Formattable& end);

  Result<Value> resolved_options(Realm& realm);
  const TimeZone& zone() const { return settings_.zone; }

 private:
  void resolve(ResolvedLocale& resolved, UErrorCode& status);
  // ECMA-402, HandleDateTimeValue
  Result<Moment> to_moment(Realm& realm, const Formattable& value) const;
  Result<DateWriter*> writer_for(Realm& realm, Subject subject);
  // Null if the options show nothing of such a value.
  std::unique_ptr<icu::SimpleDateFormat> find_pattern(const PatternSource& source, const SubjectRules& rules,
                                                      UErrorCode& status) const;

  DateTimeOptions options_;
  DateSettings settings_;
  std::string numbering_system_;
  std::unique_ptr<DateWriter>
      writers_[static_cast<size_t>(Subject::kCount)];  // Each is made when it is needed.
};

Result<std::shared_ptr<DateTimeFormat>> DateTimeFormat::create(Realm& realm, Value locales, Value options,
                                                               Subject owner,
                                                               std::optional<TimeZone> fixed_zone) {
  Request request(realm, "Intl.DateTimeFormat");
  TRY(request.open(locales, options, OptionsArgument::kCoerced));
  DateTimeOptions read;
  TRY(read.read(request, fixed_zone));
  const SubjectRules& rules = rules_of(owner);
  if (!read.date_style.empty() && !(rules.required & kAnyDate))
    return throw_type_error(realm, std::string("The option dateStyle does not apply to ") + rules.name);
  if (!read.time_style.empty() && !(rules.required & kAnyTime))
    return throw_type_error(realm, std::string("The option timeStyle does not apply to ") + rules.name);
  return request.finish<DateTimeFormat>(
      [&](DateTimeFormat& format, ResolvedLocale& resolved, UErrorCode& status) {
        format.options_ = read;
        format.resolve(resolved, status);
      });
}

void DateTimeFormat::resolve(ResolvedLocale& resolved, UErrorCode& status) {
  const std::string region = preferred_region({resolved.id()});
  // The standard lets these two stand for any of the Islamic calendars that it defines.
  const auto is_vague = [](const std::string& name) { return name == "islamic" || name == "islamic-rgsa"; };
  std::string calendar = resolved.resolve("ca", options_.calendar, [&](const std::string& name) {
    return temporal::find_calendar(name) || is_vague(name);
  });
  if (calendar.empty()) calendar = calendars_of_region(region, status)[0];
  settings_.calendar = temporal::find_calendar(calendar).value_or(Calendar::kIslamicUmalqura);
  const Calendar shown = settings_.calendar == Calendar::kIso8601 ? Calendar::kGregory : settings_.calendar;
  resolved.set_icu_keyword("ca", std::string(temporal::calendar_identifier(shown)), status);
  numbering_system_ = resolved.resolve_numbering_system(options_.numbering_system, status);
  settings_.locale = resolved.icu();
  settings_.zone = options_.zone;

  const std::vector<Choice> usual = hour_cycles_of(resolved.id().language, region);
  settings_.hour_cycle = usual[0];
  if (options_.hour12 == false) {
    settings_.hour_cycle = "h23";
  } else if (options_.hour12 == true) {
    const auto found =
        std::ranges::find_if(usual, [](Choice cycle) { return cycle == "h11" || cycle == "h12"; });
    settings_.hour_cycle = found == usual.end() ? "h12" : *found;
  } else {
    const auto find = [](const std::string& name) { return std::ranges::find(kHourCycles, name); };
    const std::string chosen = resolved.resolve("hc", options_.hour_cycle, [&](const std::string& name) {
      return find(name) != std::end(kHourCycles);
    });
    if (!chosen.empty()) settings_.hour_cycle = *find(chosen);
  }
}

std::unique_ptr<icu::SimpleDateFormat> DateTimeFormat::find_pattern(const PatternSource& source,
                                                                    const SubjectRules& rules,
                                                                    UErrorCode& status) const {
  if (options_.has_style()) {
    const Choice date_style = rules.allowed & kAnyDate ? options_.date_style : "";
    Choice time_style = rules.allowed & kAnyTime ? options_.time_style : "";
    if (date_style.empty() && time_style.empty()) return nullptr;
    // The longer styles add the zone.
    if (rules.is_plain() && (time_style == "full" || time_style == "long")) time_style = "medium";
    return source.for_styles(date_style, time_style, rules.allowed, settings_.hour_cycle, status);
  }
  const ComponentSet present = options_.components.present();
  const bool needs_defaults = !(present & rules.required);
  if (needs_defaults && rules.is_plain() && (present & kAny)) return nullptr;
  const Components components =
      options_.components.only(rules.allowed).with_defaults(needs_defaults ? rules.defaults : 0);
  return source.for_components(components, settings_.hour_cycle, status);
}

Result<DateWriter*> DateTimeFormat::writer_for(Realm& realm, Subject subject) {
  std::unique_ptr<DateWriter>& writer = writers_[static_cast<size_t>(subject)];
  if (writer) [[likely]]
    return writer.get();
  const std::shared_ptr<PatternSource> source = TRY(PatternSource::of(realm, settings_.locale));
  std::unique_ptr<DateWriter> made = TRY(with_icu(realm, [&](UErrorCode& status) {
    std::unique_ptr<icu::SimpleDateFormat> format = find_pattern(*source, rules_of(subject), status);
    return format ? std::make_unique<DateWriter>(settings_, std::move(format), status) : nullptr;
  }));
  if (!made)
    return throw_type_error(realm, std::string("These options show no part of a ") + rules_of(subject).name);
  TRY(charge.add(DateWriter::kBytes));
  writer = std::move(made);
  return writer.get();
}

Result<Moment> DateTimeFormat::to_moment(Realm& realm, const Formattable& value) const {
  if (value.calendar && *value.calendar != settings_.calendar) {
    // A whole ISO date is a day in every calendar.
    const bool is_partial =
        value.subject == Subject::kPlainMonthDay || value.subject == Subject::kPlainYearMonth;
    if (is_partial || *value.calendar != Calendar::kIso8601) {
      return throw_range_error(realm, "A date in the calendar " +
                                          std::string(temporal::calendar_identifier(*value.calendar)) +
                                          " cannot be formatted in " +
                                          std::string(temporal::calendar_identifier(settings_.calendar)));
    }
  }
  if (rules_of(value.subject).is_plain()) return Moment{static_cast<int64_t>(value.time), 0};
  const double clipped = time_clip(value.time);
  if (std::isnan(clipped)) return throw_range_error(realm, "Invalid time value");
  const auto time = static_cast<int64_t>(clipped);
  return Moment{time, options_.has_nameless_local_zone ? local_offset(time) : settings_.zone.offset_at(time)};
}

Result<Value> DateTimeFormat::format(Realm& realm, const Formattable& value) {
  const Moment moment = TRY(to_moment(realm, value));
  return TRY(writer_for(realm, value.subject))->to_string(realm, moment);
}

Result<Parts> DateTimeFormat::partition(Realm& realm, const Formattable& value) {
  const Moment moment = TRY(to_moment(realm, value));
  return TRY(writer_for(realm, value.subject))->to_parts(realm, moment);
}

Result<Parts> DateTimeFormat::partition_range(Realm& realm, const Formattable& start,
                                              const Formattable& end) {
  const Moment first = TRY(to_moment(realm, start));
  DateWriter* writer = TRY(writer_for(realm, start.subject));
  return writer->to_parts(realm, first, TRY(to_moment(realm, end)), charge);
}

Result<Value> DateTimeFormat::resolved_options(Realm& realm) {
  // Some patterns name the period of the day unasked, in place of AM and PM.
  const ComponentSet shown =
      options_.components.present() & kHasDayPeriod ? kEverything : kEverything & ~kHasDayPeriod;
  const Components components = TRY(writer_for(realm, Subject::kNumber))->components().only(shown);
  Description description = describe(realm);
  description.add("calendar", temporal::calendar_identifier(settings_.calendar))
      .add("numberingSystem", numbering_system_)
      .add("timeZone", settings_.zone.identifier());
  if (components.present() & kHasHour) {
    const Choice cycle = settings_.hour_cycle;
    description.add("hourCycle", cycle).add("hour12", Value::boolean(cycle == "h11" || cycle == "h12"));
  }
  if (!options_.has_style()) components.describe(description);
  return description.add("dateStyle", options_.date_style).add("timeStyle", options_.time_style).object();
}

Result<void> reject_zoned(Realm& realm, const Formattable& value) {
  if (value.subject != Subject::kZonedDateTime) return {};
  return throw_type_error(
      realm, "Intl.DateTimeFormat does not take a Temporal.ZonedDateTime; use its toLocaleString");
}

Result<Formattable> single_argument(Realm& realm, Value argument) {
  if (argument.is_undefined()) return Formattable{Subject::kNumber, current_time()};
  const Formattable value = TRY(to_formattable(realm, argument));
  TRY(reject_zoned(realm, value));
  return value;
}

Result<Value> format(Realm& realm, CallArgs args) {
  return bound_state<DateTimeFormat>(args).format(realm, TRY(single_argument(realm, args[0])));
}

Result<Value> get_format(Realm& realm, CallArgs args) {
  return bound_function(realm, TRY(unwrap_instance<DateTimeFormat>(realm, args)), format, 1);
}

Result<Value> format_to_parts(Realm& realm, CallArgs args) {
  DateTimeFormat& format = *TRY(receiver_state<DateTimeFormat>(realm, args));
  return create_parts_array(realm, TRY(format.partition(realm, TRY(single_argument(realm, args[0])))));
}

Result<Parts> partition_range(Realm& realm, CallArgs args) {
  DateTimeFormat& format = *TRY(receiver_state<DateTimeFormat>(realm, args));
  if (args[0].is_undefined() || args[1].is_undefined())
    return throw_type_error(realm, "A range needs both a start and an end");
  const Formattable start = TRY(to_formattable(realm, args[0]));
  const Formattable end = TRY(to_formattable(realm, args[1]));
  if (start.subject != end.subject)
    return throw_type_error(realm, "The start and the end of a range must have one type");
  TRY(reject_zoned(realm, start));
  return format.partition_range(realm, start, end);
}

Result<Value> format_range(Realm& realm, CallArgs args) {
  return join_parts(TRY(partition_range(realm, args)));
}

Result<Value> format_range_to_parts(Realm& realm, CallArgs args) {
  return create_parts_array(realm, TRY(partition_range(realm, args)), "source");
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const std::shared_ptr<DateTimeFormat> format = TRY(unwrap_instance<DateTimeFormat>(realm, args))->state;
  return format->resolved_options(realm);
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"formatToParts", 1, format_to_parts},
    {"formatRange", 2, format_range},
    {"formatRangeToParts", 2, format_range_to_parts},
};
constexpr Getter kGetters[] = {{"format", get_format}};

}  // namespace

constexpr ClassDefinition kDateTimeFormatClass = {
    DateTimeFormat::kConstructor,
    DateTimeFormat::kPrototype,
    {"DateTimeFormat", 0, create_chained_instance<DateTimeFormat>},
    kMethods,
    kGetters};

Result<Value> format_date_for_locale(Realm& realm, double time, DateParts parts, Value locales,
                                     Value options) {
  const Subject subject = parts == DateParts::kDate   ? Subject::kDate
                          : parts == DateParts::kTime ? Subject::kTime
                                                      : Subject::kDateAndTime;
  const auto make = [&] { return DateTimeFormat::create(realm, locales, options, subject); };
  Cache& cache = Cache::current();
  auto* format = TRY(cache.for_method<DateTimeFormat>(Shortcut::kDate, locales, options, make));
  // The host may have changed TZ since the last call.
  if (options.is_undefined() && !locales.is_object() && !format->zone().equals(default_time_zone())) {
    cache.forget(Shortcut::kDate);
    format = TRY(cache.for_method<DateTimeFormat>(Shortcut::kDate, locales, options, make));
  }
  return format->format(realm, {subject, time});
}

}  // namespace tercel::intl

tercel::Result<tercel::Value> tercel::temporal_to_locale_string(Realm& realm, Object* value, Value locales,
                                                                Value options) {
  if (const auto* duration = value->try_as<temporal::DurationObject>())
    return intl::format_duration_for_locale(realm, duration->slots, locales, options);
  const intl::Formattable formattable = intl::from_temporal(value).value_or(intl::Formattable());
  const auto* zoned = value->try_as<temporal::ZonedDateTimeObject>();
  const auto format = TRY(intl::DateTimeFormat::create(
      realm, locales, options, formattable.subject, zoned ? std::optional(zoned->slots.zone) : std::nullopt));
  return format->format(realm, formattable);
}
