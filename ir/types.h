#pragma once

// What the graph knows of a value: its machine representation, its JavaScript types, and its range.

#include <cstdint>
#include <limits>

#include "engine/value/value.h"

namespace tercel::ir {

enum class Rep : uint8_t {
  kNone,
  kValue,  // Boxed.
  kInt32,
  kDouble,
  kBool,
  kRef,   // A cell's index, or 0 for null. Its type gives the tag.
  kWord,  // An address, or a 64-bit integer. Only for an exit does it stand for a script's value.
};

using Type = uint16_t;
constexpr Type kInt32Type = 1;
constexpr Type kDoubleType = 2;
constexpr Type kBooleanType = 4;
constexpr Type kUndefinedType = 8;
constexpr Type kNullType = 16;
constexpr Type kHoleType = 32;
constexpr Type kStringType = 64;
constexpr Type kSymbolType = 128;
constexpr Type kBigIntType = 256;
constexpr Type kObjectType = 512;
constexpr Type kCellType = 1024;
constexpr Type kListType = 2048;
constexpr Type kAnyType = 4095;
constexpr Type kNumberType = kInt32Type | kDoubleType;
constexpr Type kNullishType = kUndefinedType | kNullType;
constexpr Type kScriptType = kAnyType & ~(kHoleType | kCellType | kListType);

constexpr bool is_within(Type type, Type wider) { return (type & ~wider) == 0; }

constexpr Type type_of_value(Value value) {
  switch (value.tag()) {
    case kInt32Tag: return kInt32Type;
    case kObjectTag: return kObjectType;
    case kStringTag: return kStringType;
    case kSymbolTag: return kSymbolType;
    case kBigIntTag: return kBigIntType;
    case kCellTag: return kCellType;
    case kSpecialTag:
      if (value.is_boolean()) return kBooleanType;
      return value.is_null() ? kNullType : value.is_undefined() ? kUndefinedType : kHoleType;
    default: return value.is_double() ? kDoubleType : kListType;
  }
}

// The narrowest representation for values of these types.
constexpr Rep rep_for(Type type) {
  if (type == kInt32Type) return Rep::kInt32;
  if (is_within(type, kNumberType)) return Rep::kDouble;
  if (type == kBooleanType) return Rep::kBool;
  const Type without_null = type & ~kNullType;
  return without_null == kObjectType || without_null == kStringType || type == kCellType ? Rep::kRef
                                                                                         : Rep::kValue;
}

// The tag that boxes a Rep::kRef of this type.
constexpr uint32_t tag_for(Type type) {
  return type & kObjectType ? kObjectTag : type & kStringType ? kStringTag : kCellTag;
}

// Bounds for a number that is known to be an integer. Any other has infinite ones.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  constexpr bool fits_int32() const { return min >= INT32_MIN && max <= INT32_MAX; }
  // Whether doubles hold every integer in it, so that arithmetic that stays inside is exact.
  constexpr bool is_exact() const { return min > -0x1p53 && max < 0x1p53; }
  constexpr bool contains(double number) const { return min <= number && number <= max; }
};
constexpr Range kInt32Range = {INT32_MIN, INT32_MAX};

}  // namespace tercel::ir
