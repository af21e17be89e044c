// Finding, adding and removing the entries of a Map or a Set.

#include "engine/builtins/collections/hash_table.h"

#include <algorithm>
#include <bit>

#include "engine/builtins/collections/lookup.h"
#include "engine/value/bigint.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {
namespace {

constexpr uint32_t kMinCapacity = 4;

uint32_t hash_of_bits(Value key) {
  // Consecutive integers are common keys, and this keeps their buckets in neighbouring cache lines.
  return key.is_int32() ? seeded_hash(key.payload() / 64) + key.payload() % 64 : seeded_hash(key.bits());
}

[[gnu::always_inline]] inline uint32_t hash_of(Value key) {
  if (key.is_string()) return seeded_hash(key.as_string()->hash());
  if (key.is_bigint()) [[unlikely]]
    return seeded_hash(key.as_bigint()->hash());
  return hash_of_bits(key);
}

// For keys whose bits differ.
bool have_equal_contents(Value left, Value right) {
  if (left.tag() != right.tag()) return false;
  if (left.is_string()) return left.as_string()->equals(right.as_string());
  return left.is_bigint() && left.as_bigint()->compare(right.as_bigint()) == 0;
}

}  // namespace

Result<HashTable*> HashTable::create(uint32_t capacity, bool has_values) {
  const size_t entry_size = has_values ? sizeof(Entry) : offsetof(Entry, value);
  auto* table =
      Heap::current().try_make<HashTable>(sizeof(HashTable) + capacity * (entry_size + sizeof(uint32_t)));
  if (!table) return runtime().stop(StopReason::kMemoryLimit);
  table->word = capacity;
  table->mode = entry_size;
  return table;
}

void HashTable::trace_part(Marker& marker, size_t begin, size_t end) const {
  marker.mark(successor_);
  if (is_retired_) return;
  const size_t first = (std::max(begin, sizeof(HashTable)) - sizeof(HashTable)) / entry_size();
  const size_t last = std::min<size_t>(used_, end / entry_size() + 1);
  for (size_t i = first; i < last; ++i) {
    marker.mark(entry(i)->key);
    if (has_values()) marker.mark(entry(i)->value);
  }
}

[[gnu::always_inline]] inline uint32_t* HashTable::find_link(Value key, uint32_t hash) const {
  uint32_t* link = bucket(hash);
  while (*link != 0) {
    Entry* candidate = entry(*link - 1);
    if (candidate->key.get() == key || (candidate->hash == hash && have_equal_contents(candidate->key, key)))
      break;
    link = &candidate->link;
  }
  return link;
}

HashTable::Entry* HashTable::append(Value key, uint32_t hash) {
  Entry* added = entry(used_);
  added->key.set(this, key);
  added->hash = hash;
  added->link = *bucket(hash);
  *bucket(hash) = ++used_;
  ++live_;
  return added;
}

Result<HashTable*> HashTable::compact_copy(uint32_t new_capacity) const {
  HashTable* copy = TRY(create(new_capacity, has_values()));
  for (uint32_t i = first_live_; i < used_; ++i) {
    const Entry* from = entry(i);
    if (from->key.is_hole()) continue;
    Entry* to = copy->append(from->key, from->hash);
    if (has_values()) to->value.set(copy, from->value);
  }
  return copy;
}

// Most keys are found, or ruled out, with no call. Then this needs no frame.
Collection::Entry* Collection::find(Value key) const {
  if (!table_) return nullptr;
  if (key.is_string() ? key.as_string()->cached_hash == 0 : key.is_double() || key.is_bigint()) [[unlikely]]
    return find_by_contents(key);
  const uint32_t hash = key.is_string() ? seeded_hash(key.as_string()->cached_hash) : hash_of_bits(key);
  const HashTable* table = &*table_;
  for (uint32_t link = *table->bucket(hash); link != 0;) {
    Entry* candidate = table->entry(link - 1);
    if (candidate->key.get() == key) return candidate;
    if (candidate->hash == hash) return find_by_contents(key);
    link = candidate->link;
  }
  return nullptr;
}

