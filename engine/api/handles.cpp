// The table behind handles: taking slots, freeing them, and showing them to the collector.

#include "engine/api/handles.h"

#include <algorithm>
#include <atomic>

#include "gc/deadline.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

// Multiples of the golden ratio lie as far apart as they can.
uint64_t next_seed() {
  static std::atomic<uint64_t> count;
  return ++count * 0x9E3779B97F4A7C15 >> 15;
}

}  // namespace

Handles::Handles() : seed_(next_seed()) {}

uint64_t Handles::first_name_of(uint32_t index) const {
  return kNameTag | (index < kLowSlotCount ? 0 : kHighSlot) | (seed_ & -slot_count_for(index)) | index;
}

tercel_value Handles::add_cell(Value value, uint32_t context, Life life) {
  if (vacant_.empty()) [[unlikely]] {
    TERCEL_CHECK(entries_.size() < kMaxEntries);
    vacant_.push_back(entries_.size());
    entries_.push_back({.name = first_name_of(entries_.size())});
  }
  const uint32_t index = vacant_.back();
  vacant_.pop_back();
  Entry& entry = entries_[index];
  if (!entry.is_fresh) [[unlikely]]
    fresh_.push_back(index);
  entry = {.value = value,
           .name = entry.name,
           .context = context,
           .is_weak = life == Life::kWeak,
           .is_fresh = true};
  const tercel_value handle = immediate(Value::from_bits(entry.name));
  if (life == Life::kScoped && has_open_scope()) scopes_.handles.push_back(handle);
  return handle;
}

void Handles::vacate(Entry& entry) {
  if (entry.value.is_hole()) return;
  const uint32_t index = &entry - entries_.data();
  entry.value = Value::hole();
  entry.name = (entry.name & -kHighSlot) | (entry.name + slot_count_for(index)) % kHighSlot;
  if (entry.name != first_name_of(index)) [[likely]]
    vacant_.push_back(index);
}

void Handles::release(Entry& entry) {
  vacate(entry);
  // A callback that loops, and releases what it makes, needs no more room as it goes.
  while (scopes_.handles.size() > scopes_.start && !find(scopes_.handles.back())) scopes_.handles.pop_back();
}

void Handles::release_all_of(uint32_t context) {
  for (Entry& entry : entries_) {
    if (entry.context == context) release(entry);
  }
}

void Handles::release_scope() {
  for (; scopes_.handles.size() > scopes_.start; scopes_.handles.pop_back()) {
    if (Entry* entry = find(scopes_.handles.back())) vacate(*entry);
  }
}

bool Handles::trace_entry(Entry& entry, Marker& marker) {
  const bool is_root = !std::exchange(entry.is_owned, false) && !(entry.is_weak && marker.is_full());
  if (is_root) marker.mark(entry.value);
  return is_root;
}

void Handles::trace(Marker& marker) {
  doubtful_.clear();
  const auto trace_slot = [&](uint32_t index) {
    if (!trace_entry(entries_[index], marker)) doubtful_.push_back(index);
  };
  if (marker.is_full()) {
    for (uint32_t index = 0; index < entries_.size(); ++index) trace_slot(index);
  } else {
    std::ranges::for_each(fresh_, trace_slot);
  }
}

bool Handles::trace_from(size_t& position, Marker& marker, Deadline& deadline) {
  for (; position < entries_.size(); ++position) {
    if (!deadline.allows(1)) return false;
    trace_entry(entries_[position], marker);
  }
  return true;
}

void Handles::sweep(const Marker& marker) {
  for (const uint32_t index : doubtful_) {
    Entry& entry = entries_[index];
    if (!marker.is_dead(entry.value.cell_index_or_zero())) continue;
    // The owner of a strong one has died too, and may have forgotten to release it.
    entry.is_weak ? void(entry.value = {}) : release(entry);
  }
  for (const uint32_t index : fresh_) entries_[index].is_fresh = false;
  fresh_.clear();
}

void Handles::save(Snapshot& snapshot) {
  for (Entry& entry : entries_) entry.is_saved = true;
  snapshot.before_rewind([this] {
    for (Entry& entry : entries_) {
      if (!entry.is_saved) release(entry);
    }
  });
}

}  // namespace tercel
