#pragma once

// The iterators of arrays, strings, Maps and Sets, which optimized code steps by itself.

#include "engine/object/object.h"

namespace tercel {

// What an iterator gives at each step.
enum class IterationKind : uint8_t { kKeys, kValues, kEntries };

class BuiltinIterator : public Object {
 public:
  // Whether objects of this kind are BuiltinIterators.
  static bool has_kind(CellKind kind) {
    return kind == CellKind::kArrayIterator || kind == CellKind::kStringIterator ||
           kind == CellKind::kMapIterator || kind == CellKind::kSetIterator;
  }

  IterationKind iteration = IterationKind::kValues;
};

// For any object that is like an array.
class ArrayIterator : public BuiltinIterator {
 public:
  static constexpr CellKind kKind = CellKind::kArrayIterator;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(array);
  }

  Field<Object> array;  // Null once the iterator is done.
  int64_t next_index = 0;
};

class StringIterator : public BuiltinIterator {
 public:
  static constexpr CellKind kKind = CellKind::kStringIterator;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(string);
  }

  Field<String> string;
  uint32_t position = 0;
};

}  // namespace tercel
