// ECMA-262, Number objects, and the global functions on numbers.

#include <cmath>
#include <limits>

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/numbers/number_format.h"
#include "engine/value/bigint.h"
#include "engine/value/number_text.h"

namespace tercel {
namespace {

Result<Value> global_is_finite(Realm& realm, CallArgs args) {
  return Value::boolean(std::isfinite(TRY(to_number(realm, args[0]))));
}

Result<Value> global_is_nan(Realm& realm, CallArgs args) {
  return Value::boolean(std::isnan(TRY(to_number(realm, args[0]))));
}

Result<Value> parse_float(Realm& realm, CallArgs args) {
  // A number's text reads back as that number, but for the sign of zero.
  if (args[0].is_number()) return Value::number(args[0].as_number() + 0.0);
  String* string = TRY(to_string(realm, args[0]));
  return Value::number(parse_decimal_prefix(skip_white_space(string->view())).value);
}

Result<Value> parse_int(Realm& realm, CallArgs args) {
  if (args[0].is_number() && (args[1].is_undefined() || args[1] == Value::int32(10))) {
    // Between these bounds a number's text has no exponent, and its integer part is exact.
    const double magnitude = std::abs(args[0].as_number());
    if (magnitude >= 1e-6 && magnitude <= kMaxSafeInteger)
      return Value::number(std::trunc(args[0].as_number()));
  }
  String* string = TRY(to_string(realm, args[0]));
  int radix = args[1].is_undefined() ? 0 : TRY(to_int32(realm, args[1]));
  if (radix != 0 && (radix < kMinRadix || radix > kMaxRadix)) return Value::nan();

  StringView text = skip_white_space(string->view());
  if (text.empty()) return Value::nan();
  const bool negative = text[0] == '-';
  if (negative || text[0] == '+') text = text.substring(1, text.length());
  if ((radix == 0 || radix == 16) && radix_of_prefix(text) == 16) {
    text = text.substring(2, text.length());
    radix = 16;
  }
  if (radix == 0) radix = 10;
  const size_t count = count_digits(text, radix);
  if (count == 0) return Value::nan();
  const double magnitude = parse_digits(text.substring(0, count), radix);
  return Value::number(negative ? -magnitude : magnitude);
}

Result<Value> construct_number(Realm& realm, CallArgs args) {
  Value value = args.size() == 0 ? Value::int32(0) : TRY(to_numeric(realm, args[0]));
  if (value.is_bigint()) value = Value::number(value.as_bigint()->to_double());
  if (args.new_target().is_undefined()) return value;
  auto* object = TRY(
      ordinary_create_from_constructor<NumberObject>(realm, args.new_target(), Intrinsic::kNumberPrototype));
  object->primitive.set(object, value);
  return object;
}

template <bool (*kTest)(double)>
Result<Value> test_number(Realm& realm, CallArgs args) {
  return Value::boolean(args[0].is_number() && kTest(args[0].as_number()));
}

bool is_finite(double value) { return std::isfinite(value); }
bool is_nan(double value) { return std::isnan(value); }
bool is_integer(double value) { return std::isfinite(value) && std::trunc(value) == value; }
bool is_safe_integer(double value) {
  return std::abs(value) <= kMaxSafeInteger && std::trunc(value) == value;
}

// ECMA-262, ThisNumberValue
Result<Value> value_of(Realm& realm, CallArgs args) {
  if (args.receiver().is_number()) return args.receiver();
  return TRY(receiver_as<NumberObject>(realm, args))->primitive.get();
}

Result<Value> to_exponential(Realm& realm, CallArgs args) {
  const double value = TRY(value_of(realm, args)).as_number();
  const double digits = TRY(to_integer_or_infinity(realm, args[0]));
  if (!std::isfinite(value)) return number_to_string(value);
  if (digits < 0 || digits > kMaxFractionDigits) {
    return throw_range_error(realm, "toExponential() argument must be between 0 and 100");
  }
  return format_exponential(value, args[0].is_undefined() ? kShortestDigits : static_cast<int>(digits));
}

Result<Value> to_fixed(Realm& realm, CallArgs args) {
  const double value = TRY(value_of(realm, args)).as_number();
  const double digits = TRY(to_integer_or_infinity(realm, args[0]));
  if (digits < 0 || digits > kMaxFractionDigits) {
    return throw_range_error(realm, "toFixed() digits argument must be between 0 and 100");
  }
  return std::abs(value) < 1e21 ? format_fixed(value, static_cast<int>(digits)) : number_to_string(value);
}

Result<Value> to_precision(Realm& realm, CallArgs args) {
  const double value = TRY(value_of(realm, args)).as_number();
  const double precision = TRY(to_integer_or_infinity(realm, args[0]));
  if (args[0].is_undefined() || !std::isfinite(value)) return number_to_string(value);
  if (precision < 1 || precision > kMaxFractionDigits) {
    return throw_range_error(realm, "toPrecision() argument must be between 1 and 100");
  }
  return format_precision(value, static_cast<int>(precision));
}

Result<Value> to_string_in_radix(Realm& realm, CallArgs args) {
  const double value = TRY(value_of(realm, args)).as_number();
  const int radix = TRY(to_radix(realm, args[0]));
  return radix == 10 || !std::isfinite(value) ? number_to_string(value) : format_in_radix(value, radix);
}

Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  const Value number = TRY(value_of(realm, args));
#if TERCEL_INTL
  return intl::format_number_for_locale(realm, number, args[0], args[1]);
#else
  TRY(intl::require_default_locale(realm, args[0], args[1]));
  return format_for_locale(number.as_number());
#endif
}

constexpr std::pair<const char*, double> kConstants[] = {
    {"MAX_VALUE", std::numeric_limits<double>::max()},
    {"MIN_VALUE", std::numeric_limits<double>::denorm_min()},
    {"NaN", NAN},
    {"NEGATIVE_INFINITY", -INFINITY},
    {"POSITIVE_INFINITY", INFINITY},
    {"MAX_SAFE_INTEGER", kMaxSafeInteger},
    {"MIN_SAFE_INTEGER", -kMaxSafeInteger},
    {"EPSILON", std::numeric_limits<double>::epsilon()},
};

constexpr Method kFunctions[] = {
    {"isFinite", 1, test_number<is_finite>, KnownBuiltin::kNumberIsFinite},
    {"isInteger", 1, test_number<is_integer>, KnownBuiltin::kNumberIsInteger},
    {"isNaN", 1, test_number<is_nan>, KnownBuiltin::kNumberIsNaN},
    {"isSafeInteger", 1, test_number<is_safe_integer>, KnownBuiltin::kNumberIsSafeInteger},
};

constexpr Method kMethods[] = {
    {"toExponential", 1, to_exponential}, {"toFixed", 1, to_fixed}, {"toPrecision", 1, to_precision},
    {"toString", 1, to_string_in_radix},  {"valueOf", 0, value_of}, {"toLocaleString", 0, to_locale_string},
};

}  // namespace

