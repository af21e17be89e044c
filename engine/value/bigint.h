#pragma once

// Integers of any size.

#include <span>

#include "engine/value/string.h"

namespace tercel {

enum class BigIntOperation : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kPower,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
};

// A sign and a magnitude of 64-bit limbs, lowest first, with no leading zero. Zero has no limbs.
// Functions that return a Result throw RangeError past kMaxBits.
class BigInt : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kBigInt;
  // GMP cannot be interrupted and aborts when memory fails, so one operation must stay short and small.
  static constexpr uint64_t kMaxBits = uint64_t{1} << 24;

  static BigInt* from_int64(int64_t value);
  static BigInt* from_uint64(uint64_t value);
  // The magnitude may have leading zeros.
  static Result<BigInt*> from_words(std::span<const uint64_t> magnitude, bool is_negative);
  // `value` is a finite integer.
  static BigInt* from_double(double value);
  // ECMA-262, StringToBigInt: null if the text is not an integer. It takes 0x, 0o and 0b.
  static Result<BigInt*> parse(StringView text);

  static Result<BigInt*> apply(BigIntOperation operation, const BigInt* left, const BigInt* right);
  Result<BigInt*> negate() const;
  Result<BigInt*> bit_not() const;
  Result<BigInt*> as_int_n(uint64_t bits) const;
  Result<BigInt*> as_uint_n(uint64_t bits) const;

  std::span<uint64_t> limbs() const { return {at<uint64_t>(sizeof(Cell)), word}; }
  bool is_zero() const { return word == 0; }
  bool is_negative() const { return flags != 0; }
  // Negative, zero or positive. `other` is not NaN.
  int compare(const BigInt* other) const;
  int compare(double other) const;
  uint32_t hash() const;
  double to_double() const;
  // Modulo 2^64.
  uint64_t to_uint64() const;
  Result<String*> to_string(int radix = 10) const;
};

}  // namespace tercel
