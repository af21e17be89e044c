#pragma once

// Marking: how each kind of cell shows the collector what it refers to.

#include <utility>
#include <vector>

#include "gc/cell.h"

namespace tercel {

class BlockSpace;
class Deadline;
class Heap;
class Marker;
class Snapshot;
struct WeakWork;

// How the collector treats one kind of cell. Every member may be null.
struct KindInfo {
  void (*trace)(Cell*, Marker&);
  // Traces the references between two byte offsets. Long cells of a kind that has it use cards, and large
  // ones are marked in pieces.
  void (*trace_part)(Cell*, Marker&, size_t begin, size_t end);
  // For cells passed to Marker::add_cache or add_weak: drops references to unmarked cells.
  void (*sweep_weak)(Cell*, Marker&);
  // The same for a cell that may have very many: sweeps the piece with this number, and says if more follow.
  bool (*sweep_weak_part)(Cell*, Marker&, size_t part);
  void (*destroy)(Cell*);
  // At a savepoint: has the snapshot keep what the cell owns outside the heap. It makes no cell.
  void (*save)(Cell*, Snapshot&);
  const void* client_data;
  // No code that allocates walks along its fields, so only a pointer into it keeps it alive.
  bool is_record;
  // It passes its entries to Marker::mark_if_alive. So a full collection traces it last, and then sweeps it.
  bool has_ephemerons;
  // It has weak references or a destructor. The others may be traced on the second thread, so their `trace`
  // does nothing but read and mark.
  bool needs_own_thread;
};

// Marks cells and traces from them, without recursion.
class Marker {
 public:
  // `weak` is null for the young collections.
  Marker(uint64_t* marks, WeakWork* weak) : marks_(marks), weak_(weak) {}

  // A young collection treats weak references as strong, so they are cleared only when this is true.
  bool is_full() const { return weak_ != nullptr; }

  [[gnu::always_inline]] void mark_index(uint32_t index) {
    if (index == 0) return;
    if (top_ == stack_end_) [[unlikely]]
      make_room();
    if (is_shared_) {
      if (!is_marked(index) && claim(index)) *top_++ = index;
      return;
    }
    // No branch waits for the mark, so several can be on their way from memory at once.
    uint32_t* const top = top_;
    const uint64_t word = marks_[index >> 6];
    marks_[index >> 6] = word | uint64_t{1} << (index & 63);
    *top = index;
    top_ = top + (~word >> (index & 63) & 1);
  }
  // For a full collection, and a cell of about this size that refers to nothing: the cell itself is never
  // read.
  void mark_leaf(uint32_t index, size_t size) {
    if (is_marked(index)) return;
    is_shared_ ? void(claim(index)) : void(marks_[index >> 6] |= uint64_t{1} << (index & 63));
    traced_bytes_ += size;
  }
  void mark(const Cell* cell) {
    if (cell) mark_index(cell->index());
  }
  template <class T>
  void mark(const Ref<T>& reference) {
    mark_index(reference.index());
  }
  // Takes values and property keys, which this layer does not know.
  template <class T>
    requires requires(const T& value) { value.cell_index_or_zero(); }
  void mark(const T& value) {
    mark_index(value.cell_index_or_zero());
  }
  template <class... T>
  void mark_all(const T&... references) {
    (mark(references), ...);
  }

  bool is_marked(uint32_t index) const {
    return (__atomic_load_n(&marks_[index >> 6], __ATOMIC_RELAXED) >> (index & 63)) & 1;
  }
  // Until the marking has ended, this means only that the cell has not been found yet.
  bool is_dead(uint32_t index) const {
    if (index == 0 || is_marked(index)) return false;
    TERCEL_CHECK(!is_checking_caches_);
    return true;
  }

  // Marks `value` if `key` is marked, or else, in a full collection, if that comes to be.
  void mark_if_alive(uint32_t key, uint32_t value) {
    if (is_dead(value)) is_marked(key) ? mark_index(value) : wait_for(key, value);
  }

  // What the second thread has traced for it since the last call.
  size_t take_shared_bytes() { return std::exchange(shared_bytes_, 0); }

  // These two are for a full collection.

  // Asks for the cell to be swept after the marking. Scripts may run before that, so whoever reads its weak
  // references asks Heap::is_condemned.
  void add_weak(const Cell* cell);
  // Asks for the cell to be swept shortly before the marking ends, when it may lose a few references to cells
  // that prove to be alive. Whoever adds a reference calls Heap::tenure, or the barrier.
  void add_cache(const Cell* cell);

