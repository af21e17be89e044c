// Takes a snapshot of a heap, and rewinds the heap to it.

#include "gc/snapshot.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "gc/block_space.h"
#include "gc/collector.h"

namespace tercel {

namespace {

// Copying a gap of dead cells up to this size is quicker than starting again after it.
constexpr size_t kMaxCopiedGap = 256;

using Ranges = std::span<const std::span<std::byte>>;

std::unique_ptr<std::byte[]> gather(Ranges ranges) {
  size_t size = 0;
  for (const std::span<std::byte> range : ranges) size += range.size();
  auto bytes = std::make_unique_for_overwrite<std::byte[]>(size);
  std::byte* next = bytes.get();
  for (const std::span<std::byte> range : ranges) next = std::copy_n(range.data(), range.size(), next);
  return bytes;
}

void scatter(const std::byte* bytes, Ranges ranges) {
  for (const std::span<std::byte> range : ranges) {
    std::memcpy(range.data(), bytes, range.size());
    bytes += range.size();
  }
}

}  // namespace

void Snapshot::keep_bytes(void* address, size_t size) {
  auto* start = static_cast<std::byte*>(address);
  if (!ranges_.empty() && ranges_.back().data() + ranges_.back().size() == start) {
    ranges_.back() = {ranges_.back().data(), ranges_.back().size() + size};
  } else if (size > 0) {
    ranges_.emplace_back(start, size);
  }
}

void Snapshot::spare_bytes(void* address, size_t size) {
  spared_.emplace_back(static_cast<std::byte*>(address), size);
}

void Snapshot::complete() { bytes_ = gather(ranges_); }

void Snapshot::restore() const {
  for (const Action& action : before_) action();
  const std::unique_ptr<std::byte[]> spared = gather(spared_);
  scatter(bytes_.get(), ranges_);
  scatter(spared.get(), spared_);
  for (const Action& action : after_) action();
}

struct Heap::Savepoint {
  Snapshot snapshot;
  BlockSpace::Marks marks;
  size_t destructible_count;
};

void Heap::take_savepoint(const std::function<void(Snapshot&)>& save_others) {
  drop_savepoint();
  collect_all();
  savepoint_ = new Savepoint{.marks = space_->copy_marks(), .destructible_count = old_destructibles_.size()};
  Snapshot& snapshot = savepoint_->snapshot;
  save_others(snapshot);
  snapshot.keep(old_bytes_, external_bytes_);
  collector_->save(snapshot);
  space_->for_each_old_cell([&](Cell* cell) {
    if (const auto save = kind_info(cell).save) save(cell, snapshot);
  });
  char* end = nullptr;
  space_->for_each_old_cell([&](Cell* cell) {
    char* start = cell->at<char>(0);
    if (end && start <= end + kMaxCopiedGap) start = end;
    end = cell->at<char>(size_of(cell));
    snapshot.keep_bytes(start, end - start);
  });
  snapshot.complete();
}

void Heap::drop_savepoint() { delete std::exchange(savepoint_, nullptr); }

void Heap::mark_savepoint(Marker& marker) const {
  if (savepoint_) space_->for_each_cell_in(savepoint_->marks, [&](const Cell* cell) { marker.mark(cell); });
}

// It is a full collection in which just the cells of the savepoint survive.
void Heap::rewind() {
  collector_->settle();
  space_->restore_marks(savepoint_->marks);
  for (const uint32_t index : young_destructibles_) destroy(index);
  // The list keeps its order, so the saved cells are still the first.
  for (size_t i = savepoint_->destructible_count; i < old_destructibles_.size(); ++i)
    destroy(old_destructibles_[i]);
  young_destructibles_.clear();
  old_destructibles_.resize(savepoint_->destructible_count);
  tenured_.clear();
  for (const Cell* entry : remembered_) space_->dirty_cards_of(entry) = 0;
  remembered_.clear();
  start_new_generation();
  savepoint_->snapshot.restore();
  space_->reclaim_all();
  space_->give_back(collector_->free_bytes_to_keep());
  collector_->plan_next_pause();
}

}  // namespace tercel
