// The Chinese and Korean calendars, which follow the sky, by the rules of GB/T 33661-2017.
//
// A month starts on the day of a new moon. The one with the winter solstice is the eleventh. If thirteen lie
// between two such months, the first in which the sun crosses no multiple of 30 degrees is a leap month.
//
// ICU has these rules too, but its moon is so rough that it misplaces months even in this century. The series
// here are those of Jean Meeus, Astronomical Algorithms. Times are days since 1970, and angles are degrees.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>

#include "engine/builtins/temporal/calendar_systems.h"

namespace tercel::temporal {
namespace {

constexpr double kSecondsPerDay = 86400;
constexpr double kDaysPerCentury = 36525;
constexpr double kJ2000 = 10957.5;
constexpr double kFirstNewMoonOf2000 = 10962.59766;

double sine(double degrees) { return std::sin(degrees * (std::numbers::pi / 180)); }

// The series hold for a few millennia. Beyond those, their slow terms stand still.
double centuries_from_2000(double time) { return std::clamp((time - kJ2000) / kDaysPerCentury, -20.0, 10.0); }

// How far the Earth's rotation lags behind uniform time: delta T.
double rotation_lag(double centuries) {
  struct Knot {
    double year;
    double seconds;
  };
  static constexpr Knot kKnots[] = {{0, 10580},  {500, 5710}, {1000, 1570}, {1300, 490}, {1600, 120},
                                    {1700, 9},   {1800, 14},  {1900, -3},   {1920, 21},  {1940, 24},
                                    {1960, 33},  {1980, 51},  {2000, 64},   {2020, 69},  {2050, 93},
                                    {2100, 203}, {3000, 4400}};
  const double year = 2000 + 100 * centuries;
  const Knot* knot = kKnots;
  while (knot[1].year < year) ++knot;
  return std::lerp(knot[0].seconds, knot[1].seconds, (year - knot[0].year) / (knot[1].year - knot[0].year)) /
         kSecondsPerDay;
}

// In days, with the multiples of the sun's anomaly, the moon's anomaly and the moon's argument of latitude.
struct LunarTerm {
  double amplitude;
  int sun;
  int moon;
  int latitude;
};
constexpr LunarTerm kLunarTerms[] = {
    {-0.40720, 0, 1, 0}, {0.17241, 1, 0, 0},    {0.01608, 0, 2, 0},  {0.01039, 0, 0, 2},
    {0.00739, -1, 1, 0}, {-0.00514, 1, 1, 0},   {0.00208, 2, 0, 0},  {-0.00111, 0, 1, -2},
    {-0.00057, 0, 1, 2}, {0.00056, 1, 2, 0},    {-0.00042, 0, 3, 0}, {0.00042, 1, 0, 2},
    {0.00038, 1, 0, -2}, {-0.00024, -1, 2, 0},  {-0.00007, 2, 1, 0}, {0.00004, 0, 2, -2},
    {0.00004, 3, 0, 0},  {0.00003, 1, 1, -2},   {0.00003, 0, 2, 2},  {-0.00003, 1, 1, 2},
    {0.00003, -1, 1, 2}, {-0.00002, -1, 1, -2}, {-0.00002, 1, 3, 0}, {0.00002, 0, 4, 0}};

struct Wave {
  double at(double time) const { return amplitude * sine(phase + rate * time); }

  double amplitude;
  double phase;
  double rate;
};
// The moon's node, and the planets: in days, by lunation.
constexpr Wave kLunarWaves[] = {
    {-0.00017, 124.7746, -1.563756}, {0.000325, 299.77, 0.107408},  {0.000165, 251.88, 0.016321},
    {0.000164, 251.83, 26.651886},   {0.000126, 349.42, 36.412478}, {0.000110, 84.66, 18.206239},
    {0.000062, 141.74, 53.303771},   {0.000060, 207.14, 2.453732},  {0.000056, 154.84, 7.306860},
    {0.000047, 34.52, 27.261239},    {0.000042, 207.19, 0.121824},  {0.000040, 291.34, 1.844379},
    {0.000037, 161.72, 24.198154},   {0.000035, 239.56, 25.513099}, {0.000023, 331.55, 3.592518}};
// Nutation, the planets and the moon: in degrees, by century.
constexpr Wave kSolarWaves[] = {
    {-0.00478, 125.04, -1934.136}, {-0.00037, 200.93, 72001.540}, {0.00200, 247.23, 32964.467},
    {0.00196, 252.08, 20.186},     {0.00180, 297.85, 445267.112}, {0.00153, 343.14, 45036.886},
    {0.00134, 81.52, 22518.443},   {0.00076, 132.54, 65928.935},  {0.00073, 206.72, 3034.906},
    {0.00069, 153.58, 9037.513},   {0.00057, 29.83, 33718.148},   {0.00052, 207.17, 150.676},
    {0.00049, 290.99, 2281.226},   {0.00045, 157.55, 29929.562},  {0.00043, 235.13, 31555.954},
    {0.00028, 330.93, 4443.419},   {0.00020, 257.30, 0.384}};

// Lunations count from the first of 2000.
double new_moon(int64_t lunation) {
  const auto k = static_cast<double>(lunation);
  const double mean = kFirstNewMoonOf2000 + kLunationDays * k;
  const double t = centuries_from_2000(mean);
  const double sun = 2.5534 + 29.10535670 * k;
  const double moon = 201.5643 + 385.81693528 * k + (0.0107582 + 0.00001238 * t) * t * t;
  const double latitude = 160.7108 + 390.67050284 * k - 0.0016118 * t * t;
  double time = mean + (0.00015437 - 0.00000015 * t) * t * t - rotation_lag(t);
  for (const LunarTerm& term : kLunarTerms) {
    // The Earth's orbit is growing rounder.
    const double eccentricity = 1 - 0.002516 * t * std::abs(term.sun);
    time +=
        term.amplitude * eccentricity * sine(term.sun * sun + term.moon * moon + term.latitude * latitude);
  }
  for (const Wave& wave : kLunarWaves) time += wave.at(k);
  return time;
}

// The apparent longitude, which keeps growing: 0 is the March equinox of 1999.
double solar_longitude(double time) {
  time += rotation_lag(centuries_from_2000(time));
  const double t = centuries_from_2000(time);
  // Beyond the series the seasons keep their Gregorian dates.
  const double beyond = (time - kJ2000 - t * kDaysPerCentury) * (360 / kGregorianYearDays);
  const double anomaly = 357.52911 + (35999.05029 - 0.0001537 * t) * t + beyond;
  constexpr double kAberration = 0.00569;
  double longitude = 280.46646 + (36000.76983 + 0.0003032 * t) * t + beyond - kAberration +
                     (1.914602 - 0.004817 * t) * sine(anomaly) +
                     (0.019993 - 0.000101 * t) * sine(2 * anomaly) + 0.000289 * sine(3 * anomaly);
  for (const Wave& wave : kSolarWaves) longitude += wave.at(t);
  return longitude;
}

// Each gives how many hours the calendar's day is ahead of UTC.
double hours_in_china(double time) {
  constexpr double kStartOf1929 = -14975;
  constexpr double kBeijingMeridian = (116 + 25.0 / 60) / 15;
  return time < kStartOf1929 ? kBeijingMeridian : 8;
}

double hours_in_korea(double time) {
  constexpr double kStartOf1912 = -21185;
  constexpr double kMarch1954 = -5765;
  constexpr double kAugust1961 = -3066;
  if (time < kStartOf1912) return hours_in_china(time);
  return time >= kMarch1954 && time < kAugust1961 ? 8.5 : 9;
}

class Astronomical final : public CalendarSystem {
 public:
  constexpr explicit Astronomical(double (*hours_ahead)(double))
      : CalendarSystem(kGregorianYearDays, kMeanYearMonths), hours_ahead_(hours_ahead) {}

