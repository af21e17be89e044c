#pragma once

// A non-moving generational heap, which is collected in short pauses. gc/collector.h tells how, and
// doc/heap.md has the rules for code that uses it.

#include <chrono>
#include <deque>
#include <functional>
#include <new>
#include <vector>

#include "engine/base/tripwire.h"
#include "gc/cell.h"
#include "gc/deadline.h"
#include "gc/marker.h"
#include "gc/region.h"

namespace tercel {

class Collector;

constexpr size_t kMinCellSize = 16;
// Up to this size there is a size class for each multiple of the alignment, and allocation is inline.
constexpr size_t kMaxInlineCellSize = 256;
constexpr size_t kSizeClassCount = 56;

constexpr size_t round_cell_size(size_t size) {
  return size < kMinCellSize ? kMinCellSize : (size + kCellAlignment - 1) & ~(kCellAlignment - 1);
}

// One pause.
struct CollectionReport {
  enum class Kind : uint8_t {
    kYoung,  // It has worked only on young cells.
    kSlice,  // It has also worked on a full collection, which goes on.
    kFull,   // It has completed one.
  };

  Kind kind = Kind::kYoung;
  const char* phase = nullptr;  // That in which a slice began.
  std::chrono::nanoseconds pause{};
  std::chrono::nanoseconds processor_time{};
  size_t live_bytes = 0;
  size_t shared_bytes = 0;  // What the second thread has traced.
  // Of the pauses that have worked on this full collection so far.
  uint32_t slice_count = 0;
  std::chrono::nanoseconds total{};
};

// What the heap needs from the layer above.
class HeapClient {
 public:
  // Passes words that may or may not be references to Heap::consider.
  virtual void scan_ambiguous_roots(Heap&, bool full) = 0;
  virtual void trace_roots(Marker&) = 0;
  // A full collection has ended its marking. The second is then called until it has had time to finish, with
  // scripts running between the calls. Destructors come after that.
  virtual void begin_sweeping_tables(const Marker&) = 0;
  virtual bool sweep_tables(const Marker&, Deadline&) = 0;
  virtual void on_collection(const CollectionReport&) = 0;
  // Called a few times between full collections, as cells grow old. A stale word may be what keeps them.
  virtual void on_growth() = 0;
  // Lets go of what is kept only for speed, and says whether there was any.
  virtual bool release_memory() = 0;
  virtual void on_memory_limit() = 0;
  // Whether a running script has been asked to stop, for any reason but memory.
  virtual bool is_interrupted() const = 0;

 protected:
  ~HeapClient() = default;
};

// A root outside the heap, for as long as it exists. It must not outlive its heap.
class Root {
 public:
  explicit Root(Heap& heap);
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  virtual ~Root();
  // A marking ends only in a pause that has called this.
  virtual void trace(Marker&) = 0;
  // A large root can do in pieces what would make that slow. As a full collection starts it gets the first,
  // and then the second until that says that it has finished.
  virtual void begin_tracing_ahead(Marker& marker) { trace(marker); }
  virtual bool trace_ahead(Marker&, Deadline&) { return true; }
  // After marking, in a collection of either kind: drops its weak references to what has died.
  virtual void sweep(const Marker&) {}

 private:
  friend class RootScan;
  Root* next_;
  Root** link_;
};

struct HeapOptions {
  size_t limit = SIZE_MAX;
  // How long a pause should last. With zero, each collection is done in one.
  std::chrono::microseconds pause_target{1000};
  bool uses_second_thread = false;
  bool reports_processor_time = false;  // Asking for it may cost the thread its turn.
  bool stress = false;       // Collect very often, in tiny slices, and check that nothing is missed.
  size_t skipped_bytes = 0;  // Leaves the start of the region unused, to test high indexes.
};

class Heap {
 public:
  // The zeroed run that a size class allocates from. Generated code bumps it too.
  struct FreeRun {
    char* cursor = nullptr;
    char* end = nullptr;
  };

  // `this` must be `region.start`.
  Heap(Region region, HeapClient& client, const HeapOptions& options);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  static Heap& current() { return *reinterpret_cast<Heap*>(heap_base + kRegionBias); }
  char* base() { return reinterpret_cast<char*>(this) - kRegionBias; }

