// Property bags: reading them, and finding the date they mean.

#include "engine/builtins/temporal/fields.h"

#include <absl/strings/str_cat.h>

#include <cmath>

#include "engine/builtins/temporal/identifiers.h"
#include "engine/builtins/temporal/iso_parser.h"

namespace tercel::temporal {
namespace {

// Each method reads one property, and leaves its field empty if that is undefined.
class FieldReader {
 public:
  FieldReader(Realm& realm, Object* object) : realm_(realm), object_(object) {}

  bool found_any() const { return found_any_; }

  Result<Value> get(const char* name) {
    const Value value = TRY(object_->get(realm_, PropertyKey::from_text(name)));
    found_any_ |= !value.is_undefined();
    return value;
  }

  Result<void> integer(const char* name, std::optional<int64_t>& field) {
    const Value value = TRY(get(name));
    if (!value.is_undefined()) field = TRY(to_integer_with_truncation(realm_, value, name));
    return {};
  }

  Result<void> positive_integer(const char* name, std::optional<int64_t>& field) {
    TRY(integer(name, field));
    if (field && *field < 1) return throw_range_error(realm_, absl::StrCat(name, " must be at least 1"));
    return {};
  }

  Result<void> time(std::initializer_list<Unit> units, TimeFields& fields) {
    for (const Unit unit : units) TRY(integer(kSingularNames[unit], fields[unit]));
    return {};
  }

  // For a property that must be a string, or an object that stands for one.
  template <class T>
  Result<void> parsed(const char* name, std::optional<T> (*parse)(StringView), std::optional<T>& field) {
    const Value value = TRY(get(name));
    if (value.is_undefined()) return {};
    const Value primitive = TRY(to_primitive(realm_, value, PrimitiveHint::kString));
    field = parse(TRY(require_string(realm_, primitive, name))->view());
    if (!field) return throw_range_error(realm_, absl::StrCat(describe(primitive), " is not a valid ", name));
    return {};
  }

