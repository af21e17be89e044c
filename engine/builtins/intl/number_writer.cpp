// Converts values for formatting, and writes them.

#include "engine/builtins/intl/number_writer.h"

#include <algorithm>

#include "engine/builtins/intl/plain_layout.h"
#include "engine/value/bigint.h"
#include "engine/value/number_text.h"

namespace tercel::intl {
namespace {

Result<MathematicalValue> from_bigint(const BigInt* value) {
  const StringView digits = TRY(value->to_string())->view();
  // ICU's buffers, and a part for each group.
  constexpr size_t kBytesPerDigit = 64;
  TRY(runtime().make_room_for(digits.length() * kBytesPerDigit));
  return MathematicalValue{value->is_negative() ? -1.0 : 1.0, digits.to_utf8()};
}

// The literal is valid, and its value is within the range of doubles.
Result<std::string> exact_decimal(StringView literal) {
  // No option shows more than 309 digits before the point and 100 after. Rounding then needs only to know
  // whether any later digit is not zero.
  constexpr size_t kMaxDigits = 420;
  std::string digits;
  int64_t exponent = 0;
  bool is_fraction = false;
  size_t i = literal[0] == '-' || literal[0] == '+';
  for (; i < literal.length() && (literal[i] | 0x20) != 'e'; ++i) {
    TRY(runtime().poll());
    if (literal[i] == '.') {
      is_fraction = true;
      continue;
    }
    exponent -= is_fraction;
    if (digits.size() == kMaxDigits) {
      ++exponent;
      if (literal[i] != '0') digits.back() = '1';
    } else if (literal[i] != '0' || !digits.empty()) {
      digits += static_cast<char>(literal[i]);
    }
  }
  if (i < literal.length())
    exponent += static_cast<int64_t>(string_to_number(literal.substring(i + 1, literal.length())));
  return (literal[0] == '-' ? "-" : "") + digits + 'e' + std::to_string(exponent);
}

icu::Formattable to_formattable(const MathematicalValue& value, UErrorCode& status) {
  if (value.decimal.empty()) return {value.number};
  return {icu::StringPiece(value.decimal), status};
}

}  // namespace

Result<MathematicalValue> to_mathematical_value(Realm& realm, Value value) {
  if (value.is_number()) return MathematicalValue{value.as_number()};
  const Value primitive = TRY(to_primitive(realm, value, PrimitiveHint::kNumber));
  if (primitive.is_bigint()) return from_bigint(primitive.as_bigint());
  const double number = TRY(to_number(realm, primitive));
  if (!primitive.is_string() || number == 0 || !std::isfinite(number)) return MathematicalValue{number};
  const StringView literal = strip_white_space(primitive.as_string()->view());
  if (radix_of_prefix(literal) != 10) return from_bigint(TRY(BigInt::parse(literal)));
  return MathematicalValue{number, TRY(exact_decimal(literal))};
}

Result<NumberRange> to_number_range(Realm& realm, CallArgs args) {
  if (args[0].is_undefined() || args[1].is_undefined())
    return throw_type_error(realm, "A range needs both a start and an end");
  NumberRange range;
  range.start = TRY(to_mathematical_value(realm, args[0]));
  range.end = TRY(to_mathematical_value(realm, args[1]));
  if (range.start.is_nan() || range.end.is_nan())
    return throw_range_error(realm, "A range cannot start or end at NaN");
  return range;
}

std::string_view number_part_type(int32_t field, const MathematicalValue& value) {
  switch (field) {
    case UNUM_INTEGER_FIELD:
      return value.is_nan() ? "nan" : std::isinf(value.number) ? "infinity" : "integer";
    case UNUM_FRACTION_FIELD: return "fraction";
    case UNUM_DECIMAL_SEPARATOR_FIELD: return "decimal";
    case UNUM_GROUPING_SEPARATOR_FIELD: return "group";
    case UNUM_SIGN_FIELD: return value.is_negative() ? "minusSign" : "plusSign";
    case UNUM_APPROXIMATELY_SIGN_FIELD: return "approximatelySign";
    case UNUM_EXPONENT_SYMBOL_FIELD: return "exponentSeparator";
    case UNUM_EXPONENT_SIGN_FIELD: return "exponentMinusSign";
    case UNUM_EXPONENT_FIELD: return "exponentInteger";
    case UNUM_CURRENCY_FIELD: return "currency";
    case UNUM_PERCENT_FIELD: return "percentSign";
    case UNUM_MEASURE_UNIT_FIELD: return "unit";
    case UNUM_COMPACT_FIELD: return "compact";
    default: return kLiteral;
  }
}

NumberWriter::NumberWriter(const icu::Locale& locale, NumberOptions options, UErrorCode& status)
    : locale_(locale),
      options_(std::move(options)),
      formatter_(icu::number::NumberFormatter::forSkeleton(options_.skeleton(), status).locale(locale)) {}

NumberWriter::~NumberWriter() = default;

icu::number::FormattedNumber NumberWriter::format(const MathematicalValue& value, UErrorCode& status) const {
  if (!value.decimal.empty()) return formatter_.formatDecimal(value.decimal, status);
  // ICU would show the sign of a NaN.
  return formatter_.formatDouble(value.is_nan() ? NAN : value.number, status);
}

Result<void> NumberWriter::prepare_for_ranges(Realm& realm, Charge& charge) {
  if (range_formatter_) return {};
  // ICU has a formatter for each end, and one for an approximate value.
  TRY(charge.add(2 * kBytes));
  return with_icu(realm, [&](UErrorCode& status) {
    range_formatter_ = std::make_unique<icu::number::LocalizedNumberRangeFormatter>(
        icu::number::NumberRangeFormatter::withLocale(locale_).numberFormatterBoth(
            icu::number::NumberFormatter::forSkeleton(options_.skeleton(), status)));
  });
}

icu::number::FormattedNumberRange NumberWriter::format(const NumberRange& range, UErrorCode& status) const {
  return range_formatter_->formatFormattableRange(to_formattable(range.start, status),
                                                  to_formattable(range.end, status), status);
}

Parts NumberWriter::to_parts(const MathematicalValue& value, UErrorCode& status) const {
  const icu::number::FormattedNumber formatted = format(value, status);
  return partition(view_of(formatted.toTempString(status)),
                   spans_of(formatted, UFIELD_CATEGORY_NUMBER, status),
                   [&](int32_t field, bool) { return part_type(field, value); });
}

Parts NumberWriter::to_parts(const NumberRange& range, UErrorCode& status) const {
  const icu::number::FormattedNumberRange formatted = format(range, status);
  Spans ends = spans_of(formatted, UFIELD_CATEGORY_NUMBER_RANGE_SPAN, status);
  if (formatted.getIdentityResult(status) != UNUM_IDENTITY_RESULT_NOT_EQUAL) ends.clear();
  return partition(
      view_of(formatted.toTempString(status)), spans_of(formatted, UFIELD_CATEGORY_NUMBER, status),
      [&](int32_t field, bool is_end) { return part_type(field, is_end ? range.end : range.start); }, &ends);
}

// ICU takes the unit "percent" for the style of that name.
std::string_view NumberWriter::part_type(int32_t field, const MathematicalValue& value) const {
  return field == UNUM_PERCENT_FIELD && options_.style == "unit" ? "unit" : number_part_type(field, value);
}

Result<Value> NumberWriter::to_string(Realm& realm, const MathematicalValue& value) {
  if (layout_ && value.decimal.empty() && std::isfinite(value.number)) return layout_->write(value.number);
  const icu::number::FormattedNumber formatted = TRY(with_icu(realm, [&](UErrorCode& status) {
    if (++use_count_ == kUsesBeforeLayout) layout_ = PlainLayout::learn(*this, status);
    return format(value, status);
  }));
  UErrorCode status = U_ZERO_ERROR;
  return string_from(formatted.toTempString(status));
}

}  // namespace tercel::intl
