#pragma once

// An object's indexed properties: their modes, and the cell that holds dense ones.

#include "engine/value/value_array.h"

namespace tercel {

// Name, C++ type of one element.
#define TERCEL_TYPED_ARRAYS(V) \
  V(Int8, int8_t)              \
  V(Uint8, uint8_t)            \
  V(Uint8Clamped, uint8_t)     \
  V(Int16, int16_t)            \
  V(Uint16, uint16_t)          \
  V(Int32, int32_t)            \
  V(Uint32, uint32_t)          \
  V(Float32, float)            \
  V(Float64, double)           \
  V(Float16, uint16_t)         \
  V(BigInt64, int64_t)         \
  V(BigUint64, uint64_t)

// How an object holds its indexed properties. It is in the object's header and not in its shape, so an
// element access tests one byte, and arrays of every kind share their shapes.
enum class ElementMode : uint8_t {
  kNone,   // It has none.
  kInt32,  // These three are dense, and change only in this order.
  kDouble,
  kValue,   // May have holes.
  kSealed,  // As kValue, but not configurable.
  kFrozen,  // As kSealed, and not writable.
  kSparse,  // In the object's dictionary, with its named properties.
  kExotic,  // Only the object's ExoticMethods know. Includes typed arrays on resizable buffers.
#define V(Name, Type) k##Name##Array,
  TERCEL_TYPED_ARRAYS(V)
#undef V
};

// A set of modes, one bit for each.
template <class... Modes>
constexpr uint32_t mode_set(Modes... modes) {
  return ((1U << static_cast<int>(modes)) | ...);
}
constexpr uint32_t kWritableDenseModes =
    mode_set(ElementMode::kInt32, ElementMode::kDouble, ElementMode::kValue);
constexpr uint32_t kDenseModes = kWritableDenseModes | mode_set(ElementMode::kSealed, ElementMode::kFrozen);
#define V(Name, Type) | mode_set(ElementMode::k##Name##Array)
constexpr uint32_t kAllTypedModes = 0 TERCEL_TYPED_ARRAYS(V);
#undef V
constexpr uint32_t kBigIntModes = mode_set(ElementMode::kBigInt64Array, ElementMode::kBigUint64Array);
// The typed arrays that compiled code accesses inline.
constexpr uint32_t kInlineTypedModes = kAllTypedModes & ~kBigIntModes & ~mode_set(ElementMode::kFloat16Array);

constexpr bool is_in(ElementMode mode, uint32_t set) { return set & mode_set(mode); }
constexpr bool is_dense(ElementMode mode) { return is_in(mode, kDenseModes); }
constexpr bool is_writable_dense(ElementMode mode) { return is_in(mode, kWritableDenseModes); }
// That of a copy of dense elements.
constexpr ElementMode unfrozen(ElementMode mode) {
  return is_writable_dense(mode) ? mode : ElementMode::kValue;
}
constexpr bool is_typed(ElementMode mode) { return is_in(mode, kAllTypedModes); }
constexpr bool is_dense_or_none(ElementMode mode) {
  return is_in(mode, kDenseModes | mode_set(ElementMode::kNone));
}
constexpr bool is_writable_or_none(ElementMode mode) {
  return is_in(mode, kWritableDenseModes | mode_set(ElementMode::kNone));
}

// Dense elements widen in this order, so the wider of two modes is their std::max. Compiled code also tests
// for these three, and for all typed arrays, as ranges.
static_assert(ElementMode::kNone < ElementMode::kInt32 &&
              kWritableDenseModes == 7 * mode_set(ElementMode::kInt32) &&
              ElementMode::kDouble < ElementMode::kValue &&
              kAllTypedModes % (2 * mode_set(ElementMode::kExotic)) == 0);

// The narrowest dense mode that holds `value`.
constexpr ElementMode mode_for(Value value) {
  if (value.is_int32()) return ElementMode::kInt32;
  return value.is_double() ? ElementMode::kDouble : ElementMode::kValue;
}

constexpr ElementMode mode_for(Values values, ElementMode at_least = ElementMode::kInt32) {
  for (size_t i = 0; i < values.size() && at_least != ElementMode::kValue; ++i) {
    if (!values[i].is_int32()) at_least = mode_for(values[i]);
  }
  return at_least;
}

constexpr size_t element_size(ElementMode mode) {
  switch (mode) {
#define V(Name, Type) \
  case ElementMode::k##Name##Array: return sizeof(Type);
    TERCEL_TYPED_ARRAYS(V)
#undef V
    case ElementMode::kInt32: return sizeof(int32_t);
    default: return sizeof(Value);
  }
}

// Dense elements. Those below `used` are initialized; the rest read as holes. A double is also a value,
// bit for bit, so only kInt32 needs its own code. An empty cell may be shared, and must not be written.
class Elements : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kElements;
  static constexpr uint32_t kDataOffset = 16;
  // Keeps every dense index and length a positive int32.
  static constexpr uint32_t kMaxCapacity = 1U << 30;

  // What an empty array gets for its first element.
  static constexpr uint32_t kFirstCapacity = 4;

  // Values of `flags`; see element_window.cpp.
  static constexpr uint8_t kIsWindow = 1;
  static constexpr uint8_t kHasWindow = 2;

  // An array keeps its storage while a quarter of that is at most this much more than its length: after `pop`
  // or `shift`, when it is likely to grow again, and after a cut.
  static constexpr uint32_t kStackSlack = 256;
  static constexpr uint32_t kCutSlack = 16;

  // Stops the script if the memory limit would be passed.
  static Result<Elements*> create(ElementMode mode, uint32_t capacity);
  // Exactly these values, each of which fits the mode.
  static Elements* create(ElementMode mode, Values values);

  uint32_t capacity() const { return word; }
  bool holds_int32s() const { return mode == static_cast<uint8_t>(ElementMode::kInt32); }
  bool holds_values() const { return mode >= static_cast<uint8_t>(ElementMode::kValue); }
  int32_t* int32s() const { return at<int32_t>(kDataOffset); }
  double* doubles() const { return at<double>(kDataOffset); }
  // After writing references here in bulk, call barrier().
  Value* values() const { return at<Value>(kDataOffset); }

  Value get(uint32_t index) const { return holds_int32s() ? Value::int32(int32s()[index]) : values()[index]; }
  // `value` fits this cell's mode.
  void set(uint32_t index, Value value) {
    if (holds_values()) {
      at<Slot>(kDataOffset)[index].set(this, value);
    } else if (holds_int32s()) {
      int32s()[index] = value.as_int32();
    } else {
      doubles()[index] = value.as_number();
    }
  }

  // The cell that holds these elements.
  Elements* owner() const {
    return at<Elements>(flags == kIsWindow ? -size_t{window_distance} * sizeof(Value) : 0);
  }
  // How many elements have been deleted since they were last counted; never zero again once one has been.
  uint32_t& deletions() { return flags == kIsWindow ? owner()->used : plain_deletions; }
  void trace(Marker& marker) const { trace_part(marker, 0, SIZE_MAX); }
  void trace_part(Marker& marker, size_t begin, size_t end) const;

  uint32_t used = 0;
  union {
    uint32_t window_distance = 0;  // In a window and its owner: the slots between them.
    uint32_t plain_deletions;      // In any other cell.
  };
};

}  // namespace tercel
