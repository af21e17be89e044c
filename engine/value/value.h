#pragma once

// A value is 64 bits. A double is stored as it is; everything else is a NaN that arithmetic never makes,
// with a tag in the upper half and an integer or a cell's index in the lower. The specials are small
// negative numbers, so that machine code has them as one-byte immediates.

#include <bit>
#include <cstdint>

#include "engine/value/cell_kind.h"

namespace tercel {

class BigInt;
class Object;
class String;
class Symbol;

constexpr uint32_t kInt32Tag = 0xFFF90000;
constexpr uint32_t kObjectTag = 0xFFFA0000;
constexpr uint32_t kSymbolTag = 0xFFFA0001;
constexpr uint32_t kCellTag = 0xFFFA0002;  // A cell that scripts never see.
constexpr uint32_t kStringTag = 0xFFFA0003;
constexpr uint32_t kBigIntTag = 0xFFFA0004;
constexpr uint32_t kListTag = 0xFFFB0000;  // The low 16 bits are the length.
constexpr uint32_t kSpecialTag = 0xFFFFFFFF;

class Value {
 public:
  static constexpr int64_t kUndefined = -6;
  static constexpr int64_t kNull = -5;
  static constexpr int64_t kFalse = -4;
  static constexpr int64_t kTrue = -3;
  static constexpr int64_t kHole = -2;
  static constexpr int64_t kException = -1;
  static constexpr uint64_t kCanonicalNaN = 0x7FF8000000000000;

  constexpr Value() = default;
  Value(const Object* object) : Value(kObjectTag, object) {}
  Value(const String* string) : Value(kStringTag, string) {}
  Value(const Symbol* symbol) : Value(kSymbolTag, symbol) {}
  Value(const BigInt* bigint) : Value(kBigIntTag, bigint) {}

  static constexpr Value from_bits(uint64_t bits) { return std::bit_cast<Value>(bits); }
  static constexpr Value tagged(uint32_t tag, uint32_t payload) {
    return from_bits(uint64_t{tag} << 32 | payload);
  }
  static constexpr Value undefined() { return from_bits(kUndefined); }
  static constexpr Value null() { return from_bits(kNull); }
  // A missing element, or a binding that is not yet initialized. Scripts never see it.
  static constexpr Value hole() { return from_bits(kHole); }
  // What a call returns when it throws.
  static constexpr Value exception() { return from_bits(kException); }
  static constexpr Value boolean(bool value) { return from_bits(kFalse + value); }
  static constexpr Value int32(int32_t value) { return tagged(kInt32Tag, value); }
  static constexpr Value nan() { return from_bits(kCanonicalNaN); }
  // For the result of arithmetic on values, which cannot be a NaN that looks like a tag.
  static constexpr Value raw_double(double value) { return std::bit_cast<Value>(value); }
  // Any double: an int32 when that is exact, and any NaN is made canonical.
  static Value number(double value) {
    if (value >= INT32_MIN && value <= INT32_MAX) {
      const auto integer = static_cast<int32_t>(value);
      if (raw_double(integer).bits_ == raw_double(value).bits_) return int32(integer);
    }
    return __builtin_isnan(value) ? nan() : raw_double(value);
  }
  static constexpr Value integer(int64_t value) {
    return value == static_cast<int32_t>(value) ? int32(value) : raw_double(static_cast<double>(value));
  }
  static Value object_or_null(const Object* object) { return object ? Value(object) : null(); }
  static Value cell(const Cell* cell) { return {kCellTag, cell}; }

  constexpr uint64_t bits() const { return bits_; }
  constexpr uint32_t tag() const { return bits_ >> 32; }
  constexpr uint32_t payload() const { return bits_; }

  constexpr bool is_int32() const { return tag() == kInt32Tag; }
  // A number may be held as a double even when it is a small integer.
  constexpr bool is_double() const { return tag() < kInt32Tag; }
  constexpr bool is_number() const { return tag() <= kInt32Tag; }
  constexpr bool is_object() const { return tag() == kObjectTag; }
  constexpr bool is_string() const { return tag() == kStringTag; }
  constexpr bool is_symbol() const { return tag() == kSymbolTag; }
  constexpr bool is_bigint() const { return tag() == kBigIntTag; }
  constexpr bool is_list() const { return tag() >> 16 == kListTag >> 16; }
  constexpr bool is_cell() const { return tag() >> 17 == kObjectTag >> 17; }
  constexpr bool is_undefined() const { return *this == undefined(); }
  constexpr bool is_null() const { return *this == null(); }
  constexpr bool is_nullish() const { return (bits_ | 1) == null().bits_; }
  constexpr bool is_boolean() const { return (bits_ | 1) == boolean(true).bits_; }
  constexpr bool is_true() const { return *this == boolean(true); }
  constexpr bool is_hole() const { return *this == hole(); }
  constexpr bool is_exception() const { return *this == exception(); }

  constexpr int32_t as_int32() const { return static_cast<int32_t>(bits_); }
  constexpr double as_double() const { return std::bit_cast<double>(bits_); }
  constexpr double as_number() const { return is_int32() ? as_int32() : as_double(); }
  Object* as_object() const { return as<Object>(); }
  String* as_string() const { return as<String>(); }
  Symbol* as_symbol() const { return as<Symbol>(); }
  BigInt* as_bigint() const { return as<BigInt>(); }
  template <class T>
  T* as() const {
    TERCEL_ASSERT(is_cell());
    return cell_at<T>(payload());
  }
  // The cell, if this refers to one of exactly T's kind; otherwise null.
  template <class T>
  T* try_as() const {
    return is_cell() && payload() != 0 && kind_of(as<Cell>()) == T::kKind ? as<T>() : nullptr;
  }

  constexpr uint32_t cell_index_or_zero() const { return is_cell() ? payload() : 0; }

  // Compares bits. See strictly_equal and same_value for the language's comparisons.
  constexpr bool operator==(const Value&) const = default;

 private:
  Value(uint32_t tag, const void* cell)
      : bits_(uint64_t{tag} << 32 | static_cast<const Cell*>(cell)->index()) {
    TERCEL_ASSERT(cell != nullptr);
  }

  uint64_t bits_ = kUndefined;
};

// A value held by a cell. It can only be written through the barrier.
class Slot : public Value {
 public:
  Slot() = default;
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  Value get() const { return from_bits(bits()); }
  void set(Cell* owner, Value value) {
    static_cast<Value&>(*this) = value;
    if (value.is_cell()) owner->barrier(this);
  }
};

}  // namespace tercel
