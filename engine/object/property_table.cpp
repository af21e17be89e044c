// The hash table of properties that dictionaries and large shapes use.

#include <algorithm>
#include <bit>

#include "engine/object/shape.h"

namespace tercel {

namespace {

using State = PropertyTable::Entry::State;

uint32_t id_of(PropertyKey key) { return key.pack().payload(); }
State state_of(PropertyKey key) { return key.is_index() ? State::kIndex : State::kName; }

// The heap's address varies between processes, so indexes cannot be chosen to collide.
uint32_t hash_of(uint32_t id) {
  return (id ^ reinterpret_cast<uintptr_t>(heap_base) >> 12) * 0x9E3779B97F4A7C15 >> 32;
}

}  // namespace

// There are two buckets for each entry, and a bucket holds 1 + the entry's position. The bits above that hold
// those of the hash, so that a search seldom reads another entry.
PropertyTable* PropertyTable::create(uint32_t capacity) {
  capacity = std::bit_ceil(std::max(capacity, 4U));
  auto* table = Heap::current().make<PropertyTable>(sizeof(PropertyTable) +
                                                    capacity * (sizeof(Entry) + 2 * sizeof(uint32_t)));
  table->word = capacity;
  return table;
}

uint32_t PropertyTable::first_bucket(uint32_t id) const { return hash_of(id) & (2 * capacity() - 1); }

PropertyTable::Entry* PropertyTable::find(PropertyKey key) const {
  const uint32_t id = id_of(key);
  const State state = state_of(key);
  const uint32_t mask = 2 * capacity() - 1;
  const uint32_t high_bits = hash_of(id) & ~mask;
  for (uint32_t i = first_bucket(id); buckets()[i] != 0; i = (i + 1) & mask) {
    const uint32_t number = buckets()[i] ^ high_bits;
    if (number > mask) continue;
    Entry* entry = &entries()[number - 1];
    if (entry->id == id && entry->state == state) return entry;
  }
  return nullptr;
}

void PropertyTable::append(const Entry& entry) {
  const uint32_t mask = 2 * capacity() - 1;
  const uint32_t high_bits = hash_of(entry.id) & ~mask;
  uint32_t i = first_bucket(entry.id);
  for (; buckets()[i] != 0; i = (i + 1) & mask) {
    // Taking over a deleted entry's bucket keeps the chain short when one key comes and goes.
    const uint32_t number = buckets()[i] ^ high_bits;
    if (number <= mask && entries()[number - 1].state == State::kDeleted) break;
  }
  buckets()[i] = high_bits | ++used_;
  ++live_;
  entries().back() = entry;
  barrier(&entries().back());
}

PropertyTable* PropertyTable::add(PropertyKey key, Property property) {
  PropertyTable* table = used_ < capacity() ? this : copy(live_ + live_ / 2 + 1);
  table->append({id_of(key), property, state_of(key)});
  return table;
}

void PropertyTable::remove(Entry* entry) {
  entry->state = State::kDeleted;
  --live_;
}

PropertyTable* PropertyTable::copy(uint32_t capacity) const {
  PropertyTable* table = create(capacity);
  for (const Entry& entry : entries()) {
    if (entry.state != State::kDeleted) table->append(entry);
  }
  return table;
}

void PropertyTable::trace_part(Marker& marker, size_t begin, size_t end) const {
  static_assert(sizeof(Entry) == sizeof(PropertyTable), "so that no entry straddles a card");
  const size_t last = std::min<size_t>(used_, end / sizeof(Entry) - 1);
  for (size_t i = std::max<size_t>(begin / sizeof(Entry), 1) - 1; i < last; ++i) {
    if (entries()[i].state == State::kName) marker.mark_index(entries()[i].id);
  }
}

}  // namespace tercel
