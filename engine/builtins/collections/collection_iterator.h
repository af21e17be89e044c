#pragma once

// The iterators of Map and Set.

#include "engine/builtins/collections/hash_table.h"
#include "engine/object/builtin_iterator.h"

namespace tercel {

class CollectionIterator : public BuiltinIterator {
 public:
  // Null at the end, and ever after.
  const Collection::Entry* next() {
    if (!collection) return nullptr;
    const Collection::Entry* entry = cursor.next(&*collection);
    barrier();
    if (!entry) finish();
    return entry;
  }
  void finish() {
    collection.set(this, nullptr);
    cursor = {};
  }

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(collection, cursor.table);
  }

  Field<Collection> collection;
  Cursor cursor;
};

class MapIterator : public CollectionIterator {
 public:
  static constexpr CellKind kKind = CellKind::kMapIterator;
};

class SetIterator : public CollectionIterator {
 public:
  static constexpr CellKind kKind = CellKind::kSetIterator;
};

// Where optimized code finds what Cursor::next reads and writes.
struct CollectionOffsets {
  static constexpr int32_t kTable = offsetof(Collection, table_);
  static constexpr int32_t kUsed = offsetof(HashTable, used_);
  static constexpr int32_t kLive = offsetof(HashTable, live_);
  static constexpr int32_t kFirstLive = offsetof(HashTable, first_live_);
  static constexpr int32_t kHasCursors = offsetof(HashTable, has_cursors_);
  static constexpr int32_t kIsRetired = offsetof(HashTable, is_retired_);
  static constexpr int32_t kIteratorCollection = offsetof(CollectionIterator, collection);
  static constexpr int32_t kIteratorTable = offsetof(CollectionIterator, cursor) + offsetof(Cursor, table);
  static constexpr int32_t kIteratorPosition =
      offsetof(CollectionIterator, cursor) + offsetof(Cursor, position_);
};

}  // namespace tercel
