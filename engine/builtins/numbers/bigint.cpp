// ECMA-262, BigInt objects.

#include "engine/value/bigint.h"

#include <cmath>

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/numbers/number_format.h"

namespace tercel {
namespace {

Result<Value> convert_to_bigint(Realm& realm, CallArgs args) {
  if (!args.new_target().is_undefined()) return throw_type_error(realm, "BigInt is not a constructor");
  if (args[0].is_int32()) return BigInt::from_int64(args[0].as_int32());
  const Value primitive = TRY(to_primitive(realm, args[0], PrimitiveHint::kNumber));
  if (!primitive.is_number()) return to_bigint(realm, primitive);
  const double number = primitive.as_number();
  if (std::isfinite(number) && std::trunc(number) == number) return BigInt::from_double(number);
  return throw_range_error(realm, "The number " + describe(primitive) +
                                      " cannot be converted to a BigInt because it is not an integer");
}

template <Result<BigInt*> (BigInt::*kWrap)(uint64_t) const>
Result<Value> wrap_to_bits(Realm& realm, CallArgs args) {
  const int64_t bits = TRY(to_index(realm, args[0]));
  const BigInt* value = TRY(to_bigint(realm, args[1]));
  return (value->*kWrap)(bits);
}

// ECMA-262, ThisBigIntValue
Result<Value> value_of(Realm& realm, CallArgs args) {
  if (args.receiver().is_bigint()) return args.receiver();
  return TRY(receiver_as<BigIntObject>(realm, args))->primitive.get();
}

Result<Value> to_string_in_radix(Realm& realm, CallArgs args) {
  const BigInt* value = TRY(value_of(realm, args)).as_bigint();
  return value->to_string(TRY(to_radix(realm, args[0])));
}

Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  const Value number = TRY(value_of(realm, args));
#if TERCEL_INTL
  return intl::format_number_for_locale(realm, number, args[0], args[1]);
#else
  TRY(intl::require_default_locale(realm, args[0], args[1]));
  StringBuilder builder;
  append_grouped(builder, TRY(number.as_bigint()->to_string())->view());
  return builder.finish();
#endif
}

constexpr Method kFunctions[] = {
    {"asUintN", 2, wrap_to_bits<&BigInt::as_uint_n>, KnownBuiltin::kBigIntAsUintN},
    {"asIntN", 2, wrap_to_bits<&BigInt::as_int_n>},
};

constexpr Method kMethods[] = {
    {"toLocaleString", 0, to_locale_string},
    {"toString", 0, to_string_in_radix},
    {"valueOf", 0, value_of},
};

}  // namespace

void install_bigint(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kBigIntPrototype);
  Object* constructor =
      define_constructor(realm, Intrinsic::kBigInt, {"BigInt", 1, convert_to_bigint}, prototype);
  define_methods(realm, constructor, kFunctions);
  define_methods(realm, prototype, kMethods);
  define_to_string_tag(prototype, "BigInt");
}

}  // namespace tercel
