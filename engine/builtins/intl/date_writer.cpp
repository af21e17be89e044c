// Gives ICU a calendar and a zone that agree with the engine's, and takes its text apart.

#include "engine/builtins/intl/date_writer.h"

#include <unicode/dtfmtsym.h>
#include <unicode/rbtz.h>
#include <unicode/simpletz.h>

#include <algorithm>

#include "engine/builtins/intl/icu_calendar.h"

namespace tercel::intl {
namespace {

// ICU has no names for a zone with this identifier, and so writes its offset: GMT+5.
constexpr const char16_t* kNamelessZone = u"Offset";

std::string_view type_of_field(int32_t field, bool) {
  return date_part_type(icu::DateFormatSymbols::getPatternUChars()[field]);
}

bool has_offset(const icu::TimeZone& zone, Moment moment, UErrorCode& status) {
  int32_t standard = 0;
  int32_t saving = 0;
  zone.getOffset(static_cast<UDate>(moment.time), UBool{false}, standard, saving, status);
  return standard + saving == moment.offset;
}

icu::TimeZone* create_nameless_zone(Moment first, Moment second, UErrorCode& status) {
  if (first.offset == second.offset) return new icu::SimpleTimeZone(first.offset, kNamelessZone);
  if (first.time > second.time) std::swap(first, second);
  const auto change = static_cast<UDate>(second.time);
  auto* zone =
      new icu::RuleBasedTimeZone(kNamelessZone, new icu::InitialTimeZoneRule(kNamelessZone, first.offset, 0));
  zone->addTransitionRule(new icu::TimeArrayTimeZoneRule(kNamelessZone, second.offset, 0, &change, 1,
                                                         icu::DateTimeRule::UTC_TIME),
                          status);
  zone->complete(status);
  return zone;
}

}  // namespace

DateWriter::DateWriter(const DateSettings& settings, std::unique_ptr<icu::SimpleDateFormat> format,
                       UErrorCode& status)
    : settings_(settings), format_(std::move(format)) {
  if (U_FAILURE(status)) return;
  icu::UnicodeString pattern;
  components_ = Components::of_pattern(format_->toPattern(pattern));
  calendar_ = create_icu_calendar(settings.calendar, settings.locale, status);
  if (!(components_.present() & kHasZoneName) || settings.zone.is_offset()) return;
  named_zone_.reset(
      icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(settings.zone.primary().identifier())));
  if (named_zone_ && *named_zone_ == icu::TimeZone::getUnknown()) named_zone_.reset();
}

// A name such as "Mountain Daylight Time" tells an offset, so it is used only where ICU's rules, which may be
// older than the system's, give the same one.
void DateWriter::choose_zone(Moment first, Moment second, UErrorCode& status) {
  if (!(components_.present() & kHasZoneName)) return;
  const bool has_name = named_zone_ && has_offset(*named_zone_, first, status) &&
                        (first.time == second.time || has_offset(*named_zone_, second, status));
  if (!has_name) {
    calendar_->adoptTimeZone(create_nameless_zone(first, second, status));
  } else if (!is_in_named_zone_) {
    calendar_->setTimeZone(*named_zone_);
  }
  is_in_named_zone_ = has_name;
}

// A calendar whose zone is not shown stays in UTC.
UDate DateWriter::to_icu_time(Moment moment) const {
  return static_cast<UDate>(components_.present() & kHasZoneName ? moment.time : moment.local());
}

icu::UnicodeString DateWriter::format(Moment moment, icu::FieldPositionIterator* fields, UErrorCode& status) {
  const bool is_gregorian = settings_.calendar == temporal::Calendar::kGregory ||
                            settings_.calendar == temporal::Calendar::kIso8601;
  if (++use_count_ == kUsesBeforeLayout && is_gregorian)
    layout_ = DateLayout::learn(*format_, settings_.locale, *calendar_, status);
  choose_zone(moment, moment, status);
  calendar_->setTime(to_icu_time(moment), status);
  icu::UnicodeString text;
  format_->format(*calendar_, text, fields, status);
  return with_plain_spaces(std::move(text));
}

Result<Value> DateWriter::to_string(Realm& realm, Moment moment) {
  if (layout_) return layout_->to_string(moment.local());
  return string_from(
      TRY(with_icu(realm, [&](UErrorCode& status) { return format(moment, nullptr, status); })));
}

Result<Parts> DateWriter::to_parts(Realm& realm, Moment moment) {
  if (layout_) return layout_->to_parts(moment.local());
  return with_icu(realm, [&](UErrorCode& status) {
    icu::FieldPositionIterator positions;
    const icu::UnicodeString text = format(moment, &positions, status);
    Spans fields;
    for (icu::FieldPosition position; positions.next(position);)
      fields.push_back({position.getBeginIndex(), position.getEndIndex(), position.getField()});
    return partition(view_of(text), std::move(fields), type_of_field);
  });
}

// Empty if the two would read the same.
Parts DateWriter::format_range(Moment start, Moment end, UErrorCode& status) {
  if (!range_format_) {
    icu::Locale locale = settings_.locale;
    locale.setUnicodeKeywordValue("hc", std::string(settings_.hour_cycle), status);
    icu::UnicodeString pattern;
    range_format_.reset(icu::DateIntervalFormat::createInstance(
        icu::DateTimePatternGenerator::staticGetSkeleton(format_->toPattern(pattern), status), locale,
        status));
    if (U_FAILURE(status)) return {};
  }
  choose_zone(start, end, status);
  const std::unique_ptr<icu::Calendar> end_calendar(calendar_->clone());
  calendar_->setTime(to_icu_time(start), status);
  end_calendar->setTime(to_icu_time(end), status);
  const icu::FormattedDateInterval range = range_format_->formatToValue(*calendar_, *end_calendar, status);
  const Spans ends = spans_of(range, UFIELD_CATEGORY_DATE_INTERVAL_SPAN, status);
  if (ends.empty()) return {};
  return partition(view_of(with_plain_spaces(range.toString(status))),
                   spans_of(range, UFIELD_CATEGORY_DATE, status), type_of_field, &ends);
}

Result<Parts> DateWriter::to_parts(Realm& realm, Moment start, Moment end, Charge& charge) {
  constexpr size_t kRangeBytes = 96 << 10;
  if (!range_format_) TRY(charge.add(kRangeBytes));
  Parts parts = TRY(with_icu(realm, [&](UErrorCode& status) { return format_range(start, end, status); }));
  if (!parts.empty()) return parts;
  parts = TRY(to_parts(realm, start));
  for (Part& part : parts) part.detail = "shared";
  return parts;
}

}  // namespace tercel::intl
