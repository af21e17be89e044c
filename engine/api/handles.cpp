// The table behind handles: taking slots, freeing them, and showing them to the collector.

#include "engine/api/handles.h"

namespace tercel {

tercel_value Handles::add_cell(Value value, bool may_be_scoped) {
  if (vacant_.empty()) {
    vacant_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const uint32_t index = vacant_.back();
  vacant_.pop_back();
  Entry& entry = entries_[index];
  entry.value = value;
  if (may_be_scoped && scope_start_ != kNone) {
    entry.place_in_scoped = scoped_.size();
    scoped_.push_back(index);
  }
  return immediate(Value::tagged(kHandleTag | entry.generation, index));
}

void Handles::vacate(uint32_t index) {
  Entry& entry = entries_[index];
  entry.value = Value::hole();
  entry.place_in_scoped = kNone;
  ++entry.generation;
  vacant_.push_back(index);
}

void Handles::release(tercel_value handle) {
  if (!get(handle).is_cell()) return;
  const uint32_t index = decode(handle).payload();
  if (const uint32_t place = entries_[index].place_in_scoped; place != kNone) {
    scoped_[place] = kNone;
    // A callback that loops, and releases what it makes, needs no more room as it goes.
    while (scoped_.size() > scope_start_ && scoped_.back() == kNone) scoped_.pop_back();
  }
  vacate(index);
}

void Handles::release_scope() {
  for (; scoped_.size() > scope_start_; scoped_.pop_back()) {
    if (scoped_.back() != kNone) vacate(scoped_.back());
  }
}

void Handles::trace(Marker& marker) const {
  for (const Entry& entry : entries_) marker.mark(entry.value);
}

}  // namespace tercel
