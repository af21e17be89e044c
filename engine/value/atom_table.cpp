// The atom table's lookups, growth and sweeping.

#include "engine/value/atom_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "gc/snapshot.h"

namespace tercel {

namespace {
constexpr size_t kMinBuckets = 512;
}

AtomTable::AtomTable() : buckets_(kMinBuckets) {}

String* AtomTable::find(StringView text, uint32_t hash) const {
  const size_t mask = buckets_.size() - 1;
  for (size_t i = hash & mask; buckets_[i].atom; i = (i + 1) & mask) {
    if (buckets_[i].hash == hash && buckets_[i].atom->view() == text) return buckets_[i].atom;
  }
  return nullptr;
}

void AtomTable::insert(Bucket bucket) {
  const size_t mask = buckets_.size() - 1;
  size_t i = bucket.hash & mask;
  while (buckets_[i].atom) i = (i + 1) & mask;
  buckets_[i] = bucket;
}

void AtomTable::add(String* string, uint32_t hash) {
  string->cached_hash = hash;
  string->atom = string;
  Heap::current().tenure(string);
  if (++count_ * 2 > buckets_.size()) rebuild(nullptr);
  insert({hash, string});
}

void AtomTable::sweep(const Marker& marker) {
  count_ = std::count_if(buckets_.begin(), buckets_.end(), [&](const Bucket& bucket) {
    return bucket.atom && marker.is_marked(bucket.atom.index());
  });
  rebuild(&marker);
}

void AtomTable::save(Snapshot& snapshot) {
  // No saved atom dies, so the table is as it was unless it has more.
  snapshot.before_rewind([this, count = count_, buckets = buckets_] {
    if (std::exchange(count_, count) == count && buckets_.size() == buckets.size()) return;
    buckets_ = buckets;
    buckets_.shrink_to_fit();
  });
}

void AtomTable::rebuild(const Marker* marker) {
  std::vector<Bucket> old(std::max(kMinBuckets, std::bit_ceil(count_ * 3)));
  old.swap(buckets_);
  Heap::current().charge((buckets_.size() - kMinBuckets) * sizeof(Bucket));
  Heap::current().refund((old.size() - kMinBuckets) * sizeof(Bucket));
  for (const Bucket& bucket : old) {
    if (bucket.atom && (!marker || marker->is_marked(bucket.atom.index()))) insert(bucket);
  }
}

}  // namespace tercel
