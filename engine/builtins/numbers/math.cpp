// ECMA-262, the Math object.

#include <absl/hash/hash.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>
#include <random>

#include "engine/base/process.h"
#include "engine/builtins/common/builtin.h"
#include "engine/value/number_text.h"

namespace tercel {
namespace {

template <double (*kFunction)(double)>
Result<Value> unary(Realm& realm, CallArgs args) {
  return Value::number(kFunction(TRY(to_number(realm, args[0]))));
}

template <double (*kFunction)(double, double)>
Result<Value> binary(Realm& realm, CallArgs args) {
  const double first = TRY(to_number(realm, args[0]));
  return Value::number(kFunction(first, TRY(to_number(realm, args[1]))));
}

// The C library's double version misses the roots of some exact cubes.
double cube_root(double value) { return static_cast<double>(std::cbrt(static_cast<long double>(value))); }
double leading_zeros(double value) { return std::countl_zero(static_cast<uint32_t>(wrap_to_int32(value))); }
double round_to_float(double value) { return static_cast<float>(value); }
double round_to_half(double value) { return static_cast<double>(static_cast<_Float16>(value)); }
double sign(double value) { return value > 0 ? 1 : value < 0 ? -1 : value; }

double multiply_int32(double left, double right) {
  return static_cast<int32_t>(static_cast<uint32_t>(wrap_to_int32(left)) *
                              static_cast<uint32_t>(wrap_to_int32(right)));
}

template <bool kIsMax>
Result<Value> extreme(Realm& realm, CallArgs args) {
  if (args.size() == 2 && args[0].is_int32() && args[1].is_int32())
    return (args[0].as_int32() > args[1].as_int32()) == kIsMax ? args[0] : args[1];
  double best = kIsMax ? -INFINITY : INFINITY;
  for (const Value argument : args.from(0)) {
    const double value = TRY(to_number(realm, argument));
    const bool is_better = value == best ? std::signbit(value) != kIsMax
                           : kIsMax      ? value > best
                                         : value < best;
    if (is_better || std::isnan(value)) best = value;
  }
  return Value::number(best);
}

Result<Value> hypotenuse(Realm& realm, CallArgs args) {
  ValueVector sides;
  double longest = 0;
  bool has_nan = false;
  for (const Value argument : args.from(0)) {
    const double side = std::abs(TRY(to_number(realm, argument)));
    sides.push_back(Value::raw_double(side));
    has_nan |= std::isnan(side);
    if (side > longest) longest = side;
  }
  if (has_nan && !std::isinf(longest)) return Value::nan();
  if (longest == 0 || std::isinf(longest)) return Value::number(longest);

  // Scaling keeps the squares in range, and Kahan's summation keeps their low bits.
  double sum = 0;
  double excess = 0;
  for (const Value side : sides) {
    const double scaled = side.as_double() / longest;
    const double term = scaled * scaled - excess;
    const double next = sum + term;
    excess = (next - sum) - term;
    sum = next;
  }
  return Value::number(std::sqrt(sum) * longest);
}

// A realm keeps its generator's state masked with this. Each child of fork changes it, and so sends every
// generator to another place in its cycle than the parent's and the siblings'.
uint64_t random_mask = 0;
[[maybe_unused]] const int fork_handler = on_fork(nullptr, nullptr, [] {
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  random_mask = absl::HashOf(random_mask, process_id(), now);
});

[[gnu::cold, gnu::noinline]] void seed_random(Realm& realm) {
  std::random_device entropy;
  std::uniform_int_distribution<uint64_t> not_zero(1);
  for (uint64_t& word : realm.random_state) word = not_zero(entropy);
}

// Vigna's xorshift128+.
Result<Value> next_random(Realm& realm, CallArgs args) {
  auto& [first, second] = realm.random_state;
  if ((first | second) == 0) [[unlikely]]
    seed_random(realm);
  const uint64_t mask = random_mask;
  const uint64_t oldest = first ^ mask;
  const uint64_t older = second ^ mask;
  const uint64_t mixed = oldest ^ oldest << 23;
  const uint64_t newer = older ^ mixed ^ mixed >> 18 ^ older >> 5;
  first = second;
  second = newer ^ mask;
  return Value::raw_double(static_cast<double>((older + newer) >> 11) * 0x1p-53);
}

// A sum of doubles with no rounding, in fixed point whose unit is the smallest double.
class ExactSum {
 public:
  void add(double value) {
    if (!std::isfinite(value)) {
      not_finite_ += value;
      return;
    }
    is_minus_zero_ &= value == 0 && std::signbit(value);
    const auto bits = std::bit_cast<uint64_t>(std::abs(value));
    // A subnormal number has the scale of the lowest normal one, and no implied bit.
    const uint64_t shift = std::max<uint64_t>(bits >> 52, 1) - 1;
    const uint64_t significand = bits - (shift << 52);
    Limbs& total = value < 0 ? negative_ : positive_;
    Wide carry = Wide{significand} << shift % 64;
    for (size_t i = shift / 64; carry != 0; ++i, carry >>= 64) {
      carry += total[i];
      total[i] = static_cast<uint64_t>(carry);
    }
  }

