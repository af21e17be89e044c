// The phases of a full collection.

#include "gc/full_cycle.h"

#include <cstdio>

#include "gc/drain.h"

namespace tercel {

namespace {

// What sweeping one cell's weak references counts as, or one piece of them.
constexpr size_t kWeakCellUnits = 32;

}  // namespace

FullCycle::FullCycle(Heap& heap, RootScan& roots)
    : heap_(heap), roots_(roots), marker_(heap.space_->reached_marks(), &weak_) {
  heap_.is_marking_ = true;
  heap_.mark_savepoint(marker_);
  roots_.begin_tracing_ahead(marker_);
}

FullCycle::~FullCycle() {
  if (phase_ == Phase::kMarking) heap_.space_->clear_reached_marks();
  close_gap_in_destructibles();
  heap_.is_marking_ = false;
  heap_.condemned_from_ = Heap::kNoIndex;
}

const char* FullCycle::phase_name() const {
  switch (phase_) {
    case Phase::kMarking: return "mark";
    case Phase::kClearing: return "clear";
    case Phase::kFinalizing: return "finalize";
    case Phase::kSweeping: return "sweep";
    case Phase::kReleasing:
    case Phase::kDone: return "release";
  }
  TERCEL_UNREACHABLE();
}

bool FullCycle::sweep_cells_of(std::deque<uint32_t>& cells, Deadline& deadline) {
  while (!cells.empty()) {
    if (!deadline.allows(kWeakCellUnits)) return false;
    Cell* cell = cell_at(cells.front());
    const KindInfo& kind = heap_.kind_info(cell);
    if (kind.sweep_weak) kind.sweep_weak(cell, marker_);
    if (kind.sweep_weak_part && kind.sweep_weak_part(cell, marker_, next_weak_part_++)) continue;
    next_weak_part_ = 0;
    cells.pop_front();
  }
  return true;
}

bool FullCycle::work_off(Deadline& deadline) {
  has_traced_ahead_ = has_traced_ahead_ || roots_.trace_ahead(marker_, deadline);
  if (!has_traced_ahead_) return false;
  const bool is_drained = marker_.drain(
      heap_, *heap_.space_, deadline,
      [&waiting = weak_.waiting](Marker& marker, const Cell* cell, const KindInfo&, const Block&) {
        waiting.mark_values_of(cell->index(), marker);
      });
  marked_bytes_ += marker_.take_traced_bytes();
  return is_drained && sweep_cells_of(weak_.caches, deadline);
}

bool FullCycle::mark(Deadline& deadline) {
  const size_t marked_before = marked_bytes_;
  if (!work_off(deadline)) return false;
  // A slice that found nothing to mark goes on, however short it is, or the marking might never end.
  if (marked_bytes_ != marked_before && deadline.has_passed()) return false;
  roots_.trace(marker_);
  deadline.leave_some_time();
  if (!work_off(deadline)) return false;

  if (heap_.stress_) verify_marking();
  heap_.is_marking_ = false;
  heap_.condemned_from_ = heap_.space_->first_index();
  heap_.client_.begin_sweeping_tables(marker_);
  roots_.sweep(marker_);
  return true;
}

bool FullCycle::clear_weak_references(Deadline& deadline) {
  return weak_.waiting.clear(deadline) && sweep_cells_of(weak_.weak_cells, deadline) &&
         heap_.client_.sweep_tables(marker_, deadline);
}

bool FullCycle::finalize(Deadline& deadline) {
  std::deque<uint32_t>& cells = heap_.old_destructibles_;
  while (seen_destructibles_ < cells.size()) {
    const uint32_t index = cells[seen_destructibles_];
    const bool lives = marker_.is_marked(index);
    if (!deadline.allows(lives ? 1 : kDestructorUnits)) return false;
    ++seen_destructibles_;
    lives ? void(cells[kept_destructibles_++] = index) : heap_.destroy(index);
  }
  close_gap_in_destructibles();
  return true;
}

void FullCycle::close_gap_in_destructibles() {
  std::deque<uint32_t>& cells = heap_.old_destructibles_;
  cells.erase(cells.begin() + static_cast<ptrdiff_t>(kept_destructibles_),
              cells.begin() + static_cast<ptrdiff_t>(seen_destructibles_));
  seen_destructibles_ = kept_destructibles_ = 0;
}

bool FullCycle::sweep(Deadline& deadline) {
  BlockSpace& space = *heap_.space_;
  heap_.old_bytes_ -= space.sweep(deadline);
  heap_.condemned_from_ = space.is_sweeping() ? space.first_unswept_index() : Heap::kNoIndex;
  return !space.is_sweeping();
}

bool FullCycle::advance(Deadline& deadline, absl::FunctionRef<size_t(size_t)> bytes_to_keep) {
  if (phase_ == Phase::kMarking && mark(deadline)) phase_ = Phase::kClearing;
  if (phase_ == Phase::kClearing && clear_weak_references(deadline)) phase_ = Phase::kFinalizing;
  if (phase_ == Phase::kFinalizing && finalize(deadline)) {
    heap_.space_->begin_sweep();
    phase_ = Phase::kSweeping;
  }
  if (phase_ == Phase::kSweeping && sweep(deadline)) {
    heap_.space_->plan_release(bytes_to_keep(heap_.old_bytes_));
    phase_ = Phase::kReleasing;
  }
  if (phase_ == Phase::kReleasing && heap_.space_->release(deadline)) phase_ = Phase::kDone;
  return phase_ == Phase::kDone;
}

void FullCycle::expect_traced(const Heap& heap, Cell* cell, Marker& marker) {
  TERCEL_CHECK(cell->cell_kind != 0);
  if (const auto trace = heap.kind_info(cell).trace) trace(cell, marker);
  if (!marker.has_pending()) return;
  std::fprintf(stderr, "in a %s collection, a cell of kind %d refers to an unmarked one of kind %d\n",
               marker.is_full() ? "full" : "young", cell->cell_kind, cell_at(marker.top_[-1])->cell_kind);
  TERCEL_CHECK(!"missing write barrier");
}

// The roots are marked. So a plain marking would find a further cell just if some marked cell refers to one.
void FullCycle::verify_marking() {
  heap_.space_->for_each_reached_cell([this](Cell* cell) { expect_traced(heap_, cell, marker_); });
  Deadline never = Deadline::never();
  marker_.is_checking_caches_ = true;
  sweep_cells_of(weak_.caches, never);
  marker_.is_checking_caches_ = false;
}

}  // namespace tercel
