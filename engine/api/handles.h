#pragma once

// How a host holds script values safely.

#include <vector>

#include "engine/value/value.h"
#include "gc/marker.h"
#include "tercel/tercel.h"

namespace tercel {

// The values that the host holds. A handle to a cell names a slot and that slot's generation, so a released
// one is recognized; any other value is its own handle.
class Handles {
 public:
  // The handles made while one of these exists are released with it.
  class Batch {
   public:
    explicit Batch(Handles& handles) : handles_(handles), outer_start_(handles.scope_start_) {
      handles.scope_start_ = handles.scoped_.size();
    }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() {
      if (handles_.scoped_.size() > handles_.scope_start_) handles_.release_scope();
      handles_.scope_start_ = outer_start_;
    }

   private:
    Handles& handles_;
    uint32_t outer_start_;
  };

  // The handle of a value that refers to no cell.
  static tercel_value immediate(Value value) { return {value.bits() ^ Value::undefined().bits()}; }
  // The reverse. For any other handle it gives something that is no number, boolean, null or undefined.
  static Value decode(tercel_value handle) {
    return Value::from_bits(handle.opaque ^ Value::undefined().bits());
  }
  static bool is_immediate(tercel_value handle) {
    const Value bits = decode(handle);
    return bits.is_number() || bits.is_nullish() || bits.is_boolean();
  }

  // A handle that belongs to the innermost Batch, if there is one.
  tercel_value add(Value value) { return value.is_cell() ? add_cell(value, true) : immediate(value); }
  tercel_value add_lasting(Value value) {
    return value.is_cell() ? add_cell(value, false) : immediate(value);
  }
  void release(tercel_value handle);

  // The hole, if the handle has been released.
  Value get(tercel_value handle) const {
    const Value bits = decode(handle);
    if (is_immediate(handle)) return bits;
    if (bits.payload() >= entries_.size()) return Value::hole();
    const Entry& entry = entries_[bits.payload()];
    return bits.tag() == (kHandleTag | entry.generation) ? entry.value : Value::hole();
  }

  void trace(Marker& marker) const;

 private:
  // No value has a tag in this range. The low 16 bits are the generation.
  static constexpr uint32_t kHandleTag = 0xFFFC0000;
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Entry {
    Value value;
    uint32_t place_in_scoped = kNone;
    uint16_t generation = 0;
  };

  tercel_value add_cell(Value value, bool may_be_scoped);
  void vacate(uint32_t index);
  void release_scope();

  std::vector<Entry> entries_;
  std::vector<uint32_t> vacant_;
  // The slots that open scopes own, with kNone for those that were released early.
  std::vector<uint32_t> scoped_;
  uint32_t scope_start_ = kNone;
};

}  // namespace tercel