[[gnu::noinline]] Collection::Entry* Collection::find_by_contents(Value key) const {
  key = canonical_key(key);
  const uint32_t link = *table_->find_link(key, hash_of(key));
  return link ? table_->entry(link - 1) : nullptr;
}

Result<void> Collection::put(Value key, Value value) {
  key = canonical_key(key);
  const uint32_t hash = hash_of(key);
  const uint32_t link = table_ ? *table_->find_link(key, hash) : 0;
  if (!link && (!table_ || table_->used_ == table_->capacity())) [[unlikely]]
    TRY(make_room());
  HashTable* table = &*table_;
  Entry* entry = link ? table->entry(link - 1) : table->append(key, hash);
  if (table->has_values()) entry->value.set(table, value);
  return {};
}

Result<bool> Collection::remove(Value key) {
  HashTable* table = table_;
  if (!table) return false;
  key = canonical_key(key);
  uint32_t* link = table->find_link(key, hash_of(key));
  if (*link == 0) return false;
  Entry* entry = table->entry(*link - 1);
  *link = entry->link;
  entry->key.set(table, Value::hole());
  if (table->has_values()) entry->value.set(table, Value::undefined());
  --table->live_;
  while (table->first_live_ < table->used_ && table->entry(table->first_live_)->key.is_hole()) {
    ++table->first_live_;
  }
  // Shrinking keeps the time of an iteration in proportion to the size.
  if (table->capacity() > 4 * kMinCapacity && table->live_ < table->capacity() / 8) {
    TRY(rehash(table->capacity() / 4));
  }
  return true;
}

void Collection::clear() {
  if (table_) table_->is_retired_ = true;
  table_.set(this, nullptr);
}

Result<void> Collection::copy_from(const Collection* other) {
  if (other->size() == 0) return {};
  table_.set(this, TRY(other->table_->compact_copy(std::bit_ceil(std::max(other->size(), kMinCapacity)))));
  return {};
}

Result<void> Collection::make_room() {
  const bool is_map = kind() == CellKind::kMap;
  if (!table_) {
    table_.set(this, TRY(HashTable::create(kMinCapacity, is_map)));
    return {};
  }
  if (size() == kMaxSize) {
    return throw_range_error(runtime().current_realm(),
                             is_map ? "Map maximum size exceeded" : "Set maximum size exceeded");
  }
  const uint32_t capacity = table_->capacity();
  return rehash(size() > capacity / 2 && capacity < kMaxSize ? capacity * 2 : capacity);
}

Result<void> Collection::rehash(uint32_t capacity) {
  HashTable* old = table_;
  HashTable* fresh = TRY(old->compact_copy(capacity));
  table_.set(this, fresh);
  old->is_retired_ = true;
  if (!old->has_cursors_) return {};
  fresh->has_cursors_ = true;
  old->successor_.set(old, fresh);
  for (uint32_t i = 0, live = 0; i < old->used_; ++i) {
    old->entry(i)->link = live;
    live += !old->entry(i)->key.is_hole();
  }
  return {};
}

bool Cursor::catch_up(const Collection* collection) {
  while (table && table->is_retired_) {
    position_ = position_ < table->used_ ? table->entry(position_)->link : table->live_;
    table = table->successor_.get();
  }
  if (table) return true;
  table = collection->table_.get();
  if (!table) return false;
  table->has_cursors_ = true;
  position_ = table->first_live_;
  return true;
}

Value map_get(Object* map, Value key) {
  const Collection::Entry* entry = static_cast<Collection*>(map)->find(key);
  return entry ? entry->value.get() : Value::undefined();
}

bool map_has(Object* map, Value key) { return static_cast<Collection*>(map)->find(key) != nullptr; }

bool set_has(Object* set, Value key) { return static_cast<Collection*>(set)->find(key) != nullptr; }

}  // namespace tercel