 private:
  Realm& realm_;
  Object* object_;
  bool found_any_ = false;
};

// ECMA-262, ParseMonthCode
std::optional<MonthCode> parse_month_code(StringView text) {
  const bool is_leap = text.length() == 4 && text[3] == 'L';
  if (text.length() != 3U + is_leap || text[0] != 'M') return std::nullopt;
  const unsigned tens = text[1] - '0';
  const unsigned ones = text[2] - '0';
  if (tens > 9 || ones > 9 || (tens + ones == 0 && !is_leap)) return std::nullopt;
  return MonthCode{static_cast<int>(tens * 10 + ones), is_leap};
}

// ECMA-262, CalendarResolveFields, and ECMA-402, NonISOResolveFields. Afterwards there is a year if
// `required` has it, and with a year there is a month.
Result<void> resolve_fields(Realm& realm, Calendar calendar, Fields& fields, FieldSet required) {
  const bool needs_year = (required & kYearFields) || (calendar != Calendar::kIso8601 && fields.month);
  if ((fields.era != nullptr) != fields.era_year.has_value())
    return throw_type_error(realm, "era and eraYear must be given together");
  if (needs_year && !fields.year && !fields.era) return throw_type_error(realm, "year is required");
  if ((required & kDayField) && !fields.day) return throw_type_error(realm, "day is required");
  if (!fields.month && !fields.month_code) return throw_type_error(realm, "month or monthCode is required");

  const auto throw_lacks = [&](const std::string& what) {
    return throw_range_error(
        realm, "The " + std::string(calendar_identifier(calendar)) + " calendar has no " + what);
  };
  if (fields.era && fields.era_year) {
    const std::optional<int64_t> year = arithmetic_year(calendar, fields.era->view(), *fields.era_year);
    if (!year) return throw_lacks("era " + describe(fields.era));
    if (fields.year && fields.year != year) return throw_range_error(realm, "year and eraYear do not agree");
    fields.year = year;
  }
  if (!fields.month_code) return {};
  if (!is_valid_month_code(calendar, *fields.month_code))
    return throw_lacks("month " + fields.month_code->text());
  if (!fields.year && calendar != Calendar::kIso8601) return {};
  const int month = constrained_month(calendar, fields.year.value_or(0), *fields.month_code);
  if (fields.month && fields.month != month)
    return throw_range_error(realm, "month and monthCode do not agree");
  fields.month = month;
  return {};
}

struct RegulatedDate {
  int month;
  int day;
  int64_t epoch_days;
};

// ECMA-262, CalendarDateToISO, for resolved fields.
Result<RegulatedDate> regulate_date(Realm& realm, Calendar calendar, const Fields& fields,
                                    Overflow overflow) {
  const CalendarSystem& system = CalendarSystem::of(calendar);
  const int64_t year = fields.year.value_or(kReferenceYear);
  if (fields.month_code) TRY(check_month_code(realm, calendar, year, *fields.month_code, overflow));
  const int month =
      TRY(regulate(realm, "month", fields.month.value_or(1), 1, system.months_in_year(year), overflow));
  const int64_t serial_month = system.first_month(year) + month - 1;
  const int day =
      TRY(regulate(realm, "day", fields.day.value_or(1), 1, system.days_in_month(serial_month), overflow));
  return RegulatedDate{month, day, system.first_day(serial_month) + day - 1};
}

// ECMA-402's reference date: the latest from 1900 to 1972, or else the earliest up to 2035.
std::optional<IsoDate> find_reference_date(Calendar calendar, MonthCode code, int day) {
  const CalendarSystem& system = CalendarSystem::of(calendar);
  const int64_t first = first_day_of_month(1900, 0);
  const int64_t middle = first_day_of_month(kReferenceYear + 1, 0);
  const int64_t end = first_day_of_month(2036, 0);
  for (const int step : {-1, 1}) {
    const auto [from, to] = step < 0 ? std::pair(first, middle) : std::pair(middle, end);
    const int64_t last_year = system.year_of_month(system.month_of_day(step < 0 ? first : end));
    for (int64_t year = system.year_of_month(system.month_of_day(middle)); year != last_year + step;
         year += step) {
      if (!year_contains(calendar, year, code)) continue;
      const int64_t month = system.first_month(year) + constrained_month(calendar, year, code) - 1;
      const int64_t days = system.first_day(month) + day - 1;
      if (days >= from && days < to && day <= system.days_in_month(month))
        return IsoDate::from_epoch_days(days);
    }
  }
  return std::nullopt;
}

// ECMA-262, IsPartialTemporalObject
Result<Object*> require_partial_object(Realm& realm, Value value) {
  if (!value.is_object() || calendar_of(value) || value.try_as<PlainTimeObject>())
    return throw_type_error(realm, "with() takes a plain object of fields, not " + describe(value));
  for (const char* name : {"calendar", "timeZone"}) {
    if (!TRY(value.as_object()->get(realm, PropertyKey::from_text(name))).is_undefined())
      return throw_type_error(realm, absl::StrCat("with() cannot change the ", name));
  }
  return value.as_object();
}

}  // namespace

Result<int64_t> to_integer_with_truncation(Realm& realm, Value value, const char* name) {
  constexpr int kLeapCycle = 400;
  constexpr double kBeyondAnyDate = kLeapCycle * 1e6;
  const double number = std::trunc(TRY(to_number(realm, value)));
  if (std::abs(number) < kBeyondAnyDate) return static_cast<int64_t>(number);
  if (std::isfinite(number))
    return static_cast<int64_t>(std::copysign(kBeyondAnyDate, number) + std::fmod(number, kLeapCycle));
  return throw_range_error(
      realm, absl::StrCat(name, " must be a finite number, not ", describe(Value::number(number))));
}

Result<Fields> prepare_fields(Realm& realm, Calendar calendar, Object* object, FieldSet wanted) {
  // Scripts can see the order, which is alphabetical.
  Fields fields;
  FieldReader read(realm, object);
  if (wanted & kDayField) TRY(read.positive_integer("day", fields.day));
  if ((wanted & kYearFields) && has_eras(calendar)) {
    if (const Value era = TRY(read.get("era")); !era.is_undefined()) fields.era = TRY(to_string(realm, era));
    TRY(read.integer("eraYear", fields.era_year));
  }
  if (wanted & kTimeFields)
    TRY(read.time({Unit::kHour, Unit::kMicrosecond, Unit::kMillisecond, Unit::kMinute}, fields.time));
  if (wanted & kMonthFields) {
    TRY(read.positive_integer("month", fields.month));
    TRY(read.parsed("monthCode", parse_month_code, fields.month_code));
  }
  if (wanted & kTimeFields) TRY(read.time({Unit::kNanosecond}, fields.time));
  if (wanted & kOffsetField) TRY(read.parsed("offset", parse_utc_offset, fields.offset_ns));
  if (wanted & kTimeFields) TRY(read.time({Unit::kSecond}, fields.time));
  if (wanted & kTimeZoneField) {
    if (const Value zone = TRY(read.get("timeZone")); !zone.is_undefined())
      fields.zone = TRY(to_time_zone(realm, zone));
    if ((wanted & kRequireTimeZone) && !fields.zone) return throw_type_error(realm, "timeZone is required");
  }
  if (wanted & kYearFields) TRY(read.integer("year", fields.year));
  if ((wanted & kRequireAny) && !read.found_any()) {
    const char* example = wanted & kMonthFields ? "month" : "hour";
    return throw_type_error(realm, absl::StrCat("At least one field is required, such as '", example, "'"));
  }
  return fields;
}

Fields date_to_fields(const PlainDate& date, FieldSet wanted) {
  const CalendarDate parts(date);
  Fields fields = {.month_code = parts.month_code()};
  if (wanted & kYearFields) fields.year = parts.year;
  if (wanted & kDayField) fields.day = parts.day;
  return fields;
}

TimeFields time_to_fields(Time time) {
  TimeFields fields;
  for (const Unit unit : kTimeUnits) fields[unit] = time[unit];
  return fields;
}

Fields date_time_to_fields(const PlainDateTime& date_time) {
  Fields fields = date_to_fields({date_time.iso.date, date_time.calendar}, kDateFields);
  fields.time = time_to_fields(date_time.iso.time);
  return fields;
}

// `fields` come from a date, so they have no era to be overridden.
Fields merge_fields(Fields fields, const Fields& additional) {
  if (additional.era || additional.era_year || additional.year) {
    fields.era = additional.era;
    fields.era_year = additional.era_year;
    fields.year = additional.year;
  }
  if (additional.month || additional.month_code) {
    fields.month = additional.month;
    fields.month_code = additional.month_code;
  }
  if (additional.day) fields.day = additional.day;
  for (const Unit unit : kTimeUnits) {
    if (additional.time[unit]) fields.time[unit] = additional.time[unit];
  }
  if (additional.offset_ns) fields.offset_ns = additional.offset_ns;
  return fields;
}

Result<Fields> merge_partial(Realm& realm, Calendar calendar, const Fields& fields, Value partial,
                             FieldSet wanted) {
  Object* object = TRY(require_partial_object(realm, partial));
  return merge_fields(fields, TRY(prepare_fields(realm, calendar, object, wanted | kRequireAny)));
}

Result<PlainDate> date_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow) {
  TRY(resolve_fields(realm, calendar, fields, kDateFields));
  return PlainDate{TRY(checked_date(realm, TRY(regulate_date(realm, calendar, fields, overflow)).epoch_days)),
                   calendar};
}

