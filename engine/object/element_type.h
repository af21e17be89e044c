#pragma once

// How each type of typed array element converts to and from values.

#include "engine/object/elements.h"
#include "engine/object/realm.h"
#include "engine/value/bigint.h"
#include "engine/value/number.h"

namespace tercel {

template <ElementMode Mode, class T>
struct ElementType {
  // What memory holds. For Float16 that is the bits.
  using Raw = T;
  static constexpr ElementMode kMode = Mode;
  static constexpr bool kIsBigInt = is_in(Mode, kBigIntModes);
  static constexpr bool kIsHalf = Mode == ElementMode::kFloat16Array;
  static constexpr bool kIsFloat = std::is_floating_point_v<T> || kIsHalf;

  static Raw from_double(double value) {
    if constexpr (kIsHalf) {
      return std::bit_cast<Raw>(static_cast<_Float16>(value));
    } else if constexpr (kIsFloat) {
      return static_cast<Raw>(value);
    } else if constexpr (Mode == ElementMode::kUint8ClampedArray) {
      return clamp_to_uint8(value);
    } else {
      return static_cast<Raw>(wrap_to_int32(value));
    }
  }
  static Raw from_int32(int32_t value) {
    if constexpr (kIsHalf) {
      return from_double(value);
    } else if constexpr (Mode == ElementMode::kUint8ClampedArray) {
      return value < 0 ? 0 : value > UINT8_MAX ? UINT8_MAX : value;
    } else {
      return static_cast<Raw>(value);
    }
  }
  // `value` is a number or a BigInt, as the type needs.
  static Raw from_value(Value value) {
    if constexpr (kIsBigInt) {
      return static_cast<Raw>(value.as_bigint()->to_uint64());
    } else {
      return value.is_int32() ? from_int32(value.as_int32()) : from_double(value.as_double());
    }
  }

  static double to_double(Raw raw) {
    if constexpr (kIsHalf) {
      return static_cast<double>(std::bit_cast<_Float16>(raw));
    } else {
      return static_cast<double>(raw);
    }
  }
  static Value to_value(Raw raw) {
    if constexpr (Mode == ElementMode::kBigInt64Array) {
      return BigInt::from_int64(raw);
    } else if constexpr (kIsBigInt) {
      return BigInt::from_uint64(raw);
    } else if constexpr (kIsFloat) {
      return Value::number(to_double(raw));
    } else {
      return Value::integer(raw);
    }
  }
};

#define V(Name, Type) using Name##Element = ElementType<ElementMode::k##Name##Array, Type>;
TERCEL_TYPED_ARRAYS(V)
#undef V

// Calls `function` with an instance of the ElementType that `type` names.
template <class Function>
auto visit_element_type(ElementMode type, Function function) {
  switch (type) {
#define V(Name, Type) \
  case ElementMode::k##Name##Array: return function(Name##Element{});
    TERCEL_TYPED_ARRAYS(V)
#undef V
    default: TERCEL_UNREACHABLE();
  }
}

// "Int8Array" and so on.
constexpr const char* typed_array_name(ElementMode type) {
  switch (type) {
#define V(Name, Type) \
  case ElementMode::k##Name##Array: return #Name "Array";
    TERCEL_TYPED_ARRAYS(V)
#undef V
    default: TERCEL_UNREACHABLE();
  }
}

// intrinsics.def lists each constructor and then its prototype, in the order of the modes.
constexpr Intrinsic typed_array_constructor(ElementMode type) {
  const int position = static_cast<int>(type) - static_cast<int>(ElementMode::kInt8Array);
  return static_cast<Intrinsic>(static_cast<int>(Intrinsic::kInt8Array) + 2 * position);
}
constexpr Intrinsic typed_array_prototype(ElementMode type) {
  return static_cast<Intrinsic>(static_cast<int>(typed_array_constructor(type)) + 1);
}

#define V(Name, Type) \
  static_assert(typed_array_prototype(ElementMode::k##Name##Array) == Intrinsic::k##Name##ArrayPrototype);
TERCEL_TYPED_ARRAYS(V)
#undef V

}  // namespace tercel