  // Makes a T of `size` bytes. It never fails: past the limit it tells the client. Any call may collect.
  template <class T>
  T* make(size_t size = sizeof(T)) {
    return construct<T>(allocate(size));
  }

  // The same for a size that a script controls: null, after telling the client, if the limit would be passed.
  // Without `zeroed`, only the first 16 bytes are certain to be zero.
  template <class T>
  T* try_make(size_t size, bool zeroed = true) {
    void* memory = size <= kMaxInlineCellSize ? allocate(size) : try_allocate(size, zeroed);
    return memory ? construct<T>(memory) : nullptr;
  }

  // Null if that would take a new run. `size` is at most kMaxInlineCellSize.
  template <class T>
  T* make_without_collecting(size_t size = sizeof(T)) {
    size = round_cell_size(size);
    FreeRun& run = runs_[size / 8];
    char* cell = run.cursor;
    if (cell == run.end) return nullptr;
    run.cursor = cell + size;
    return construct<T>(cell);
  }

  // Zeroed memory, whose kind the caller sets.
  void* allocate(size_t size) {
    size = round_cell_size(size);
    if (size <= kMaxInlineCellSize) {
      FreeRun& run = runs_[size / 8];
      char* cell = run.cursor;
      if (cell != run.end) [[likely]] {
        run.cursor = cell + size;
        return cell;
      }
    }
    return allocate_slowly(size);
  }

  template <class T>
  void describe() {
    kinds_[static_cast<uint8_t>(T::kKind)] = &kKindInfo<T>;
  }
  const KindInfo& kind_info(const Cell* cell) const { return *kinds_[cell->cell_kind]; }

  // Keeps a cell until a full collection starts, so that feedback and weak tables may take it without a
  // barrier.
  void tenure(const Cell* cell) {
    if (cell->barrier_state == BarrierState::kNone || is_marking_) tenure_slowly(cell);
  }
  // Whether a full collection has found this cell dead, but has not freed it yet. A weak table may still name
  // it, and must not hand it out.
  bool is_condemned(uint32_t index) const { return index >= condemned_from_ && is_old_and_unreached(index); }
  bool has_condemned_cells() const { return condemned_from_ != kNoIndex; }

  // Counts memory held outside the region against the limit. try_charge may collect, and fails like try_make.
  bool try_charge(size_t bytes);
  void charge(size_t bytes);
  void refund(size_t bytes) { external_bytes_ -= bytes; }
  // Whether `bytes` more would fit without a collection. It tells the client nothing.
  bool has_room_for(size_t bytes) const { return bytes <= limit_ && used_bytes() <= limit_ - bytes; }

  // Each is done in one pause.
  void collect_young();
  void collect_all();
  // Collects until the deadline, if that is worth while. Says whether nothing is left to do.
  bool collect_until(Deadline deadline);

  // Collects, and takes a snapshot, to which `save_others` adds. Its cells live until the next replaces it.
  void take_savepoint(const std::function<void(Snapshot&)>& save_others);
  bool has_savepoint() const { return savepoint_ != nullptr; }
  void rewind();
  // In a rewind, just the cells of the savepoint are marked.
  const Marker& marker() const;

  // Runs every destructor. The heap cannot be used afterwards.
  void destroy_cells();

  // Makes a root of the cell with this index, if there is one. Only for scan_ambiguous_roots.
  void consider(uint32_t index);
  // The highest address of the native stack that may hold references; null when no thread has entered.
  void set_stack_origin(const void* origin) { stack_origin_ = origin; }

  // The part of a native stack whose call waits for the host, while the host has entered on another stack.
  struct WaitingStack {
    const void* end = nullptr;
    const void* origin = nullptr;
    const WaitingStack* next = nullptr;
  };
  void leave_stack(WaitingStack& waiting, const void* end) {
    waiting = {end, stack_origin_, waiting_stacks_};
    waiting_stacks_ = &waiting;
  }
  void return_to_stack() {
    stack_origin_ = waiting_stacks_->origin;
    waiting_stacks_ = waiting_stacks_->next;
  }