void install_number_functions(Realm& realm) {
  realm.set_intrinsic(Intrinsic::kIsFinite,
                      create_method(realm, {"isFinite", 1, global_is_finite, KnownBuiltin::kIsFinite}));
  realm.set_intrinsic(Intrinsic::kIsNaN,
                      create_method(realm, {"isNaN", 1, global_is_nan, KnownBuiltin::kIsNaN}));
  realm.set_intrinsic(Intrinsic::kParseFloat, create_method(realm, {"parseFloat", 1, parse_float}));
  realm.set_intrinsic(Intrinsic::kParseInt,
                      create_method(realm, {"parseInt", 2, parse_int, KnownBuiltin::kParseInt}));
}

void install_number(Realm& realm) {
  auto* prototype = Object::create_as<NumberObject>(realm.intrinsic(Intrinsic::kObjectPrototype));
  prototype->primitive.set(prototype, Value::int32(0));
  realm.set_intrinsic(Intrinsic::kNumberPrototype, prototype);
  prototype->make_watched();
  Object* constructor = define_constructor(realm, Intrinsic::kNumber,
                                           {"Number", 1, construct_number, KnownBuiltin::kNumber}, prototype);
  define_methods(realm, prototype, kMethods);
  define_methods(realm, constructor, kFunctions);
  constructor->put("parseFloat"_key, realm.intrinsic(Intrinsic::kParseFloat), kMethodAttributes);
  constructor->put("parseInt"_key, realm.intrinsic(Intrinsic::kParseInt), kMethodAttributes);
  for (const auto& [name, value] : kConstants) {
    constructor->put(PropertyKey::from_text(name), Value::number(value), kNoAttributes);
  }
}

}  // namespace tercel
