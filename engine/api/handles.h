#pragma once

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
  class Scope {
   public:
    explicit Scope(Handles& handles) : handles_(handles), first_(handles.scoped_.size()) {
      ++handles.scope_depth_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Handles& handles_;
    size_t first_;
  };

  // The handle of a value that refers to no cell.
  static tercel_value immediate(Value value) { return {value.bits() ^ Value::undefined().bits()}; }

  // A handle that belongs to the innermost Scope, if there is one.
  tercel_value add(Value value);
  tercel_value add_lasting(Value value);
  void release(tercel_value handle);
  // The hole, if the handle has been released.
  Value get(tercel_value handle) const;

  void trace(Marker& marker) const;

 private:
  // No value has a tag in this range. The low 16 bits are the generation.
  static constexpr uint32_t kHandleTag = 0xFFFC0000;

  struct Entry {
    Value value;
    uint16_t generation = 0;
  };

  static Value decode(tercel_value handle) {
    return Value::from_bits(handle.opaque ^ Value::undefined().bits());
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> vacant_;
  std::vector<tercel_value> scoped_;
  size_t scope_depth_ = 0;
};

}  // namespace tercel
