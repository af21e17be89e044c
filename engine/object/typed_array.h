#pragma once

// ArrayBuffer, and the typed arrays and DataViews that look into one.

#include "engine/object/object.h"

namespace tercel {

class BufferStorage;

// An ArrayBuffer or a SharedArrayBuffer. `data` never moves: a resizable buffer reserves its greatest size.
class ArrayBuffer : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kArrayBuffer;
  // Twice what a 32-bit index reaches. A longer buffer is taken for a mistake, and gets a RangeError.
  static constexpr size_t kMaxByteLength = size_t{1} << 33;

  // These throw RangeError if the memory cannot be had, and stop the script past the memory limit. The bytes
  // start as zero. A null prototype means the realm's. With `max_length` the buffer is resizable.
  static Result<ArrayBuffer*> create(Realm& realm, size_t length, Object* prototype = nullptr);
  static Result<ArrayBuffer*> create_outside_heap(Realm& realm, size_t length,
                                                  std::optional<size_t> max_length, bool shared,
                                                  Object* prototype = nullptr);
  // A buffer over existing storage, such as the host's memory or another runtime's SharedArrayBuffer. It
  // takes a reference of its own.
  static ArrayBuffer* adopt(Realm& realm, BufferStorage* storage, Object* prototype = nullptr);
  ~ArrayBuffer();
  void save(Snapshot& snapshot);

  // Zero once detached.
  size_t byte_length() const { return is_resizable ? resizable_length() : fixed_length; }
  // ECMA-262, DetachArrayBuffer. The buffer is not shared.
  void detach();
  // The buffer is resizable, and `length` is within its maximum. False if that would shrink a shared one.
  Result<bool> resize(size_t length);

  uint8_t* data = nullptr;
  BufferStorage* storage = nullptr;  // Null when the bytes are few, and follow this object in its cell.
  size_t fixed_length = 0;           // The length, unless the buffer is resizable.
  size_t max_byte_length = 0;
  // Whoever sets this first calls Runtime::break_invariant(Invariant::kNoDetachedBuffers).
  bool is_detached = false;
  bool is_resizable = false;
  bool is_shared = false;

 private:
  // As adopt, with `charged_bytes` already charged to the heap.
  static ArrayBuffer* create_on(Realm& realm, BufferStorage* storage, size_t charged_bytes,
                                Object* prototype);
  size_t resizable_length() const;
  void release_storage();

  size_t charged_bytes_ = 0;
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

  // An array of zeros on a new buffer; it fails as ArrayBuffer::create does. A null prototype means the
  // realm's.
  static Result<TypedArray*> create(Realm& realm, ElementMode type, size_t length,
                                    Object* prototype = nullptr);
  // A view of a range that the caller has checked. Without `length` it follows a resizable buffer's end.
  static TypedArray* create(Realm& realm, ElementMode type, ArrayBuffer* buffer, size_t byte_offset,
                            std::optional<size_t> length, Object* prototype = nullptr);

  bool holds_bigints() const { return is_in(type, kBigIntModes); }
  // ECMA-262, IsTypedArrayOutOfBounds; true when detached.
  bool is_out_of_bounds() const {
    return buffer->is_detached || (buffer->is_resizable && !length_on_resizable_buffer());
  }
  // Zero when out of bounds.
  size_t length() const {
    if (buffer->is_detached) return 0;
    return buffer->is_resizable ? length_on_resizable_buffer().value_or(0) : fixed_length;
  }
  // Converts a value to the number or BigInt that store_element takes.
  Result<Value> to_element(Realm& realm, Value value) const;
  // ECMA-262, TypedArraySetElement: converts `value`, and stores it if `index` is then in bounds.
  Result<void> set_element(Realm& realm, size_t index, Value value);
  // Another thread may change what is read from shared memory, so no result that rests on it is remembered.
  void note_read() const;
  // `index` is below length().
  Value load_element(size_t index) const;
  // `index` is below length(), and `value` is a number or a BigInt, as the type needs.
  void store_element(size_t index, Value value);

 private:
  // Nothing when out of bounds.
  std::optional<size_t> length_on_resizable_buffer() const;
};

class DataView : public BufferView {
 public:
  static constexpr CellKind kKind = CellKind::kDataView;
};

}  // namespace tercel
