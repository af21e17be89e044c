#pragma once

// Temporal's objects. Each holds one immutable record, its `slots`.

#include "engine/builtins/temporal/calendar_id.h"
#include "engine/builtins/temporal/records.h"
#include "engine/builtins/time/zone_identifiers.h"
#include "engine/vm/operations/operations.h"

namespace tercel::temporal {

// Cells are aligned to only eight bytes.
using PackedInt128 [[gnu::aligned(8)]] = Int128;

struct Instant {
  bool operator==(const Instant&) const = default;

  PackedInt128 epoch_ns = 0;
};

// A year and month, or a month and day, is held as a reference date too.
struct PlainDate {
  bool operator==(const PlainDate&) const = default;

  IsoDate iso;
  Calendar calendar = Calendar::kIso8601;
};

struct PlainDateTime {
  bool operator==(const PlainDateTime&) const = default;

  IsoDateTime iso;
  Calendar calendar = Calendar::kIso8601;
};

struct ZonedDateTime {
  bool operator==(const ZonedDateTime& other) const {
    return epoch_ns == other.epoch_ns && zone.equals(other.zone) && calendar == other.calendar;
  }

  PackedInt128 epoch_ns = 0;
  TimeZone zone;
  Calendar calendar = Calendar::kIso8601;
};

template <class Record, CellKind Kind, Intrinsic Prototype>
class TemporalObject : public Object {
 public:
  using Slots = Record;
  static constexpr CellKind kKind = Kind;
  static constexpr Intrinsic kPrototype = Prototype;
  static_assert(alignof(Record) <= 8);

  Slots slots;
};

using DurationObject =
    TemporalObject<Duration, CellKind::kTemporalDuration, Intrinsic::kTemporalDurationPrototype>;
using InstantObject =
    TemporalObject<Instant, CellKind::kTemporalInstant, Intrinsic::kTemporalInstantPrototype>;
using PlainDateObject =
    TemporalObject<PlainDate, CellKind::kTemporalPlainDate, Intrinsic::kTemporalPlainDatePrototype>;
using PlainDateTimeObject = TemporalObject<PlainDateTime, CellKind::kTemporalPlainDateTime,
                                           Intrinsic::kTemporalPlainDateTimePrototype>;
using PlainMonthDayObject =
    TemporalObject<PlainDate, CellKind::kTemporalPlainMonthDay, Intrinsic::kTemporalPlainMonthDayPrototype>;
using PlainTimeObject =
    TemporalObject<Time, CellKind::kTemporalPlainTime, Intrinsic::kTemporalPlainTimePrototype>;
using PlainYearMonthObject =
    TemporalObject<PlainDate, CellKind::kTemporalPlainYearMonth, Intrinsic::kTemporalPlainYearMonthPrototype>;
using ZonedDateTimeObject = TemporalObject<ZonedDateTime, CellKind::kTemporalZonedDateTime,
                                           Intrinsic::kTemporalZonedDateTimePrototype>;

// ECMA-262, CreateTemporalDate and the like, for slots that are valid.
template <class T>
Result<Value> create(Realm& realm, const typename T::Slots& slots, Value new_target = Value::undefined()) {
  T* object = TRY(ordinary_create_from_constructor<T>(realm, new_target, T::kPrototype));
  object->slots = slots;
  return object;
}

inline Result<Value> create_instant(Realm& realm, Int128 epoch_ns) {
  return create<InstantObject>(realm, {epoch_ns});
}

}  // namespace tercel::temporal
