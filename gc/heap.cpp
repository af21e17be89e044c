// Allocation, accounting and the write barrier. collector.cpp has the collection itself.

#include "gc/heap.h"

#include <algorithm>

#include "gc/block_space.h"

namespace tercel {

namespace {

// Under stress a run is short, so that a collection can fall between any few allocations.
constexpr size_t kStressRunCells = 3;

}  // namespace

Root::Root(Heap& heap) : next_(heap.roots_), link_(&heap.roots_) {
  if (next_) next_->link_ = &next_;
  heap.roots_ = this;
}

Root::~Root() {
  *link_ = next_;
  if (next_) next_->link_ = link_;
}

void Cell::remember(const void* address) { Heap::current().remember(this, address); }

Heap::Heap(Region region, HeapClient& client, const HeapOptions& options)
    : space_(new BlockSpace(region, options.skipped_bytes)),
      client_(client),
      limit_(std::min(options.limit, region.greatest_limit() - options.skipped_bytes)),
      max_unfailing_size_(region.reserve_size() / 3),
      stress_(options.stress) {
  marker_.marks_ = space_->marks();
  plan_next_collection(true, 0);
}

Heap::~Heap() { delete space_; }

void Heap::collect_if_due(size_t size) {
  if (young_bytes_ + young_external_bytes_ + size <= young_budget_ ||
      young_bytes_ + young_external_bytes_ == 0)
    return;
  collect(old_bytes_ + external_bytes_ - std::min(external_bytes_, young_external_bytes_) >=
              full_threshold_ ||
          (stress_ && collection_count_ % 4 == 3));
}

bool Heap::make_room(size_t size) {
  collect_if_due(size);
  if (collection_bans_ == 0 && limit_tripwire_.trips()) {
    client_.on_memory_limit();
    return false;
  }
  if (has_room_for(size)) return true;
  if (collection_bans_ > 0) return size <= limit_;
  // With less to spare than this, the script would do little but collect.
  const size_t margin = limit_ / 32;
  // Once over the limit, the script is on its way to a poll: collect again only after real growth.
  const size_t growth = young_bytes_ + young_external_bytes_;
  if (size <= limit_ && (used_bytes() <= limit_ + growth || growth + size > margin)) collect(true);
  if (!has_room_for(size + margin) && client_.release_memory()) collect(true);
  if (has_room_for(size + margin)) return true;
  client_.on_memory_limit();
  return false;
}

// Free blocks stay resident, and what is this large seldom fits in them.
void Heap::keep_resident_within_limit(size_t added) {
  if (added > limit_ / 32) space_->give_back(limit_ - std::min(limit_, used_bytes()));
}

void* Heap::allocate_any(size_t size, bool zeroed, bool may_use_reserve) {
  if (size > kMaxSmallCellSize) {
    void* cell = space_->allocate_large(size, zeroed, may_use_reserve);
    if (cell) young_bytes_ += BlockSpace::cell_size(space_->block_of(cell));
    keep_resident_within_limit(size);
    return cell;
  }
  const size_t size_class = BlockSpace::size_class_of(size);
  FreeRun& run = runs_[size_class];
  if (run.cursor == run.end) {
    const size_t max_cells = limit_tripwire_.is_set() ? 1 : stress_ ? kStressRunCells : kBlockSize;
    run = space_->next_run(size_class, max_cells, may_use_reserve);
    if (!run.cursor) return nullptr;
    young_bytes_ += run.end - run.cursor;
  }
  void* cell = run.cursor;
  run.cursor += BlockSpace::cell_size_of(size_class);
  return cell;
}

// Null, after telling the client, if the gaps between cells have used up the region.
void* Heap::allocate_or_collect(size_t size, bool zeroed) {
  if (void* cell = allocate_any(size, zeroed)) return cell;
  collect(true);
  void* cell = allocate_any(size, zeroed);
  if (!cell) client_.on_memory_limit();
  return cell;
}

void* Heap::allocate_slowly(size_t size) {
  // The gaps of a block may be many and small, so the budget is checked only between blocks.
  if (size <= kMaxInlineCellSize && !stress_ && !limit_tripwire_.is_set()) {
    if (const FreeRun run = space_->next_run_in_block(size / 8); run.cursor != run.end) {
      young_bytes_ += run.end - run.cursor;
      runs_[size / 8] = {run.cursor + size, run.end};
      return run.cursor;
    }
  }
  make_room(size);
  void* cell = allocate_or_collect(size, true);
  if (!cell) cell = allocate_any(size, true, true);
  TERCEL_CHECK(cell != nullptr);
  return cell;
}

void* Heap::try_allocate(size_t size, bool zeroed) {
  return make_room(size) ? allocate_or_collect(round_cell_size(size), zeroed) : nullptr;
}

bool Heap::try_charge(size_t bytes) {
  if (!make_room(bytes)) return false;
  charge(bytes);
  return true;
}

void Heap::charge(size_t bytes) {
  external_bytes_ += bytes;
  young_external_bytes_ += bytes;
  keep_resident_within_limit(bytes);
}

Cell* Heap::find_cell(const void* address) const {
  return space_->find_cell(reinterpret_cast<uintptr_t>(address));
}

void Heap::for_each_old_cell(const std::function<void(Cell*)>& visit) const {
  space_->for_each_marked_cell(visit);
}

size_t Heap::size_of(const Cell* cell) const { return BlockSpace::cell_size(space_->block_of(cell)); }

void Heap::tenure_young(const Cell* cell) {
  const_cast<Cell*>(cell)->barrier_state = BarrierState::kOld;
  tenured_.push_back(cell->index());
}

void Heap::remember(Cell* cell, const void* address) {
  if (cell->barrier_state == BarrierState::kCards && address) {
    // The list then holds an address inside the cell, with its low bit set, once for each block.
    Block& block = space_->block_of(address);
    char* const start = space_->address_of(block);
    if (block.dirty_cards == 0) remembered_.push_back(reinterpret_cast<Cell*>(start + 1));
    block.dirty_cards |= 1U << ((static_cast<const char*>(address) - start) / kCardSize);
    return;
  }
  // The header may be one that lies inside a large cell.
  if (cell->barrier_state == BarrierState::kCards)
    cell = space_->find_cell(reinterpret_cast<uintptr_t>(cell));
  if (cell->barrier_state == BarrierState::kNone) return;
  cell->barrier_state = BarrierState::kNone;
  remembered_.push_back(cell);
}

}  // namespace tercel
