#pragma once

// Formats dates and times by one pattern. ICU supplies the words, but not the offsets of time zones: those
// come from engine/builtins/time, as they do for Date and Temporal.

#include <unicode/dtitvfmt.h>
#include <unicode/smpdtfmt.h>

#include "engine/builtins/intl/date_layout.h"
#include "engine/builtins/temporal/calendar_id.h"
#include "engine/builtins/time/zone_identifiers.h"

namespace tercel::intl {

// An instant, and how far the clock is ahead of UTC then. Both are in milliseconds.
struct Moment {
  int64_t local() const { return time + offset; }

  int64_t time;
  int64_t offset;
};

// What all the writers of one formatter have in common.
struct DateSettings {
  icu::Locale locale;  // With its calendar and numbering system.
  temporal::Calendar calendar = temporal::Calendar::kGregory;
  Choice hour_cycle;
  TimeZone zone;
};

class DateWriter {
 public:
  static constexpr size_t kBytes = 64 << 10;

  // Call it under an IcuScope. The settings must outlive it.
  DateWriter(const DateSettings& settings, std::unique_ptr<icu::SimpleDateFormat> format, UErrorCode& status);

  const Components& components() const { return components_; }

  Result<Value> to_string(Realm& realm, Moment moment);
  Result<Parts> to_parts(Realm& realm, Moment moment);
  // Each part has its source. The first range adds to `charge`.
  Result<Parts> to_parts(Realm& realm, Moment start, Moment end, Charge& charge);

 private:
  // Puts `calendar_` in a zone that has the offsets of both moments.
  void choose_zone(Moment first, Moment second, UErrorCode& status);
  UDate to_icu_time(Moment moment) const;
  icu::UnicodeString format(Moment moment, icu::FieldPositionIterator* fields, UErrorCode& status);
  Parts format_range(Moment start, Moment end, UErrorCode& status);

  const DateSettings& settings_;
  std::unique_ptr<icu::SimpleDateFormat> format_;
  Components components_;
  std::unique_ptr<icu::Calendar> calendar_;
  std::unique_ptr<icu::TimeZone> named_zone_;  // Null unless the pattern shows the zone, and ICU knows it.
  bool is_in_named_zone_ = false;
  std::unique_ptr<icu::DateIntervalFormat> range_format_;
  uint32_t use_count_ = 0;
  std::unique_ptr<DateLayout> layout_;
};

}  // namespace tercel::intl
