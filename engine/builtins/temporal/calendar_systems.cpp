// The calendars that follow a rule or a table. ICU's own go wrong far from the present, and before year 1.

#include "engine/builtins/temporal/calendar_systems.h"

#include <unicode/calendar.h>

#include <algorithm>
#include <vector>

#include "engine/base/check.h"
#include "engine/base/fork_guard.h"
#include "engine/builtins/time/calendar.h"

namespace tercel::temporal {
namespace {

// The last n for which `start(n) <= target`, where `start` rises by about `mean` a step.
template <class Start>
int64_t find_last(int64_t target, double mean, Start start) {
  auto n = static_cast<int64_t>(static_cast<double>(target - start(0)) / mean);
  while (start(n) > target) --n;
  while (start(n + 1) <= target) ++n;
  return n;
}

// A calendar whose years all have the same number of months.
template <int kMonths>
class RegularSystem : public CalendarSystem {
 public:
  int64_t first_month(int64_t year) const final { return year * kMonths; }
  int64_t first_day(int64_t serial_month) const final {
    return start_of(floor_divide(serial_month, kMonths), floor_modulo(serial_month, kMonths));
  }

 protected:
  constexpr explicit RegularSystem(double mean_year_days) : CalendarSystem(mean_year_days, kMonths) {}
  ~RegularSystem() = default;

  // Months count from 0.
  virtual int64_t start_of(int64_t year, int64_t month) const = 0;
};

class Gregorian final : public RegularSystem<12> {
 public:
  constexpr explicit Gregorian(int iso_year_of_zero)
      : RegularSystem(kGregorianYearDays), iso_year_of_zero_(iso_year_of_zero) {}

 private:
  int64_t start_of(int64_t year, int64_t month) const override {
    return first_day_of_month(year + iso_year_of_zero_, month);
  }

  int iso_year_of_zero_;
};

// Twelve months of 30 days and one of five, or of six in the year before a multiple of four.
class Alexandrian final : public RegularSystem<13> {
 public:
  constexpr explicit Alexandrian(int64_t epoch) : RegularSystem(365.25), epoch_(epoch) {}

 private:
  int64_t start_of(int64_t year, int64_t month) const override {
    return epoch_ + 365 * (year - 1) + floor_divide(year, 4) + 30 * month;
  }

  int64_t epoch_;
};

// Its second month starts on 21 April. The first takes the Gregorian leap day, and the next five have 31
// days.
class Indian final : public RegularSystem<12> {
 public:
  constexpr Indian() : RegularSystem(kGregorianYearDays) {}

 private:
  int64_t start_of(int64_t year, int64_t month) const override {
    constexpr int kIsoYearOfZero = 78;
    if (month == 0) return first_day_of_month(year + kIsoYearOfZero, 0) + 80;
    return first_day_of_month(year + kIsoYearOfZero, 3) + 20 + 30 * (month - 1) +
           std::min<int64_t>(month - 1, 5);
  }
};

// Eight leap years in 33, which follows the equinox from 1178 to 1501 AP.
class Persian final : public RegularSystem<12> {
 public:
  constexpr Persian() : RegularSystem(365 + 8.0 / 33) {}

 private:
  int64_t start_of(int64_t year, int64_t month) const override {
    constexpr int64_t kEpoch = -492268;
    return kEpoch + 365 * (year - 1) + floor_divide(8 * year + 21, 33) + 30 * month +
           std::min<int64_t>(month, 6);
  }
};

constexpr double kHijriYearDays = 354 + 11.0 / 30;
constexpr int64_t kHijriCivilEpoch = -492148;

// Months of 30 and 29 days in turn, and eleven leap years in 30.
int64_t tabular_hijri_start(int64_t epoch, int64_t year, int64_t month) {
  return epoch + 354 * (year - 1) + floor_divide(11 * year + 3, 30) + (59 * month + 1) / 2;
}

class TabularHijri final : public RegularSystem<12> {
 public:
  constexpr explicit TabularHijri(int64_t epoch) : RegularSystem(kHijriYearDays), epoch_(epoch) {}

 private:
  int64_t start_of(int64_t year, int64_t month) const override {
    return tabular_hijri_start(epoch_, year, month);
  }

  int64_t epoch_;
};

// ICU has the published months. Outside them the standard falls back on the civil calendar.
class UmmAlQura final : public RegularSystem<12> {
 public:
  constexpr UmmAlQura() : RegularSystem(kHijriYearDays) {}

 private:
  static constexpr int kFirstYear = 1300;
  static constexpr int kLastYear = 1600;

  int64_t start_of(int64_t year, int64_t month) const override {
    if (year < kFirstYear || year > kLastYear) return tabular_hijri_start(kHijriCivilEpoch, year, month);
    return made_once([] { return published_starts(); })[(year - kFirstYear) * 12 + month];
  }

