// Allocation, accounting and the write barrier. collector.cpp has the collection itself.

#include "gc/heap.h"

#include <algorithm>

#include "gc/block_space.h"
#include "gc/collector.h"

namespace tercel {

namespace {

// Under stress a run is short, so that a collection can fall between any few allocations.
constexpr size_t kStressRunCells = 3;
constexpr uint32_t kDestructorsBetweenMerges = 1024;

// glibc leaves small freed blocks unmerged until the next request for a large one, which after a million
// destructors would take a fifth of a second.
void merge_freed_memory() {
  constexpr size_t kLargeRequest = 4096;
  keep_alive(std::make_unique_for_overwrite<char[]>(kLargeRequest).get());
}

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

void Cell::remember(const void* begin, const void* end) {
  const auto* card = static_cast<const char*>(begin) - reinterpret_cast<uintptr_t>(begin) % kCardSize;
  for (; card < end && barrier_state != BarrierState::kNone; card += kCardSize) remember(card);
}

Heap::Heap(Region region, HeapClient& client, const HeapOptions& options)
    : space_(new BlockSpace(region, options)),
      client_(client),
      limit_(std::min(options.limit, region.greatest_limit() - options.skipped_bytes)),
      max_unfailing_size_(region.reserve_size() / 3),
      stress_(options.stress),
      uses_second_thread_(options.uses_second_thread) {
  collector_ = new Collector(*this, options);
}

Heap::~Heap() {
  delete collector_;
  delete space_;
}

size_t Heap::young_load() const {
  return young_bytes_ + young_external_bytes_ + young_destructibles_.size() * kDestructibleLoad;
}

size_t Heap::mature_bytes() const {
  return old_bytes_ + external_bytes_ - std::min(external_bytes_, young_external_bytes_);
}

void Heap::start_new_generation() {
  std::fill(std::begin(runs_), std::end(runs_), FreeRun{});
  young_bytes_ = young_external_bytes_ = 0;
  space_->withhold_young();
}

void Heap::collect_if_due(size_t size) {
  const size_t load = young_load();
  if (load != 0 && load + size > next_pause_at_) collector_->keep_pace();
}

void Heap::collect_young() { collector_->collect_young(); }

void Heap::collect_all() { collector_->collect_all(Deadline::never()); }

bool Heap::collect_until(Deadline deadline) { return collector_->collect_in_idle_time(deadline); }

void Heap::consider(uint32_t index) { collector_->roots().consider(index); }

const Marker& Heap::marker() const { return collector_->young_marker(); }

void Heap::destroy(uint32_t index) {
  kind_info(cell_at(index)).destroy(cell_at(index));
  if (++destroyed_count_ % kDestructorsBetweenMerges == 0) merge_freed_memory();
}

void Heap::destroy_cells() {
  drop_savepoint();
  collector_->abandon();
  for (const uint32_t index : old_destructibles_) destroy(index);
  for (const uint32_t index : young_destructibles_) destroy(index);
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
  const Deadline until_interrupt = Deadline::never().or_interrupt(client_);
  if (size <= limit_ && (used_bytes() <= limit_ + growth || growth + size > margin))
    collector_->collect_all(until_interrupt);
  if (!has_room_for(size + margin) && client_.release_memory()) collector_->collect_all(until_interrupt);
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
  collect_all();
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
  Cell* cell = space_->find_cell(reinterpret_cast<uintptr_t>(address));
  return cell && !is_condemned(cell->index()) ? cell : nullptr;
}

void Heap::for_each_old_cell(const std::function<void(Cell*)>& visit) const {
  space_->for_each_old_cell(visit);
}

size_t Heap::size_of(const Cell* cell) const { return BlockSpace::cell_size(space_->block_of(cell)); }

void Heap::tenure_slowly(const Cell* cell) {
  if (is_marking_) collector_->full_marker().mark(cell);
  if (cell->barrier_state != BarrierState::kNone) return;
  const_cast<Cell*>(cell)->barrier_state = BarrierState::kOld;
  tenured_.push_back(cell->index());
}

bool Heap::is_old_and_unreached(uint32_t index) const {
  return (space_->old_marks()[index >> 6] & ~space_->reached_marks()[index >> 6]) >> (index & 63) & 1;
}

void Heap::remember_cards(const void* address, uint64_t cards) {
  uint64_t& dirty = space_->dirty_cards_of(address);
  if (dirty == 0) {
    const auto* span =
        static_cast<const char*>(address) - reinterpret_cast<uintptr_t>(address) % kCardSpanSize;
    remembered_.push_back(reinterpret_cast<Cell*>(const_cast<char*>(span) + 1));
  }
  dirty |= cards;
}

void Heap::remember(Cell* cell, const void* address) {
  if (cell->barrier_state == BarrierState::kCards && address) {
    // Once the writes have cost about as much as tracing all of a small cell will, it is remembered as a
    // whole, and further writes are free.
    Block& block = space_->block_of(cell);
    if (block.use != Block::Use::kSmall || ++block.card_writes <= block.extent / kCardSize)
      return remember_cards(address, uint64_t{1} << reinterpret_cast<uintptr_t>(address) / kCardSize % 64);
    block.card_writes = 0;
  }
  // The header may be one that lies inside a large cell.
  if (cell->barrier_state == BarrierState::kCards) cell = space_->cell_around(cell);
  // A watch that fires may write to dead code.
  if (cell->barrier_state == BarrierState::kNone || is_condemned(cell->index())) return;
  cell->barrier_state = BarrierState::kNone;
  remembered_.push_back(cell);
}

}  // namespace tercel
