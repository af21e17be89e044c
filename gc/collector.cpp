// One collection: find the roots, mark, clear weak references, run destructors, and plan the next.

#include <absl/container/flat_hash_map.h>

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
// How many times at most HeapClient::on_growth is called while the heap grows from nothing to a full
// collection.
constexpr size_t kGrowthSteps = 8;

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
  if (cell && (cell == cell_at(index) || is_inner_header(cell_at(index), cell, space_->block_of(cell)))) {
    ambiguous_.push_back(cell->index());
  } else {
    space_->shun(address);
  }
}

[[gnu::noinline]] void Heap::scan_native_stacks() {
  scan_words(__builtin_frame_address(0), stack_origin_);
  for (const WaitingStack* stack = waiting_stacks_; stack; stack = stack->next)
    scan_words(stack->end, stack->origin);
}

__attribute__((no_sanitize("address", "thread"))) void Heap::scan_words(const void* begin, const void* end) {
  for (const auto* word = static_cast<const uint64_t*>(begin); word < end; ++word) {
    consider(*word);
    consider(*word >> 32);
    const Cell* pointee = space_->find_cell(*word);
    pointee ? ambiguous_.push_back(pointee->index()) : space_->shun(*word);
    // A pointer just past a cell's end may be all that a loop over its contents keeps. But it usually means
    // the next cell, whose neighbour may be the first node of a queue.
    const Cell* before = space_->find_cell(*word - 1);
    if (before && before != pointee && !kind_info(before).is_record) ambiguous_.push_back(before->index());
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

template <class OnMarked>
void Heap::drain(OnMarked on_marked) {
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
    on_marked(cell);
  }
}

void Heap::drain() {
  drain([](Cell*) {});
}

// A value may lead to the next key, as in a linked list, so each further pass over the tables might gain only
// one link. Instead the entries wait in a table by their keys, where each newly marked cell is looked up.
void Heap::mark_ephemerons() {
  size_t tables_seen = 0;
  // Marking may find further tables.
  const auto read_tables = [&](auto drain_all) {
    for (; tables_seen < marker_.weak_.size(); ++tables_seen) {
      Cell* table = marker_.weak_[tables_seen];
      if (const auto trace_ephemerons = kind_info(table).trace_ephemerons) {
        trace_ephemerons(table, marker_);
        drain_all();
      }
    }
  };
  read_tables([this] { drain(); });
  std::vector<Marker::Ephemeron>& waiting = marker_.waiting_;
  // Usually all that still wait are dead.
  if (std::ranges::none_of(waiting, [this](auto entry) { return marker_.is_marked(entry.key); })) return;

  absl::flat_hash_map<uint32_t, uint32_t> last_with_key;
  std::vector<uint32_t> previous_with_key;  // Both hold positions in `waiting`, plus one.
  const auto drain_with_keys = [&] {
    for (size_t i = previous_with_key.size(); i < waiting.size(); ++i) {
      previous_with_key.push_back(std::exchange(last_with_key[waiting[i].key], i + 1));
      if (marker_.is_marked(waiting[i].key)) marker_.mark_index(waiting[i].value);
    }
    drain([&](Cell* cell) {
      const auto last = last_with_key.find(cell->index());
      for (uint32_t i = last == last_with_key.end() ? 0 : last->second; i != 0; i = previous_with_key[i - 1])
        marker_.mark_index(waiting[i - 1].value);
    });
  };
  drain_with_keys();
  read_tables(drain_with_keys);
}

void Heap::finish_weak() {
  mark_ephemerons();
  marker_.waiting_ = std::vector<Marker::Ephemeron>();
  for (Cell* cell : marker_.weak_) {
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
  drop_savepoint();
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
  if (full || used_bytes() >= growth_threshold_)
    growth_threshold_ = used_bytes() + std::min(full_threshold_, limit_ / 2) / kGrowthSteps;
  if (stress_) {
    young_budget_ = kStressBudget + old_bytes_ / 8;
    return;
  }
  if (!full && survived > young_budget_ / 16) young_budget_ *= 2;
  if (!full && survived < young_budget_ / 128) young_budget_ -= young_budget_ / 8;
  young_budget_ = std::min(std::clamp(young_budget_, kMinYoungBudget, kMaxYoungBudget), limit_ / 8);
}

void Heap::start_new_generation() {
  std::fill(std::begin(runs_), std::end(runs_), FreeRun{});
  young_bytes_ = young_external_bytes_ = 0;
  ++collection_count_;
}

void Heap::reclaim_all() { space_->reclaim_all(std::max(kMinFullThreshold, old_bytes_) + young_budget_); }

[[gnu::noinline]] void Heap::collect(bool full) {
  if (collection_bans_ > 0) return;
  // Puts the callee-saved registers in this frame, where the scan finds them.
  __builtin_unwind_init();
  const auto start = std::chrono::steady_clock::now();

  // The native stack comes last, and its outermost words last of all: they stay longest, so they matter most
  // to BlockSpace::shun.
  client_.scan_ambiguous_roots(*this, full);
  scan_native_stacks();

  marker_.full_ = full;
  if (full) {
    space_->clear_marks();
    old_bytes_ = 0;
    mark_savepoint();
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
  for (Root* root = roots_; root; root = root->next_) root->sweep(marker_);
  run_destructors(full);

  start_new_generation();
  // A full collection that leaves half the limit in use may be the last before the script is stopped.
  const bool has_grown = stress_ ? collection_count_ % kGrowthSteps == 0
                         : full  ? used_bytes() > limit_ / 2
                                 : used_bytes() >= growth_threshold_;
  plan_next_collection(full, old_bytes_ - old_before);
  full ? reclaim_all() : space_->reclaim_young();
  const auto pause =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  client_.on_collection({full, static_cast<uint64_t>(pause.count()), used_bytes()});
  if (has_grown) client_.on_growth();
}

}  // namespace tercel
