// The table's hashing, lookups and growth.

#include "tiers/memo/memo_table.h"

#include <algorithm>
#include <utility>

#include "engine/base/hash_seed.h"
#include "engine/value/bigint.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

constexpr size_t kFirstEntries = 32;
// Without a memory limit, a table still stops growing at about half a gigabyte.
constexpr size_t kMaxEntries = size_t{1} << 23;
constexpr size_t kMaxValues = size_t{1} << 25;

bool is_same(Value left, Value right) {
  return left == right || ((left.is_string() || left.is_bigint()) && same_value(left, right));
}

}  // namespace

uint32_t MemoTable::prepare_key(std::span<Value> key) {
  uint64_t hash = hash_seed();
  for (Value& value : key) {
    if (value.is_double()) value = Value::number(value.as_double());
    const uint64_t part = value.is_string()   ? value.as_string()->hash()
                          : value.is_bigint() ? value.as_bigint()->hash()
                                              : value.bits();
    hash = (hash ^ part) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  }
  return hash;
}

uint32_t MemoTable::find(Values key, uint32_t hash) {
  const size_t mask = buckets_.size() - 1;
  for (size_t bucket = hash & mask; !buckets_.empty() && buckets_[bucket] != 0;
       bucket = (bucket + 1) & mask) {
    const Entry& entry = entries_[buckets_[bucket] - 1];
    if (entry.hash == hash && std::equal(key.begin(), key.end(), &values_[entry.key], is_same))
      return buckets_[bucket] - 1;
  }
  if (entries_.size() == kMaxEntries || promised_values_ + key.size() >= kMaxValues) return kFull;
  if (!make_room(key.size())) return kOutOfMemory;
  entries_.push_back({hash, static_cast<uint32_t>(values_.size())});
  for (const Value value : key) values_.push_back(value);
  promised_values_ += key.size() + 1;
  link(entries_.size() - 1);
  return entries_.size() - 1;
}

void MemoTable::link(uint32_t number) {
  const size_t mask = buckets_.size() - 1;
  size_t bucket = entries_[number].hash & mask;
  while (buckets_[bucket] != 0) bucket = (bucket + 1) & mask;
  buckets_[bucket] = number + 1;
}

size_t MemoTable::reserved_bytes() const {
  return entries_.capacity() * sizeof(Entry) + buckets_.capacity() * sizeof(uint32_t) +
         values_.capacity() * sizeof(Value);
}

bool MemoTable::make_room(size_t key_size) {
  const bool needs_entries = 2 * entries_.size() == buckets_.size();
  const bool needs_values = promised_values_ + key_size + 1 > values_.capacity();
  if (!needs_entries && !needs_values) [[likely]]
    return true;
  // The old and the new storage exist together for a moment.
  if (!Heap::current().has_room_for(2 * charged_bytes_ + kFirstEntries * (key_size + 1) * sizeof(Value)))
    return false;
  if (needs_values) values_.reserve(std::max(2 * values_.capacity(), kFirstEntries * (key_size + 1)));
  if (needs_entries) {
    entries_.reserve(std::max(2 * entries_.size(), kFirstEntries));
    buckets_.assign(std::max(2 * buckets_.size(), 2 * kFirstEntries), 0);
    for (size_t i = 0; i < entries_.size(); ++i) link(i);
  }
  Heap::current().charge(reserved_bytes() - charged_bytes_);
  charged_bytes_ = reserved_bytes();
  return true;
}

void MemoTable::record(uint32_t number, Value result, uint32_t height, uint32_t cost) {
  Entry& entry = entries_[number];
  if (entry.result != Entry::kNoResult) return;
  entry = {entry.hash, entry.key, static_cast<uint32_t>(values_.size()), height, cost};
  values_.push_back(result);
}

void MemoTable::clear() {
  promised_values_ = traced_values_ = 0;
  entries_.clear();
  values_.clear();
  std::ranges::fill(buckets_, 0);
  // Many small outer calls share the smallest table.
  if (buckets_.size() > 2 * kFirstEntries) release();
}

void MemoTable::release() {
  entries_.shrink_to_fit();
  values_.shrink_to_fit();
  buckets_ = std::vector<uint32_t>();
  Heap::current().refund(std::exchange(charged_bytes_, 0));
}

void MemoTable::trace(Marker& marker) {
  for (const Value value : Values(values_).subspan(marker.is_full() ? 0 : traced_values_)) marker.mark(value);
  traced_values_ = values_.size();
}

}  // namespace tercel