Result<PlainDate> year_month_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow) {
  TRY(resolve_fields(realm, calendar, fields, kYearMonthFields));
  fields.day = 1;
  const int64_t days = TRY(regulate_date(realm, calendar, fields, overflow)).epoch_days;
  if (std::abs(days) > 2 * kMaxEpochDays) return throw_out_of_range(realm);
  const IsoDate date = IsoDate::from_epoch_days(days);
  TRY(check_year_month(realm, date));
  return PlainDate{date, calendar};
}

Result<PlainDate> month_day_from_fields(Realm& realm, Calendar calendar, Fields fields, Overflow overflow) {
  constexpr int kLongestMonth = 31;
  TRY(resolve_fields(realm, calendar, fields, kMonthFields | kDayField));
  if (calendar == Calendar::kIso8601) {
    const RegulatedDate date = TRY(regulate_date(realm, calendar, fields, overflow));
    return PlainDate{{kReferenceYear, date.month, date.day}};
  }

  MonthCode code = fields.month_code.value_or(MonthCode());
  const int longest = kLongestMonth - is_astronomical(calendar);
  int day = 0;
  if (fields.year) {
    const CalendarSystem& system = CalendarSystem::of(calendar);
    const int64_t year = *fields.year;
    if (!is_day_within_limits(system.new_year(year)) && !is_day_within_limits(system.new_year(year + 1) - 1))
      return throw_out_of_range(realm);
    const RegulatedDate date = TRY(regulate_date(realm, calendar, fields, overflow));
    code = month_code_at(system, year, date.month);
    day = date.day;
  } else {
    day = TRY(regulate(realm, "day", fields.day.value_or(1), 1, longest, overflow));
  }
  for (;;) {
    if (const std::optional<IsoDate> date = find_reference_date(calendar, code, day))
      return PlainDate{*date, calendar};
    if (overflow == Overflow::kReject)
      return throw_range_error(realm,
                               absl::StrCat("The month ", code.text(), " is not known to have a day ", day));
    if (code.is_leap && is_astronomical(calendar)) {
      code.is_leap = false;
    } else {
      --day;
    }
  }
}

Result<Time> time_from_fields(Realm& realm, const TimeFields& fields, Overflow overflow) {
  Time time;
  for (const Unit unit : kTimeUnits) {
    const int most = kUnitsInNextLarger[unit] - 1;
    time.since_midnight +=
        TRY(regulate(realm, kSingularNames[unit], fields[unit].value_or(0), 0, most, overflow)) *
        kUnitLengths[unit];
  }
  return time;
}

Result<IsoDateTime> date_time_from_fields(Realm& realm, Calendar calendar, const Fields& fields,
                                          Overflow overflow) {
  const PlainDate date = TRY(date_from_fields(realm, calendar, fields, overflow));
  return IsoDateTime{date.iso, TRY(time_from_fields(realm, fields.time, overflow))};
}

Result<IsoDate> valid_iso_date(Realm& realm, int64_t year, int64_t month, int64_t day) {
  const Fields fields = {.year = year, .month = month, .day = day};
  const RegulatedDate date = TRY(regulate_date(realm, Calendar::kIso8601, fields, Overflow::kReject));
  return IsoDate{static_cast<int32_t>(year), date.month, date.day};
}

}  // namespace tercel::temporal
