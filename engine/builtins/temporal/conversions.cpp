// ECMA-262's ToTemporal operations. Each reads its item before its options, and checks ranges last.

#include "engine/builtins/temporal/conversions.h"

#include "engine/builtins/temporal/identifiers.h"
#include "engine/builtins/temporal/iso_parser.h"
#include "engine/value/bigint.h"

namespace tercel::temporal {
namespace {

constexpr FieldSet kZonedFields = kDateTimeFields | kOffsetField | kTimeZoneField;

struct Bag {
  Calendar calendar = Calendar::kIso8601;
  Fields fields;
};

Result<Bag> read_bag(Realm& realm, Value item, FieldSet wanted) {
  const Calendar calendar = TRY(get_calendar_with_iso_default(realm, item.as_object()));
  return Bag{calendar, TRY(prepare_fields(realm, calendar, item.as_object(), wanted))};
}

// For an item that needs no options, which are still checked.
template <class T>
Result<T> ignoring_overflow(Realm& realm, Value options, const T& result) {
  TRY(get_overflow(realm, options));
  return result;
}

// It is not yet checked against the limits.
Result<PlainDateTime> parse_plain(Realm& realm, Value item, Goal goal, Value options) {
  const ParsedText parsed = TRY(parse_iso(realm, item, goal));
  const Calendar calendar = TRY(annotated_calendar(realm, parsed.calendar));
  return ignoring_overflow(realm, options, PlainDateTime{parsed.date_time(), calendar});
}

// The date of a PlainDate, a PlainDateTime or a ZonedDateTime.
std::optional<PlainDate> date_in(Value item) {
  if (const auto* object = item.try_as<PlainDateObject>()) return object->slots;
  if (const auto* object = item.try_as<PlainDateTimeObject>()) return date_of(object->slots);
  if (const auto* object = item.try_as<ZonedDateTimeObject>()) return date_of(object->slots);
  return std::nullopt;
}

// The time of day of a PlainTime, a PlainDateTime or a ZonedDateTime.
std::optional<Time> time_in(Value item) {
  if (const auto* object = item.try_as<PlainTimeObject>()) return object->slots;
  if (const auto* object = item.try_as<PlainDateTimeObject>()) return time_of(object->slots);
  if (const auto* object = item.try_as<ZonedDateTimeObject>()) return time_of(object->slots);
  return std::nullopt;
}

Result<ZonedDateTime> zoned_from_text(Realm& realm, const ParsedText& parsed, Value options) {
  const TimeZone zone = TRY(find_time_zone(realm, parsed.zone));
  const Calendar calendar = TRY(annotated_calendar(realm, parsed.calendar));
  OffsetClaim claim = TRY(get_zoned_options(realm, options, OffsetOption::kReject)).claim;
  if (!parsed.time) return ZonedDateTime{TRY(start_of_day(realm, zone, parsed.date)), zone, calendar};
  claim.offset_ns = parsed.offset_ns;
  claim.may_be_rounded = !parsed.offset_has_seconds;
  if (parsed.has_z) claim = {0, OffsetOption::kUse};
  return ZonedDateTime{TRY(interpret_offset(realm, zone, parsed.date_time(), claim)), zone, calendar};
}

}  // namespace

Result<Instant> to_temporal_instant(Realm& realm, Value item, Value options) {
  if (const auto* object = item.try_as<InstantObject>()) return object->slots;
  if (const auto* object = item.try_as<ZonedDateTimeObject>()) return Instant{object->slots.epoch_ns};
  const Value text = TRY(to_primitive(realm, item, PrimitiveHint::kString));
  const ParsedText parsed = TRY(parse_iso(realm, text, Goal::kInstant));
  return Instant{
      TRY(check_epoch_ns(realm, parsed.date_time().utc_epoch_ns() - parsed.offset_ns.value_or(0)))};
}

Result<Time> to_temporal_time(Realm& realm, Value item, Value options) {
  if (const std::optional<Time> time = time_in(item)) return ignoring_overflow(realm, options, *time);
  if (!item.is_object())
    return ignoring_overflow(realm, options, TRY(parse_iso(realm, item, Goal::kTime)).date_time().time);
  const Fields fields =
      TRY(prepare_fields(realm, Calendar::kIso8601, item.as_object(), kTimeFields | kRequireAny));
  return time_from_fields(realm, fields.time, TRY(get_overflow(realm, options)));
}

Result<Time> to_time_or_midnight(Realm& realm, Value item) {
  return item.is_undefined() ? Time() : to_temporal_time(realm, item);
}

Result<PlainDate> to_temporal_date(Realm& realm, Value item, Value options) {
  if (const std::optional<PlainDate> date = date_in(item)) return ignoring_overflow(realm, options, *date);
  if (!item.is_object())
    return check_date(realm, date_of(TRY(parse_plain(realm, item, Goal::kDateTime, options))));
  const Bag bag = TRY(read_bag(realm, item, kDateFields));
  return date_from_fields(realm, bag.calendar, bag.fields, TRY(get_overflow(realm, options)));
}

Result<PlainDate> to_temporal_year_month(Realm& realm, Value item, Value options) {
  if (const auto* object = item.try_as<PlainYearMonthObject>())
    return ignoring_overflow(realm, options, object->slots);
  if (item.is_object()) {
    const Bag bag = TRY(read_bag(realm, item, kYearMonthFields));
    return year_month_from_fields(realm, bag.calendar, bag.fields, TRY(get_overflow(realm, options)));
  }
  const PlainDate date = date_of(TRY(parse_plain(realm, item, Goal::kYearMonth, options)));
  TRY(check_year_month(realm, date.iso));
  return year_month_from_fields(realm, date.calendar, date_to_fields(date, kYearMonthFields),
                                Overflow::kConstrain);
}

Result<PlainDate> to_temporal_month_day(Realm& realm, Value item, Value options) {
  if (const auto* object = item.try_as<PlainMonthDayObject>())
    return ignoring_overflow(realm, options, object->slots);
  if (item.is_object()) {
    const Bag bag = TRY(read_bag(realm, item, kDateFields));
    return month_day_from_fields(realm, bag.calendar, bag.fields, TRY(get_overflow(realm, options)));
  }
  const PlainDate date = date_of(TRY(parse_plain(realm, item, Goal::kMonthDay, options)));
  if (date.calendar != Calendar::kIso8601) TRY(check_date(realm, date));
  return month_day_from_fields(realm, date.calendar, date_to_fields(date, kDayField), Overflow::kConstrain);
}

Result<PlainDateTime> to_temporal_date_time(Realm& realm, Value item, Value options) {
  PlainDateTime result;
  if (const std::optional<PlainDate> date = date_in(item)) {
    TRY(get_overflow(realm, options));
    result = {{date->iso, time_in(item).value_or(Time())}, date->calendar};
  } else if (item.is_object()) {
    const Bag bag = TRY(read_bag(realm, item, kDateTimeFields));
    const Overflow overflow = TRY(get_overflow(realm, options));
    result = {TRY(date_time_from_fields(realm, bag.calendar, bag.fields, overflow)), bag.calendar};
  } else {
    result = TRY(parse_plain(realm, item, Goal::kDateTime, options));
  }
  TRY(check_date_time(realm, result.iso));
  return result;
}

Result<ZonedOptions> get_zoned_options(Realm& realm, Value value, OffsetOption fallback) {
  const Options options = TRY(Options::from(realm, value));
  ZonedOptions result;
  result.claim.disambiguation = TRY(options.disambiguation());
  result.claim.option = TRY(options.offset(fallback));
  result.overflow = TRY(options.overflow());
  return result;
}

Result<ZonedDateTime> zoned_from_fields(Realm& realm, Calendar calendar, TimeZone zone, const Fields& fields,
                                        ZonedOptions options) {
  const IsoDateTime local = TRY(date_time_from_fields(realm, calendar, fields, options.overflow));
  options.claim.offset_ns = fields.offset_ns;
  return ZonedDateTime{TRY(interpret_offset(realm, zone, local, options.claim)), zone, calendar};
}

Result<ZonedDateTime> to_temporal_zoned_date_time(Realm& realm, Value item, Value options) {
  if (const auto* object = item.try_as<ZonedDateTimeObject>()) {
    TRY(get_zoned_options(realm, options, OffsetOption::kReject));
    return object->slots;
  }
  if (!item.is_object())
    return zoned_from_text(realm, TRY(parse_iso(realm, item, Goal::kZonedDateTime)), options);
  const Bag bag = TRY(read_bag(realm, item, kZonedFields | kRequireTimeZone));
  return zoned_from_fields(realm, bag.calendar, bag.fields.zone.value_or(TimeZone()), bag.fields,
                           TRY(get_zoned_options(realm, options, OffsetOption::kReject)));
}

Result<RelativeTo> get_relative_to(Realm& realm, const Options& options) {
  const Value item = TRY(options.get("relativeTo"));
  if (item.is_undefined()) return RelativeTo();
  if (const auto* object = item.try_as<ZonedDateTimeObject>()) return RelativeTo{.zoned = object->slots};
  if (const std::optional<PlainDate> date = date_in(item)) return RelativeTo{.plain = date};
  if (item.is_object()) {
    const auto [calendar, fields] = TRY(read_bag(realm, item, kZonedFields));
    if (fields.zone)
      return RelativeTo{.zoned = TRY(zoned_from_fields(realm, calendar, *fields.zone, fields, {}))};
    return RelativeTo{.plain = TRY(date_from_fields(realm, calendar, fields, Overflow::kConstrain))};
  }
  const ParsedText parsed = TRY(parse_iso(realm, item, Goal::kRelativeTo));
  if (!parsed.zone.empty())
    return RelativeTo{.zoned = TRY(zoned_from_text(realm, parsed, Value::undefined()))};
  return RelativeTo{
      .plain = TRY(check_date(realm, {parsed.date, TRY(annotated_calendar(realm, parsed.calendar))}))};
}

Result<Int128> to_epoch_ns(Realm& realm, Value value) {
  const BigInt* number = TRY(to_bigint(realm, value));
  if (std::abs(number->to_double()) > 0x1p100) return throw_out_of_range(realm);
  const std::span<uint64_t> limbs = number->limbs();
  Int128 size = 0;
  for (size_t i = 0; i < limbs.size(); ++i) size |= Int128{limbs[i]} << (64 * i);
  return check_epoch_ns(realm, number->is_negative() ? -size : size);
}

Result<BigInt*> epoch_ns_to_bigint(Int128 epoch_ns) {
  const auto low = static_cast<int64_t>(epoch_ns);
  if (low == epoch_ns) return BigInt::from_int64(low);
  // The rest is a small multiple of 2^64, so a double holds it exactly.
  const BigInt* high = BigInt::from_double(static_cast<double>(epoch_ns - low));
  return BigInt::apply(BigIntOperation::kAdd, high, BigInt::from_int64(low));
}

}  // namespace tercel::temporal