 private:
  friend class FullCycle;
  friend class Partner;
  friend class YoungCollection;

  // The rest of a cell that is traced in pieces, as byte offsets.
  struct Part {
    Cell* cell;
    size_t begin;
    size_t end;
  };

  // Sets a mark that another thread may be setting, and says whether this one came first.
  bool claim(uint32_t index) {
    const uint64_t bit = uint64_t{1} << (index & 63);
    return (__atomic_fetch_or(&marks_[index >> 6], bit, __ATOMIC_RELAXED) & bit) == 0;
  }
  void make_room();
  // Says whether there was any to take.
  bool take_back_overflow();
  void wait_for(uint32_t key, uint32_t value);
  bool has_pending() const { return top_ != stack_.data(); }
  void drop_pending();
  size_t take_traced_bytes() { return std::exchange(traced_bytes_, 0); }

  // These two are in gc/drain.h. The first traces all that is pending, and says whether there was time to.
  // It calls `on_marked(marker, cell, kind, block)` before it traces a cell, on either thread.
  template <class OnMarked>
  bool drain(const Heap& heap, const BlockSpace& space, Deadline& deadline, OnMarked on_marked);
  template <bool kIsOnSecondThread, class OnMarked, class MayGoOn>
  bool trace_pending(const Heap& heap, const BlockSpace& space, OnMarked on_marked, MayGoOn may_go_on);
  void trace_next_part(const Heap& heap, std::vector<Part>& parts);

  // For sharing the work with a marker on the second thread.
  bool has_surplus() const;
  void give_half_to(Marker& other);
  void take_all_from(Marker& other);
  // False when so many are left that it is time to hand them over.
  bool leave_for_own_thread(const Cell* cell);

  uint64_t* marks_;  // One bit for each index.
  uint32_t* top_ = nullptr;
  uint32_t* stack_end_ = nullptr;
  bool is_shared_ = false;  // Another thread is setting marks.
  bool is_checking_caches_ = false;
  size_t traced_bytes_ = 0;
  size_t shared_bytes_ = 0;
  WeakWork* weak_;
  std::vector<uint32_t> stack_;  // Cells that are yet to be traced, up to `top_`.
  // What did not fit. A stack that doubled would take long to copy.
  std::vector<std::vector<uint32_t>> overflow_;
  std::vector<uint32_t> left_for_own_thread_;
  std::vector<Part> parts_;
  std::vector<Part> last_parts_;  // Those with ephemerons: by their turn, most living keys are marked.
};

// Builds a KindInfo from the members that T has: trace, trace_part, sweep_weak, sweep_weak_part,
// a destructor, save, kClientData, kIsRecord and kHasEphemerons.
template <class T>
constexpr KindInfo describe_kind() {
  KindInfo info{};
  if constexpr (requires { &T::trace; }) {
    info.trace = [](Cell* cell, Marker& marker) { static_cast<T*>(cell)->trace(marker); };
  }
  if constexpr (requires { &T::trace_part; }) {
    info.trace_part = [](Cell* cell, Marker& marker, size_t begin, size_t end) {
      static_cast<T*>(cell)->trace_part(marker, begin, end);
    };
  }
  if constexpr (requires { &T::sweep_weak_part; }) {
    info.sweep_weak_part = [](Cell* cell, Marker& marker, size_t part) {
      return static_cast<T*>(cell)->sweep_weak_part(marker, part);
    };
  }
  if constexpr (requires { &T::sweep_weak; }) {
    info.sweep_weak = [](Cell* cell, Marker& marker) { static_cast<T*>(cell)->sweep_weak(marker); };
  }
  if constexpr (!__is_trivially_destructible(T)) {
    info.destroy = [](Cell* cell) { static_cast<T*>(cell)->~T(); };
    static_assert(requires { &T::save; }, "A cell that owns something must say how that is rewound");
  }
  if constexpr (requires { &T::save; }) {
    info.save = [](Cell* cell, Snapshot& snapshot) { static_cast<T*>(cell)->save(snapshot); };
  }
  if constexpr (requires { T::kClientData; }) info.client_data = T::kClientData;
  info.is_record = requires { T::kIsRecord; };
  info.has_ephemerons = requires { T::kHasEphemerons; };
  info.needs_own_thread = info.sweep_weak || info.sweep_weak_part || info.destroy;
  return info;
}

template <class T>
inline constexpr KindInfo kKindInfo = describe_kind<T>();

}  // namespace tercel
