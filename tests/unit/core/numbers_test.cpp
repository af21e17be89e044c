// The engine's own way of writing common numbers, against double-conversion.

#include "engine/base/numbers.h"

#include <double-conversion/double-to-string.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace tercel {
namespace {

// The value and its two neighbours, with either sign.
testing::AssertionResult agrees_around(double middle) {
  for (const double magnitude : {std::nextafter(middle, 0), middle, std::nextafter(middle, INFINITY)}) {
    for (const double value : {magnitude, -magnitude}) {
      NumberBuffer reference;
      double_conversion::StringBuilder text(reference.data(), static_cast<int>(reference.size()));
      double_conversion::DoubleToStringConverter::EcmaScriptConverter().ToShortest(value, &text);
      const std::string_view expected(reference.data(), text.position());
      NumberBuffer buffer;
      if (const std::string_view actual = format_number(value, buffer); actual != expected)
        return testing::AssertionFailure() << actual << " should be " << expected;
    }
  }
  return testing::AssertionSuccess();
}

TEST(FormatNumber, Edges) {
  for (const double value : {0.0, 0.1 + 0.2, 1.0 / 3, 4.35, 0x1p52 - 0.5, 0x1p51 + 0.5, 0x1p50 + 0.25, 1e21,
                             double{INFINITY}, double{NAN}})
    ASSERT_TRUE(agrees_around(value));
  for (int exponent = -30; exponent <= 30; ++exponent) {
    for (int digit = 1; digit <= 9; ++digit) ASSERT_TRUE(agrees_around(digit * std::pow(10, exponent)));
  }
  // A power of two has a nearer neighbour below, and few bits make ties between two shortest decimals.
  for (int exponent = -80; exponent <= 70; ++exponent) {
    for (int odd = 1; odd < 600; odd += 2) ASSERT_TRUE(agrees_around(std::ldexp(odd, exponent)));
  }
}

// --gtest_random_seed=N tries other cases.
TEST(FormatNumber, RandomValues) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 200'000; ++round) {
    const uint64_t exponent = 1023 - 24 + random() % 80;
    const uint64_t fraction = random() >> 12;
    ASSERT_TRUE(agrees_around(std::bit_cast<double>(exponent << 52 | fraction)));
    const uint64_t short_fraction = fraction & UINT64_MAX << random() % 52;
    ASSERT_TRUE(agrees_around(std::bit_cast<double>(exponent << 52 | short_fraction)));
    const auto digits = static_cast<double>(fraction >> random() % 52);
    ASSERT_TRUE(agrees_around(digits / std::pow(10, random() % 22)));
  }
}

}  // namespace
}  // namespace tercel