  // The cell that contains this address, if one does that is not known to be dead.
  Cell* find_cell(const void* address) const;
  // Right after a collection, these are all the cells.
  void for_each_old_cell(const std::function<void(Cell*)>& visit) const;
  // The bytes that the cell may use, which is at least what was asked for.
  size_t size_of(const Cell* cell) const;
  size_t used_bytes() const { return old_bytes_ + young_bytes_ + external_bytes_; }
  size_t external_bytes() const { return external_bytes_; }
  size_t limit() const { return limit_; }
  bool uses_second_thread() const { return uses_second_thread_; }
  // The largest cell for which `make` is sure to find space, however full the heap is.
  size_t max_unfailing_size() const { return max_unfailing_size_; }

  // Passes the limit at an allocation or a charge that checks it.
  Tripwire& limit_tripwire() { return limit_tripwire_; }

  // Where the FreeRun for cells of `size` bytes lies, from the heap's base.
  static size_t free_run_offset(size_t size) {
    return kRegionBias + offsetof(Heap, runs_) + round_cell_size(size) / 8 * sizeof(FreeRun);
  }

 private:
  friend struct Cell;
  friend class Root;
  friend class NoCollection;
  friend class Collector;
  friend class FullCycle;
  friend class RootScan;
  friend class YoungCollection;
  struct Savepoint;

  static constexpr uint64_t kNoIndex = UINT64_MAX;

  template <class T>
  T* construct(void* memory) {
    describe<T>();
    T* cell = new (memory) T;
    cell->cell_kind = static_cast<uint8_t>(T::kKind);
    if constexpr (!__is_trivially_destructible(T)) young_destructibles_.push_back(cell->index());
    return cell;
  }

  void* allocate_slowly(size_t size);
  void* try_allocate(size_t size, bool zeroed);
  void* allocate_any(size_t size, bool zeroed, bool may_use_reserve = false);
  void* allocate_or_collect(size_t size, bool zeroed);
  bool make_room(size_t size);
  void keep_resident_within_limit(size_t added);
  void collect_if_due(size_t size);
  void tenure_slowly(const Cell* cell);
  bool is_old_and_unreached(uint32_t index) const;
  void remember(Cell* cell, const void* address);
  void remember_cards(const void* address, uint64_t cards);
  // What is new since the last young collection, in bytes.
  size_t young_load() const;
  // What only a full collection can free.
  size_t mature_bytes() const;
  void start_new_generation();
  void destroy(uint32_t index);
  void mark_savepoint(Marker& marker) const;
  void drop_savepoint();

  FreeRun runs_[kSizeClassCount];
  const KindInfo* kinds_[256] = {};
  BlockSpace* space_;
  HeapClient& client_;
  Collector* collector_;  // Owned.
  Root* roots_ = nullptr;
  Savepoint* savepoint_ = nullptr;  // Owned.
  const void* stack_origin_ = nullptr;
  const WaitingStack* waiting_stacks_ = nullptr;

  std::vector<uint32_t> tenured_;
  // Old cells that have been written; or, with the low bit set, the start of a span with dirty cards.
  std::vector<Cell*> remembered_;
  std::vector<uint32_t> young_destructibles_;
  std::deque<uint32_t> old_destructibles_;  // A vector's growth would be a long pause.

  size_t limit_;
  size_t max_unfailing_size_;
  size_t old_bytes_ = 0;
  size_t young_bytes_ = 0;
  size_t external_bytes_ = 0;
  size_t young_external_bytes_ = 0;
  size_t next_pause_at_ = 0;  // A young_load.
  // From the end of a full marking until the sweep has passed: the first index that may be condemned.
  uint64_t condemned_from_ = kNoIndex;
  bool is_marking_ = false;  // In a full collection.
  uint32_t collection_bans_ = 0;
  uint32_t destroyed_count_ = 0;
  Tripwire limit_tripwire_;
  bool stress_;
  bool uses_second_thread_;
};

// While one exists nothing is collected, so references may sit in malloc memory. For short, bounded work.
class NoCollection {
 public:
  NoCollection() { ++Heap::current().collection_bans_; }
  NoCollection(const NoCollection&) = delete;
  NoCollection& operator=(const NoCollection&) = delete;
  ~NoCollection() { --Heap::current().collection_bans_; }
};

}  // namespace tercel