  static std::vector<int32_t> published_starts() {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Calendar> calendar(
        icu::Calendar::createInstance(*icu::TimeZone::getGMT(), "und@calendar=islamic-umalqura", status));
    // The table is part of ICU's code, so only `malloc` can fail.
    TERCEL_CHECK(U_SUCCESS(status));
    std::vector<int32_t> starts;
    for (int year = kFirstYear; year <= kLastYear; ++year) {
      for (int month = 0; month < 12; ++month) {
        calendar->clear();
        calendar->set(year, month, 1);
        starts.push_back(static_cast<int32_t>(calendar->getTime(status) / kMsPerDay));
      }
    }
    return starts;
  }
};

// Seven leap years in 19. A year starts on the day of its mean new moon, unless a rule postpones it.
class Hebrew final : public CalendarSystem {
 public:
  constexpr Hebrew()
      : CalendarSystem(kMeanYearMonths * (29 + double{kExtraParts} / kPartsPerDay), kMeanYearMonths) {}

  int64_t first_month(int64_t year) const override { return floor_divide(235 * year - 234, 19); }
  int leap_month(int64_t year) const override { return months_in_year(year) == 13 ? kAdarOne : 0; }

  int64_t first_day(int64_t serial_month) const override {
    const int64_t year = floor_divide(19 * serial_month + 252, 235);
    const int64_t month = serial_month - first_month(year);
    const int64_t start = start_of_year(year);
    // A year of 355 or 385 days has a long second month, and one of 353 or 383 a short third.
    const int64_t excess = (start_of_year(year + 1) - start) % 10 - 4;
    const int64_t correction = month >= (excess > 0 ? 2 : 3) ? excess : 0;
    const bool follows_leap = month >= kAdarOne && leap_month(year) != 0;
    return start + (59 * (month - follows_leap) + 1) / 2 + 30 * follows_leap + correction;
  }

 private:
  static constexpr double kMeanYearMonths = 235.0 / 19;
  static constexpr int64_t kPartsPerDay = 25920;
  static constexpr int64_t kExtraParts = 13753;  // By which a lunation passes 29 days.
  static constexpr int kAdarOne = 6;

  // A new moon after noon counts for the next day, and no year starts on a Sunday, Wednesday or Friday.
  int64_t elapsed_days(int64_t year) const {
    constexpr int64_t kFirstNewMoonParts = 12084;
    const int64_t months = first_month(year);
    const int64_t days = 29 * months + floor_divide(kFirstNewMoonParts + kExtraParts * months, kPartsPerDay);
    return days + (floor_modulo(3 * (days + 1), 7) < 3);
  }

  // No year may have 356 or 382 days.
  int64_t start_of_year(int64_t year) const {
    constexpr int64_t kEpoch = -2092590;
    const int64_t days = elapsed_days(year);
    if (elapsed_days(year + 1) - days == 356) return kEpoch + days + 2;
    return kEpoch + days + (days - elapsed_days(year - 1) == 382);
  }
};

}  // namespace

const CalendarSystem& CalendarSystem::of(Calendar calendar) {
  static constexpr Gregorian kIso(0), kBuddhist(-543), kRoc(1911);
  static constexpr Alexandrian kCoptic(-615558), kEthiopic(-716367), kEthioaa(-2725242);
  static constexpr TabularHijri kCivil(kHijriCivilEpoch), kTbla(kHijriCivilEpoch - 1);
  static constexpr UmmAlQura kUmmAlQura;
  static constexpr Hebrew kHebrew;
  static constexpr Indian kIndian;
  static constexpr Persian kPersian;
  switch (calendar) {
    case Calendar::kBuddhist: return kBuddhist;
    case Calendar::kChinese:
    case Calendar::kDangi: return astronomical_system(calendar);
    case Calendar::kCoptic: return kCoptic;
    case Calendar::kEthioaa: return kEthioaa;
    case Calendar::kEthiopic: return kEthiopic;
    case Calendar::kGregory:
    case Calendar::kIso8601:
    case Calendar::kJapanese: return kIso;
    case Calendar::kHebrew: return kHebrew;
    case Calendar::kIndian: return kIndian;
    case Calendar::kIslamicCivil: return kCivil;
    case Calendar::kIslamicTbla: return kTbla;
    case Calendar::kIslamicUmalqura: return kUmmAlQura;
    case Calendar::kPersian: return kPersian;
    case Calendar::kRoc: return kRoc;
  }
  TERCEL_UNREACHABLE();
}

int64_t CalendarSystem::month_of_day(int64_t day) const {
  return find_last(day, mean_month_days_, [&](int64_t month) { return first_day(month); });
}

int64_t CalendarSystem::year_of_month(int64_t serial_month) const {
  return find_last(serial_month, mean_year_months_, [&](int64_t year) { return first_month(year); });
}

}  // namespace tercel::temporal