  double rounded() const {
    if (not_finite_ != 0) return not_finite_;
    if (is_minus_zero_) return -0.0;
    const bool is_negative = std::lexicographical_compare(positive_.rbegin(), positive_.rend(),
                                                          negative_.rbegin(), negative_.rend());
    Limbs difference = is_negative ? negative_ : positive_;
    const Limbs& smaller = is_negative ? positive_ : negative_;
    bool borrow = false;
    for (size_t i = 0; i < difference.size(); ++i) {
      const Wide limb = Wide{difference[i]} - smaller[i] - borrow;
      difference[i] = static_cast<uint64_t>(limb);
      borrow = limb >> 64 != 0;
    }
    const double magnitude = limbs_to_double(difference, -1074);
    return is_negative ? -magnitude : magnitude;
  }

 private:
  using Wide = unsigned __int128;
  // Doubles span 2,098 bits, which leaves room for 2^78 terms.
  using Limbs = std::array<uint64_t, 34>;

  Limbs positive_{};
  Limbs negative_{};
  double not_finite_ = 0;
  bool is_minus_zero_ = true;
};

Result<Value> sum_precise(Realm& realm, CallArgs args) {
  ExactSum sum;
  const IteratorRecord items = TRY(get_iterator(realm, args[0]));
  TRY(for_each_item(realm, items, [&](Value item) -> Result<void> {
    if (!item.is_number()) return throw_type_error(realm, describe(item) + " is not a number");
    sum.add(item.as_number());
    return runtime().poll();
  }));
  return Value::number(sum.rounded());
}

constexpr std::pair<const char*, double> kConstants[] = {
    {"E", std::numbers::e},
    {"LN10", std::numbers::ln10},
    {"LN2", std::numbers::ln2},
    {"LOG10E", std::numbers::log10e},
    {"LOG2E", std::numbers::log2e},
    {"PI", std::numbers::pi},
    {"SQRT1_2", std::numbers::sqrt2 / 2},
    {"SQRT2", std::numbers::sqrt2},
};

constexpr Method kFunctions[] = {
    {"abs", 1, unary<std::fabs>, KnownBuiltin::kMathAbs},
    {"acos", 1, unary<std::acos>, KnownBuiltin::kMathAcos},
    {"acosh", 1, unary<std::acosh>},
    {"asin", 1, unary<std::asin>, KnownBuiltin::kMathAsin},
    {"asinh", 1, unary<std::asinh>},
    {"atan", 1, unary<std::atan>, KnownBuiltin::kMathAtan},
    {"atanh", 1, unary<std::atanh>},
    {"atan2", 2, binary<std::atan2>, KnownBuiltin::kMathAtan2},
    {"ceil", 1, unary<std::ceil>, KnownBuiltin::kMathCeil},
    {"cbrt", 1, unary<cube_root>},
    {"expm1", 1, unary<std::expm1>},
    {"clz32", 1, unary<leading_zeros>, KnownBuiltin::kMathClz32},
    {"cos", 1, unary<std::cos>, KnownBuiltin::kMathCos},
    {"cosh", 1, unary<std::cosh>},
    {"exp", 1, unary<std::exp>, KnownBuiltin::kMathExp},
    {"floor", 1, unary<std::floor>, KnownBuiltin::kMathFloor},
    {"fround", 1, unary<round_to_float>, KnownBuiltin::kMathFround},
    {"f16round", 1, unary<round_to_half>},
    {"hypot", 2, hypotenuse},
    {"imul", 2, binary<multiply_int32>, KnownBuiltin::kMathImul},
    {"log", 1, unary<std::log>, KnownBuiltin::kMathLog},
    {"log1p", 1, unary<std::log1p>},
    {"log2", 1, unary<std::log2>, KnownBuiltin::kMathLog2},
    {"log10", 1, unary<std::log10>, KnownBuiltin::kMathLog10},
    {"max", 2, extreme<true>, KnownBuiltin::kMathMax},
    {"min", 2, extreme<false>, KnownBuiltin::kMathMin},
    {"pow", 2, binary<number_power>, KnownBuiltin::kMathPow},
    {"random", 0, next_random},
    {"round", 1, unary<number_round>, KnownBuiltin::kMathRound},
    {"sign", 1, unary<sign>, KnownBuiltin::kMathSign},
    {"sin", 1, unary<std::sin>, KnownBuiltin::kMathSin},
    {"sinh", 1, unary<std::sinh>},
    {"sqrt", 1, unary<std::sqrt>, KnownBuiltin::kMathSqrt},
    {"sumPrecise", 1, sum_precise},
    {"tan", 1, unary<std::tan>, KnownBuiltin::kMathTan},
    {"tanh", 1, unary<std::tanh>, KnownBuiltin::kMathTanh},
    {"trunc", 1, unary<std::trunc>, KnownBuiltin::kMathTrunc},
};

}  // namespace

void install_math(Realm& realm) {
  Object* math = define_intrinsic_object(realm, Intrinsic::kMath);
  define_methods(realm, math, kFunctions);
  for (const auto& [name, value] : kConstants) {
    math->put(PropertyKey::from_text(name), Value::number(value), kNoAttributes);
  }
  define_to_string_tag(math, "Math");
}

}  // namespace tercel
