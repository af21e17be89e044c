#pragma once

// The ordered hash table behind Map and Set. Entries lie in order of insertion, chained from buckets.
// Deletion leaves a gap, and a table that is full or mostly gaps is replaced by a compact one.
//
// A collection does not know its iterators. Instead a table that a cursor has seen is left, when it is
// replaced, with a link to its successor and the new position of each entry, and cursors catch up by
// themselves.

#include "engine/object/object.h"

namespace tercel {

// Mixes `bits` with a seed that address randomization picks, so that input cannot be made to collide.
inline uint32_t seeded_hash(uint64_t bits) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  uint64_t mixed = (bits ^ reinterpret_cast<uintptr_t>(heap_base) >> 12) * kGoldenRatio;
  mixed ^= mixed >> 32;
  return (mixed * kGoldenRatio) >> 32;
}

// ECMA-262, CanonicalizeKeyedCollectionKey. It also gives equal numbers equal bits.
inline Value canonical_key(Value key) { return key.is_double() ? Value::number(key.as_double() + 0.0) : key; }

// The entries and buckets of a Collection, in one cell.
class alignas(Value) HashTable : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kHashTable;

  struct Entry {
    Slot key;  // The hole once deleted.
    uint32_t hash;
    // The position, plus one, of the next entry of this bucket, or zero. In a table that has been replaced,
    // how many live entries came before this one.
    uint32_t link;
    Slot value;  // Only a Map's entries reach this far.
  };

  Entry* entry(uint32_t position) const {
    return at<Entry>(sizeof(HashTable) + size_t{position} * entry_size());
  }

  void trace(Marker& marker) const { trace_part(marker, 0, SIZE_MAX); }
  void trace_part(Marker& marker, size_t begin, size_t end) const;

 private:
  friend class Collection;
  friend class Cursor;
  friend struct CollectionOffsets;

  static Result<HashTable*> create(uint32_t capacity, bool has_values);

  uint32_t capacity() const { return word; }
  size_t entry_size() const { return mode; }
  bool has_values() const { return entry_size() == sizeof(Entry); }
  uint32_t* bucket(uint32_t hash) const {
    return reinterpret_cast<uint32_t*>(entry(capacity())) + (hash & (capacity() - 1));
  }
  // The link that leads to the entry with this canonical key, or else one that is zero.
  uint32_t* find_link(Value key, uint32_t hash) const;
  Entry* append(Value key, uint32_t hash);
  Result<HashTable*> compact_copy(uint32_t new_capacity) const;

  uint32_t used_ = 0;
  uint32_t live_ = 0;
  uint32_t first_live_ = 0;  // Spares a queue or a cache from walking over the gaps at its front.
  Field<HashTable> successor_;
  bool has_cursors_ = false;
  bool is_retired_ = false;  // With no successor, it was cleared.
};

// An object with [[MapData]] or [[SetData]]. Keys are compared by SameValueZero.
class Collection : public Object {
 public:
  using Entry = HashTable::Entry;

  // The most entries: the table of such a Map takes 3.5 GiB.
  static constexpr uint32_t kMaxSize = 1U << 27;

  uint32_t size() const { return table_ ? table_->live_ : 0; }
  // Null if there is no such key. An entry is good until the collection next changes.
  Entry* find(Value key) const;
  // Adds the key if it is absent, and in a Map sets its value.
  Result<void> put(Value key, Value value = {});
  // Whether the key was there.
  Result<bool> remove(Value key);
  void clear();
  // Gives this empty collection the entries of another of its kind.
  Result<void> copy_from(const Collection* other);

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(table_);
  }

 private:
  friend class Cursor;
  friend struct CollectionOffsets;

  Entry* find_by_contents(Value key) const;
  Result<void> make_room();
  Result<void> rehash(uint32_t capacity);

  Field<HashTable> table_;  // Null until there is an entry.
};

class MapObject : public Collection {
 public:
  static constexpr CellKind kKind = CellKind::kMap;
};

class SetObject : public Collection {
 public:
  static constexpr CellKind kKind = CellKind::kSet;
};

// A place in a collection, which stays right however that changes. A cell that holds one marks `table`, and
// calls barrier() after next().
class Cursor {
 public:
  // The next entry, or null if there is none now.
  Collection::Entry* next(const Collection* collection) {
    if (!table || table->is_retired_) [[unlikely]] {
      if (!catch_up(collection)) return nullptr;
    }
    while (position_ < table->used_) {
      Collection::Entry* entry = table->entry(position_++);
      if (!entry->key.is_hole()) return entry;
    }
    return nullptr;
  }
  // What next() last gave, while the collection has not changed.
  Collection::Entry* current() const { return table->entry(position_ - 1); }

  Ref<HashTable> table;

 private:
  friend struct CollectionOffsets;

  bool catch_up(const Collection* collection);

  uint32_t position_ = 0;
};

}  // namespace tercel
