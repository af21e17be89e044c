// Makes ICU format the dates that Temporal computes. ICU 72's own Hebrew, Chinese and other calendars differ
// from those on some days, and fail for distant years.

#include "engine/builtins/intl/icu_calendar.h"

#include <unicode/gregocal.h>

#include "engine/builtins/temporal/calendars.h"

namespace tercel::intl {
namespace {

// These differ from the ISO calendar only in their eras.
bool is_gregorian(temporal::Calendar calendar) {
  using enum temporal::Calendar;
  return calendar == kGregory || calendar == kIso8601 || calendar == kBuddhist || calendar == kJapanese ||
         calendar == kRoc;
}

// It can only be given a time, and be read.
class TemporalCalendar final : public icu::GregorianCalendar {
 public:
  TemporalCalendar(temporal::Calendar calendar, const icu::Locale& locale, UErrorCode& status)
      : GregorianCalendar(*icu::TimeZone::getGMT(), locale, status),
        calendar_(calendar),
        type_(locale.getKeywordValue<std::string>("calendar", status)) {}

  TemporalCalendar* clone() const override { return new TemporalCalendar(*this); }
  const char* getType() const override { return type_.c_str(); }

 private:
  void handleComputeFields(int32_t julian_day, UErrorCode& status) override {
    constexpr int64_t kJulianDayOf1970 = 2'440'588;
    const int64_t day = julian_day - kJulianDayOf1970;
    const temporal::PlainDate plain{temporal::IsoDate::from_epoch_days(day), calendar_};
    const temporal::CalendarDate date(plain);
    const temporal::MonthCode code = date.month_code();
    // ICU keeps a place in every Hebrew year for the leap month, Adar I.
    const bool is_after_adar_gap = calendar_ == temporal::Calendar::kHebrew && code > temporal::MonthCode{5};
    internalSet(UCAL_MONTH, code.number - 1 + is_after_adar_gap);
    internalSet(UCAL_IS_LEAP_MONTH, code.is_leap && temporal::is_astronomical(calendar_));
    internalSet(UCAL_DAY_OF_MONTH, date.day);
    internalSet(UCAL_DAY_OF_YEAR, day - date.system.new_year(date.year) + 1);
    set_year(plain, date.year);
  }

  // Most have one era in ICU, and so count earlier years as negative.
  void set_year(const temporal::PlainDate& date, int64_t year) {
    using enum temporal::Calendar;
    internalSet(UCAL_ERA, calendar_ == kCoptic);
    internalSet(UCAL_YEAR, year);
    internalSet(UCAL_EXTENDED_YEAR, year);
    if (calendar_ == kEthiopic) {
      internalSet(UCAL_ERA, year > 0);
      internalSet(UCAL_YEAR, temporal::year_of_era(date).value_or(temporal::YearOfEra{}).year);
    } else if (temporal::is_astronomical(calendar_)) {
      // Years have names, in cycles that ICU takes for eras.
      constexpr int64_t kCycle = 60;
      constexpr int64_t kChineseYearsBeforeIso = 2637;
      constexpr int64_t kKoreanYearsBeforeIso = 2333;
      const int64_t elapsed = year + kChineseYearsBeforeIso - 1;
      internalSet(UCAL_ERA, floor_divide(elapsed, kCycle) + 1);
      internalSet(UCAL_YEAR, floor_modulo(elapsed, kCycle) + 1);
      internalSet(UCAL_EXTENDED_YEAR,
                  year + (calendar_ == kChinese ? kChineseYearsBeforeIso : kKoreanYearsBeforeIso));
    }
  }

  temporal::Calendar calendar_;
  std::string type_;
};

}  // namespace

std::unique_ptr<icu::Calendar> create_icu_calendar(temporal::Calendar calendar, const icu::Locale& locale,
                                                   UErrorCode& status) {
  if (!is_gregorian(calendar)) return std::make_unique<TemporalCalendar>(calendar, locale, status);
  std::unique_ptr<icu::Calendar> made(
      icu::Calendar::createInstance(*icu::TimeZone::getGMT(), locale, status));
  // ICU would switch to the Julian calendar before 1582.
  constexpr UDate kBeforeAllTimes = -2.0 * kMaxTime;
  if (auto* gregorian = dynamic_cast<icu::GregorianCalendar*>(made.get()))
    gregorian->setGregorianChange(kBeforeAllTimes, status);
  return made;
}

}  // namespace tercel::intl
