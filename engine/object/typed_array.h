#pragma once

#include "engine/object/object.h"

namespace tercel {

// The memory of a buffer, outside the heap. A shared one may belong to several runtimes.
class BufferStorage;

// An ArrayBuffer or a SharedArrayBuffer. `data` never moves: a resizable buffer reserves its greatest size.
class ArrayBuffer : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kArrayBuffer;
  ~ArrayBuffer();

  // Zero once detached.
  size_t byte_length() const;

  uint8_t* data = nullptr;
  BufferStorage* storage = nullptr;
  size_t fixed_length = 0;  // The length, unless the buffer is resizable.
  size_t max_byte_length = 0;
  // Whoever sets this first calls Runtime::break_invariant(Invariant::kNoDetachedBuffers).
  bool is_detached = false;
  bool is_resizable = false;
  bool is_shared = false;
};

// What typed arrays and DataViews share.
class BufferView : public Object {
 public:
  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(buffer);
  }

  uint8_t* data = nullptr;  // The buffer's data plus byte_offset.
  size_t fixed_length = 0;  // In elements; in bytes for a DataView. Unused when tracks_length.
  size_t byte_offset = 0;
  Field<ArrayBuffer> buffer;
  ElementMode type = ElementMode::kUint8Array;
  bool tracks_length = false;
};

extern const ExoticMethods kTypedArrayMethods;

// Its element mode is `type` when the buffer is not resizable, and the tiers then need only check that
// the buffer is not detached and the index is below fixed_length. Otherwise it is kExotic.
class TypedArray : public BufferView {
 public:
  static constexpr CellKind kKind = CellKind::kTypedArray;
  static constexpr uint8_t kFlags = kExoticIndexes;
  static constexpr const void* kClientData = &kTypedArrayMethods;

  // ECMA-262, IsTypedArrayOutOfBounds; true when detached.
  bool is_out_of_bounds() const;
  // Zero when out of bounds.
  size_t length() const;
  // `index` is below length().
  Value load_element(size_t index) const;
  // `index` is below length(), and `value` is a number or a BigInt, as the type needs.
  void store_element(size_t index, Value value);
};

class DataView : public BufferView {
 public:
  static constexpr CellKind kKind = CellKind::kDataView;
};

}  // namespace tercel
