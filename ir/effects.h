#pragma once

// The one description of memory. Each load and store names a place, and a call names the places that it may
// write. Value numbering and hoisting work from this, and so does LLVM's alias analysis.

#include <cstdint>

namespace tercel::ir {

// Accesses to different places never touch the same bytes.
enum class Place : uint8_t {
  kImmutable,
  kVolatile,  // Changes behind the code's back, so each access stays as it is.
  kRaw,       // May be any of the others, as a field with a computed name is. The passes leave it alone.
  kFrame,     // The VM stack, and Runtime::top_frame.
  kShape,
  kFlags,
  kMode,
  kSpilled,   // An object's reference to its out-of-line array.
  kElements,  // The same for its elements.
  kUsed,
  kArrayLength,
  kDenseData,
  // A typed array's pointer never changes. But it does not keep the buffer alive, so whatever may collect
  // counts as a write, and the pointer is read again from the array.
  kTypedPointer,
  kTypedData,
  // The rest are shared out by hash.
  kFirstField,
  kFirstCaptured = kFirstField + 26,
  kFirstBinding = kFirstCaptured + 12,
  kCount = kFirstBinding + 12,
};

constexpr Place place_between(Place first, Place end, uint32_t hash) {
  return static_cast<Place>(static_cast<uint32_t>(first) +
                            hash % (static_cast<uint32_t>(end) - static_cast<uint32_t>(first)));
}

// Whether a load from here may be shared or moved, and a store dropped.
constexpr bool is_tracked(Place place) { return place != Place::kVolatile && place != Place::kRaw; }

using Places = uint64_t;
constexpr Places only(Place place) { return Places{1} << static_cast<int>(place); }
constexpr Places kEverywhere = ~only(Place::kImmutable);
constexpr Places kWhatCollectionWrites = only(Place::kTypedPointer);

// How a value lies in memory. kHalfWord is the tag or the payload of a boxed one.
enum class Width : uint8_t { kInt8, kUint8, kInt16, kUint16, kInt32, kFloat32, kFloat64, kWord, kHalfWord };

constexpr uint32_t size_of(Width width) {
  switch (width) {
    case Width::kInt8:
    case Width::kUint8: return 1;
    case Width::kInt16:
    case Width::kUint16: return 2;
    case Width::kInt32:
    case Width::kHalfWord:
    case Width::kFloat32: return 4;
    case Width::kFloat64:
    case Width::kWord: return 8;
  }
  __builtin_unreachable();
}

constexpr uint32_t stride_of(Width width) {
  return size_of(width == Width::kHalfWord ? Width::kWord : width);
}

// The address is the base, plus the offset, plus the index times the width's stride.
struct MemoryAccess {
  int32_t offset = 0;
  Width width = Width::kWord;
  Place place = Place::kImmutable;

  bool operator==(const MemoryAccess&) const = default;
};

}  // namespace tercel::ir
