#pragma once

// Formats numbers by ICU, or by a shorter way that gives the same text.

#include <unicode/numberformatter.h>
#include <unicode/numberrangeformatter.h>

#include <cmath>

#include "engine/builtins/intl/number_options.h"
#include "engine/builtins/intl/parts.h"

namespace tercel::intl {

// ECMA-402, an Intl mathematical value.
struct MathematicalValue {
  bool is_nan() const { return std::isnan(number); }
  bool is_negative() const { return std::signbit(number) && !is_nan(); }

  double number = 0;    // Where there is a `decimal`, this only has its sign.
  std::string decimal;  // The exact value, such as "-123.45e6", or empty.
};

// ECMA-402, ToIntlMathematicalValue
Result<MathematicalValue> to_mathematical_value(Realm& realm, Value value);

// The two arguments of formatRange or selectRange, neither of which is NaN.
struct NumberRange {
  MathematicalValue start;
  MathematicalValue end;
};
Result<NumberRange> to_number_range(Realm& realm, CallArgs args);

// The standard's type for one of ICU's fields in the text of this value.
std::string_view number_part_type(int32_t field, const MathematicalValue& value);

class PlainLayout;

// But for those that give a Result, call its methods under an IcuScope.
class NumberWriter {
 public:
  static constexpr size_t kBytes = 28 << 10;

  NumberWriter(const icu::Locale& locale, NumberOptions options, UErrorCode& status);
  ~NumberWriter();

  const NumberOptions& options() const { return options_; }

  // Call it before each use for a range. The first call adds to `charge`.
  Result<void> prepare_for_ranges(Realm& realm, Charge& charge);

  icu::number::FormattedNumber format(const MathematicalValue& value, UErrorCode& status) const;
  icu::number::FormattedNumberRange format(const NumberRange& range, UErrorCode& status) const;
  Parts to_parts(const MathematicalValue& value, UErrorCode& status) const;
  Parts to_parts(const NumberRange& range, UErrorCode& status) const;

  // ECMA-402, FormatNumeric
  Result<Value> to_string(Realm& realm, const MathematicalValue& value);

 private:
  std::string_view part_type(int32_t field, const MathematicalValue& value) const;

  icu::Locale locale_;
  NumberOptions options_;
  icu::number::LocalizedNumberFormatter formatter_;
  std::unique_ptr<icu::number::LocalizedNumberRangeFormatter> range_formatter_;
  uint32_t use_count_ = 0;
  std::unique_ptr<PlainLayout> layout_;
};

}  // namespace tercel::intl
