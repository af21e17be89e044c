// Marks from the roots and the remembered cells, and runs the destructors of young cells.

#include "gc/young_collection.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "gc/drain.h"
#include "gc/full_cycle.h"

namespace tercel {

namespace {

BarrierState old_state(const KindInfo& kind, const Block& block) {
  return BlockSpace::cell_size(block) >= kMinCardedCellSize && kind.trace_part ? BarrierState::kCards
                                                                               : BarrierState::kOld;
}

bool is_span(const Cell* entry) { return reinterpret_cast<uintptr_t>(entry) % 2 != 0; }
const char* span_of(const Cell* entry) { return reinterpret_cast<const char*>(entry) - 1; }

}  // namespace

YoungCollection::YoungCollection(Heap& heap, RootScan& roots)
    : heap_(heap), roots_(roots), marker_(heap.space_->old_marks(), nullptr) {}

size_t YoungCollection::trace_remembered_cell(Cell* cell, FullCycle* cycle) {
  Block& block = heap_.space_->block_of(cell);
  const KindInfo& kind = heap_.kind_info(cell);
  cell->barrier_state = old_state(kind, block);
  if (is_traced_in_parts(kind, block)) {
    for (size_t offset = 0; offset < BlockSpace::cell_size(block); offset += kCardSpanSize)
      heap_.remember_cards(cell->at<char>(offset), UINT64_MAX);
    return block.extent;
  }
  if (!kind.trace) return 1;
  kind.trace(cell, marker_);
  if (cycle && cycle->must_trace_again(cell)) kind.trace(cell, cycle->marker());
  return 2 + block.extent / kBytesInUnit;
}

size_t YoungCollection::trace_dirty_cards(const char* span, FullCycle* cycle) {
  // Cards lie far apart, so each is a miss of the cache.
  constexpr size_t kCardUnits = 8;
  const BlockSpace& space = *heap_.space_;
  space.block_of(span).card_writes = 0;
  size_t units = 0;
  for (uint64_t cards = std::exchange(space.dirty_cards_of(span), 0); cards != 0;) {
    const size_t first = std::countr_zero(cards);
    Cell* cell = space.cell_around(span + first * kCardSize);
    const size_t begin = span + first * kCardSize - cell->at<char>(0);
    const size_t count =
        std::min<size_t>(std::countr_one(cards >> first), (heap_.size_of(cell) - begin) / kCardSize);
    cards &= ~(UINT64_MAX >> (64 - count) << first);
    const auto trace_part = heap_.kind_info(cell).trace_part;
    trace_part(cell, marker_, begin, begin + count * kCardSize);
    if (cycle && cycle->must_trace_again(cell))
      trace_part(cell, cycle->marker(), begin, begin + count * kCardSize);
    units += kCardUnits + count * kCardSize / kBytesInUnit;
  }
  return units;
}

void YoungCollection::fetch_remembered_ahead() const {
  constexpr size_t kDistance = 4;
  const std::vector<Cell*>& remembered = heap_.remembered_;
  if (remembered.size() < 2 * kDistance) return;
  const Cell* far = remembered.end()[-2 * ptrdiff_t{kDistance}];
  __builtin_prefetch(is_span(far) ? static_cast<const void*>(&heap_.space_->dirty_cards_of(far)) : far, 1);
  if (const Cell* near = remembered.end()[-ptrdiff_t{kDistance}]; is_span(near))
    __builtin_prefetch(span_of(near) + std::countr_zero(heap_.space_->dirty_cards_of(near)) * kCardSize);
}

bool YoungCollection::drain(Deadline& deadline, FullCycle* cycle) {
  // A cell that grows old after a full marking has ended must not be taken for one that it has missed.
  const auto spare = [from = heap_.condemned_from_, cycle](uint32_t index) {
    if (index >= from) [[unlikely]]
      cycle->marker().claim(index);
  };
  const bool is_done = marker_.drain(heap_, *heap_.space_, deadline,
                                     [spare](Marker&, Cell* cell, const KindInfo& kind, const Block& block) {
                                       cell->barrier_state = old_state(kind, block);
                                       spare(cell->index());
                                     });
  const size_t bytes = marker_.take_traced_bytes();
  heap_.old_bytes_ += bytes;
  progress_ += bytes;
  if (is_done || !heap_.has_condemned_cells()) return is_done;
  std::for_each(marker_.stack_.data(), marker_.top_, spare);
  for (const std::vector<uint32_t>& cells : marker_.overflow_) std::ranges::for_each(cells, spare);
  return false;
}

bool YoungCollection::work_off(Deadline& deadline, FullCycle* cycle) {
  // Enough cells at a time for the marker to fetch ahead, and to share them.
  constexpr size_t kBatchUnits = 4096;
  std::vector<Cell*>& remembered = heap_.remembered_;
  for (size_t units = 0; drain(deadline, cycle);) {
    if (remembered.empty()) return true;
    if (!deadline.allows(0)) return false;
    for (size_t batch = 0; batch < kBatchUnits && !remembered.empty() && deadline.allows(units);
         batch += units) {
      Cell* entry = remembered.back();
      remembered.pop_back();
      fetch_remembered_ahead();
      units = is_span(entry) ? trace_dirty_cards(span_of(entry), cycle) : trace_remembered_cell(entry, cycle);
    }
  }
  return false;
}

void YoungCollection::promote_all(FullCycle* cycle) {
  size_t bytes = 0;
  heap_.space_->mark_young_cells([&](Cell* cell, const Block& block) {
    cell->barrier_state = old_state(heap_.kind_info(cell), block);
    bytes += BlockSpace::cell_size(block);
    if (cell->index() >= heap_.condemned_from_) cycle->marker().claim(cell->index());
  });
  heap_.old_bytes_ += bytes;
  progress_ += bytes;
}

bool YoungCollection::mark(Deadline& deadline, FullCycle* cycle) {
  if (std::exchange(is_marking_, true) && !work_off(deadline, cycle)) return false;
  for (const uint32_t index : heap_.tenured_) marker_.mark_index(index);
  heap_.tenured_.clear();
  roots_.trace(marker_);
  deadline.leave_some_time();
  if (!work_off(deadline, cycle)) return false;

  is_marking_ = false;
  is_finalizing_ = true;
  for (const uint32_t index : heap_.young_destructibles_)
    marker_.is_marked(index) ? heap_.old_destructibles_.push_back(index) : dying_.push_back(index);
  heap_.young_destructibles_.clear();
  heap_.start_new_generation();
  roots_.sweep(marker_);
  return true;
}

bool YoungCollection::finalize(Deadline& deadline) {
  while (destroyed_count_ < dying_.size()) {
    if (!deadline.allows(kDestructorUnits)) return false;
    heap_.destroy(dying_[destroyed_count_++]);
    progress_ += kDestructibleLoad;
  }
  dying_.clear();
  destroyed_count_ = 0;
  is_finalizing_ = !heap_.space_->reclaim_young(deadline);
  return !is_finalizing_;
}

void YoungCollection::abandon_marking() {
  marker_.drop_pending();
  is_marking_ = false;
}

// A marked cell that refers to an unmarked one was written without the barrier.
void YoungCollection::verify_barrier() {
  heap_.space_->for_each_old_cell([this](Cell* cell) {
    if (!heap_.is_condemned(cell->index())) FullCycle::expect_traced(heap_, cell, marker_);
  });
}

}  // namespace tercel