  int64_t first_day(int64_t lunation) const override {
    // The almanac of 1906 followed an older theory, which put one new moon after midnight.
    constexpr int64_t kFourthMonthOf1906 = -1159;
    const double time = new_moon(lunation) + (lunation == kFourthMonthOf1906 ? 0.5 : 0);
    return static_cast<int64_t>(std::floor(time + hours_ahead_(time) / 24));
  }

  int64_t first_month(int64_t year) const override {
    const SolarYear solar = solar_year(year);
    return eleventh_month_estimate(year - 1) + solar.correction + 2 + solar.leaps_before_new_year();
  }

  int leap_month(int64_t year) const override {
    const SolarYear solar = solar_year(year);
    if (solar.leap != 0 && !solar.leaps_before_new_year()) return solar.leap - 1;
    const SolarYear next = solar_year(year + 1);
    return next.leaps_before_new_year() ? 11 + next.leap : 0;
  }

 private:
  static constexpr double kMeanYearMonths = kGregorianYearDays / kLunationDays;

  // From the eleventh month of the year before, up to that of this one.
  struct SolarYear {
    bool leaps_before_new_year() const { return leap == 1 || leap == 2; }

    int64_t year : 48;
    int64_t correction : 8;  // What to add to the estimate of its first lunation.
    int64_t leap : 7;        // How many months after that one its leap month comes. Zero if it has none.
    uint64_t is_known : 1;
  };

  // Which twelfth of the ecliptic the sun is in as the month begins.
  int64_t solar_term(int64_t lunation) const {
    const auto day = static_cast<double>(first_day(lunation));
    return static_cast<int64_t>(std::floor(solar_longitude(day - hours_ahead_(day) / 24) / 30));
  }

  static int64_t eleventh_month_estimate(int64_t year) {
    return static_cast<int64_t>(std::floor(static_cast<double>(year - 1999) * kMeanYearMonths - 0.5));
  }

  int64_t eleventh_month(int64_t year) const {
    const int64_t solstice = 12 * (year - 1999) + 9;
    int64_t lunation = eleventh_month_estimate(year);
    while (solar_term(lunation) >= solstice) --lunation;
    while (solar_term(lunation + 1) < solstice) ++lunation;
    return lunation;
  }

  SolarYear solar_year(int64_t year) const {
    std::atomic<uint64_t>& entry = recent_[static_cast<uint64_t>(year) % recent_.size()];
    auto solar = std::bit_cast<SolarYear>(entry.load(std::memory_order_relaxed));
    if (solar.is_known && solar.year == year) return solar;
    const int64_t start = eleventh_month(year - 1);
    int leap = 0;
    if (eleventh_month(year) - start == 13) {
      leap = 1;
      while (leap < 12 && solar_term(start + leap) != solar_term(start + leap + 1)) ++leap;
    }
    solar = {year, start - eleventh_month_estimate(year - 1), leap, 1};
    entry.store(std::bit_cast<uint64_t>(solar), std::memory_order_relaxed);
    return solar;
  }

  double (*hours_ahead_)(double);
  // A year takes up to thirty new moons to work out.
  mutable std::array<std::atomic<uint64_t>, 256> recent_{};
};

}  // namespace

const CalendarSystem& astronomical_system(Calendar calendar) {
  static constinit const Astronomical kChinese(hours_in_china), kDangi(hours_in_korea);
  return calendar == Calendar::kChinese ? kChinese : kDangi;
}

}  // namespace tercel::temporal
