// One collection: find the roots, mark, clear weak references, run destructors, and plan the next.

#include <algorithm>
#include <chrono>
#include <cstring>

#include "gc/block_space.h"
#include "gc/heap.h"

namespace tercel {

namespace {

// Young cells stay in the cache while the budget is small; it grows when many of them survive.
constexpr size_t kMinYoungBudget = size_t{4} << 20;
constexpr size_t kMaxYoungBudget = size_t{32} << 20;
constexpr size_t kMinFullThreshold = size_t{16} << 20;
constexpr size_t kFirstMarkStackSize = 1024;
constexpr size_t kStressBudget = 1024;

BarrierState old_state(const KindInfo& kind, const Block& block) {
  return block.use == Block::Use::kLargeHead && kind.trace_part ? BarrierState::kCards : BarrierState::kOld;
}

bool is_inner_header(const Cell* candidate, const Cell* cell, const Block& block) {
  return block.use == Block::Use::kLargeHead && candidate->barrier_state == BarrierState::kCards &&
         candidate->cell_kind == cell->cell_kind;
}

}  // namespace

void Marker::grow() {
  const size_t count = pending_.size();
  pending_.resize(2 * count + kFirstMarkStackSize);
  top_ = pending_.data() + count;
}

void Heap::consider(uint32_t index) {
  const auto address = reinterpret_cast<uintptr_t>(base()) + (size_t{index} << kCellShift);
  const Cell* cell = space_->find_cell(address);
  if (cell && (cell == cell_at(index) || is_inner_header(cell_at(index), cell, space_->block_of(cell))))
    ambiguous_.push_back(cell->index());
}

[[gnu::noinline]] __attribute__((no_sanitize("address", "thread"))) void Heap::scan_native_stack() {
  const auto* word = static_cast<const uint64_t*>(__builtin_frame_address(0));
  for (; word < stack_origin_; ++word) {
    consider(*word);
    consider(*word >> 32);
    if (const Cell* cell = space_->find_cell(*word)) ambiguous_.push_back(cell->index());
    // A pointer just past a cell's end may be all that a loop over its contents keeps.
    if (const Cell* cell = space_->find_cell(*word - 1)) ambiguous_.push_back(cell->index());
    // Compiled code may keep an index that is already scaled.
    if (*word % kCellAlignment == 0 && *word >> (32 + kCellShift) == 0) consider(*word >> kCellShift);
  }
}

void Heap::trace_remembered() {
  for (Cell* entry : remembered_) {
    Block& block = space_->block_of(entry);
    if (reinterpret_cast<uintptr_t>(entry) % 2 == 0) {
      const KindInfo& kind = kind_info(entry);
      entry->barrier_state = old_state(kind, block);
      if (kind.trace) kind.trace(entry, marker_);
      continue;
    }
    const size_t blocks_in = block.use == Block::Use::kLargeTail ? block.extent : 0;
    auto* cell = reinterpret_cast<Cell*>(space_->address_of(block) - blocks_in * kBlockSize);
    for (; block.dirty_cards != 0; block.dirty_cards &= block.dirty_cards - 1) {
      const size_t begin = blocks_in * kBlockSize + __builtin_ctz(block.dirty_cards) * kCardSize;
      kind_info(cell).trace_part(cell, marker_, begin, begin + kCardSize);
    }
  }
}

void Heap::drain() {
  // Cells wait in a short queue after they leave the stack, so that their memory is on its way by their turn.
  constexpr size_t kQueueSize = 8;
  Cell* queue[kQueueSize];
  size_t head = 0;
  size_t tail = 0;
  for (;;) {
    while (tail - head < kQueueSize && marker_.has_pending())
      __builtin_prefetch(queue[tail++ % kQueueSize] = cell_at(*--marker_.top_), 1);
    if (head == tail) return;
    Cell* cell = queue[head++ % kQueueSize];
    Block& block = space_->block_of(cell);
    TERCEL_ASSERT(space_->find_cell(reinterpret_cast<uintptr_t>(cell)) == cell && cell->cell_kind != 0);
    const KindInfo& kind = kind_info(cell);
    ++block.live_cells;
    old_bytes_ += BlockSpace::cell_size(block);
    cell->barrier_state = old_state(kind, block);
    if (kind.trace) kind.trace(cell, marker_);
  }
}

void Heap::finish_weak() {
  std::vector<Cell*>& weak = marker_.weak_;
  for (size_t before = 0; before != old_bytes_;) {
    before = old_bytes_;
    // Draining may add to the list.
    for (size_t i = 0; i < weak.size(); ++i) {
      if (const auto trace_ephemerons = kind_info(weak[i]).trace_ephemerons) {
        trace_ephemerons(weak[i], marker_);
        drain();
      }
    }
  }
  for (Cell* cell : weak) {
    if (const auto sweep_weak = kind_info(cell).sweep_weak) sweep_weak(cell, marker_);
  }
  client_.sweep_weak_tables(marker_);
}

void Heap::run_destructors(bool full) {
  const auto destroy_if_dead = [this](uint32_t index) {
    if (marker_.is_marked(index)) return false;
    Cell* cell = cell_at(index);
    kind_info(cell).destroy(cell);
    return true;
  };
  if (full) std::erase_if(old_destructibles_, destroy_if_dead);
  for (const uint32_t index : young_destructibles_) {
    if (!destroy_if_dead(index)) old_destructibles_.push_back(index);
  }
  young_destructibles_.clear();
}

void Heap::destroy_cells() {
  space_->clear_marks();
  run_destructors(true);
}

// After a young collection, a marked cell that refers to an unmarked one was written without the barrier.
void Heap::verify_barrier() {
  space_->for_each_marked_cell([this](Cell* cell) {
    TERCEL_CHECK(cell->cell_kind != 0);
    if (const auto trace = kind_info(cell).trace) trace(cell, marker_);
    if (!marker_.has_pending()) return;
    std::fprintf(stderr, "a cell of kind %d refers to an unmarked one of kind %d\n", cell->cell_kind,
                 cell_at(marker_.top_[-1])->cell_kind);
    TERCEL_CHECK(!"missing write barrier");
  });
}

void Heap::plan_next_collection(bool full, size_t survived) {
  if (full) full_threshold_ = std::max(kMinFullThreshold, 2 * (old_bytes_ + external_bytes_));
  if (stress_) {
    young_budget_ = kStressBudget + old_bytes_ / 8;
    return;
  }
  if (!full && survived > young_budget_ / 16) young_budget_ *= 2;
  if (!full && survived < young_budget_ / 128) young_budget_ -= young_budget_ / 8;
  young_budget_ = std::min(std::clamp(young_budget_, kMinYoungBudget, kMaxYoungBudget), limit_ / 8);
}

[[gnu::noinline]] void Heap::collect(bool full) {
  if (collection_bans_ > 0) return;
  // Puts the callee-saved registers in this frame, where the scan finds them.
  __builtin_unwind_init();
  const auto start = std::chrono::steady_clock::now();

  scan_native_stack();
  client_.scan_ambiguous_roots(*this);

  marker_.full_ = full;
  if (full) {
    space_->clear_marks();
    old_bytes_ = 0;
  } else {
    for (const uint32_t index : tenured_) marker_.mark_index(index);
    trace_remembered();
  }
  const size_t old_before = old_bytes_;
  for (const uint32_t index : ambiguous_) marker_.mark_index(index);
  for (Root* root = roots_; root; root = root->next_) root->trace(marker_);
  client_.trace_roots(marker_);
  drain();
  ambiguous_.clear();
  tenured_.clear();
  remembered_.clear();

  if (full) finish_weak();
  if (!full && stress_) verify_barrier();
  marker_.weak_.clear();
  run_destructors(full);

  std::fill(std::begin(runs_), std::end(runs_), FreeRun{});
  young_bytes_ = young_external_bytes_ = 0;
  ++collection_count_;
  plan_next_collection(full, old_bytes_ - old_before);
  if (full) {
    space_->reclaim_all(std::max(kMinFullThreshold, old_bytes_) + young_budget_);
  } else {
    space_->reclaim_young();
  }

  const auto pause =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  client_.on_collection({full, static_cast<uint64_t>(pause.count()), used_bytes()});
}

}  // namespace tercel
