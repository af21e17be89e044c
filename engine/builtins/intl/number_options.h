#pragma once

// The options of Intl.NumberFormat, which PluralRules and DurationFormat use too, and their form for ICU.

#include "engine/builtins/intl/icu_calls.h"
#include "engine/builtins/intl/options.h"

namespace tercel::intl {

struct DigitRange {
  int minimum;
  int maximum;
};

// The defaults are those of `new Intl.NumberFormat`.
struct NumberOptions {
  // ECMA-402, SetNumberFormatUnitOptions
  Result<void> read_unit(Options& options);
  Result<void> read_notation(Options& options);
  // This one reads its option even when the notation has no use for it.
  Result<void> read_compact_display(Options& options);
  // ECMA-402, SetNumberFormatDigitOptions. It follows the two above.
  Result<void> read_digits(Options& options);
  Result<void> read_grouping(Options& options);

  // Parts of `resolvedOptions`.
  void describe_digits(Description& description) const;
  void describe_rounding(Description& description) const;

  // All of them, in the language of ICU's NumberFormatter::forSkeleton.
  icu::UnicodeString skeleton() const;

  Choice style = "decimal";
  std::string currency;
  Choice currency_display;
  Choice currency_sign;
  std::string unit;
  Choice unit_display;
  Choice notation = "standard";
  Choice compact_display;
  int minimum_integer_digits = 1;
  // It has one of these, or both and a priority other than "auto".
  std::optional<DigitRange> fraction_digits = DigitRange{0, 3};
  std::optional<DigitRange> significant_digits;
  Choice rounding_priority = "auto";
  int rounding_increment = 1;
  Choice rounding_mode = "halfExpand";
  Choice trailing_zero_display = "auto";
  Choice use_grouping = "auto";  // Empty for false.
  Choice sign_display = "auto";
};

// ECMA-402, IsWellFormedCurrencyCode
bool is_currency_code(std::string_view text);
// Sorted.
NameList sanctioned_units();

}  // namespace tercel::intl
