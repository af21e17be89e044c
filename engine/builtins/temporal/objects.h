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
  PackedInt128 epoch_ns = 0;
  TimeZone zone;
  Calendar calendar = Calendar::kIso8601;
};

template <class Record, CellKind Kind>
class TemporalObject : public Object {
 public:
  using Slots = Record;
  static constexpr CellKind kKind = Kind;
  static_assert(alignof(Record) <= 8);

  Slots slots;
};

using DurationObject = TemporalObject<Duration, CellKind::kTemporalDuration>;
using InstantObject = TemporalObject<Instant, CellKind::kTemporalInstant>;
using PlainDateObject = TemporalObject<PlainDate, CellKind::kTemporalPlainDate>;
using PlainDateTimeObject = TemporalObject<PlainDateTime, CellKind::kTemporalPlainDateTime>;
using PlainMonthDayObject = TemporalObject<PlainDate, CellKind::kTemporalPlainMonthDay>;
using PlainTimeObject = TemporalObject<Time, CellKind::kTemporalPlainTime>;
using PlainYearMonthObject = TemporalObject<PlainDate, CellKind::kTemporalPlainYearMonth>;
using ZonedDateTimeObject = TemporalObject<ZonedDateTime, CellKind::kTemporalZonedDateTime>;

// ECMA-262, CreateTemporalInstant, for a valid time.
Result<Value> create_instant(Realm& realm, Int128 epoch_ns);

}  // namespace tercel::temporal
