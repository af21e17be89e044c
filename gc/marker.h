#pragma once

// Marking: how each kind of cell shows the collector what it refers to.

#include <vector>

#include "gc/cell.h"

namespace tercel {

class Heap;
class Marker;
class Snapshot;

// How the collector treats one kind of cell. Every member may be null.
struct KindInfo {
  void (*trace)(Cell*, Marker&);
  // Traces the references between two byte offsets. Large cells of a kind that has it use cards.
  void (*trace_part)(Cell*, Marker&, size_t begin, size_t end);
  // For cells passed to Marker::add_weak: passes each of its entries to Marker::mark_if_alive.
  void (*trace_ephemerons)(Cell*, Marker&);
  // For cells passed to Marker::add_weak: drops references to unmarked cells.
  void (*sweep_weak)(Cell*, Marker&);
  void (*destroy)(Cell*);
  // At a savepoint: has the snapshot keep what the cell owns outside the heap. It makes no cell.
  void (*save)(Cell*, Snapshot&);
  const void* client_data;
  // No code that allocates walks along its fields, so only a pointer into it keeps it alive.
  bool is_record;
};

// Marks cells and traces from them, without recursion.
class Marker {
 public:
  // A young collection treats weak references as strong, so they are cleared only when this is true.
  bool is_full() const { return full_; }

  [[gnu::always_inline]] void mark_index(uint32_t index) {
    if (index == 0) return;
    uint64_t& word = marks_[index >> 6];
    const uint64_t bit = uint64_t{1} << (index & 63);
    if (word & bit) return;
    word |= bit;
    if (top_ == pending_.data() + pending_.size()) [[unlikely]]
      grow();
    *top_++ = index;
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

  bool is_marked(uint32_t index) const { return (marks_[index >> 6] >> (index & 63)) & 1; }
  bool is_dead(uint32_t index) const { return index != 0 && !is_marked(index); }

  // Marks `value` if `key` is marked, or else if that comes to be.
  void mark_if_alive(uint32_t key, uint32_t value) {
    if (!is_dead(value)) return;
    is_marked(key) ? mark_index(value) : waiting_.push_back({key, value});
  }

  // In a full collection, asks for the cell's trace_ephemerons and sweep_weak.
  void add_weak(Cell* cell) { weak_.push_back(cell); }

 private:
  friend class Heap;

  struct Ephemeron {
    uint32_t key;
    uint32_t value;
  };

  void grow();
  bool has_pending() const { return top_ != pending_.data(); }

  uint64_t* marks_ = nullptr;  // One bit for each index.
  bool full_ = false;
  std::vector<uint32_t> pending_;  // A stack of cells that are yet to be traced, up to `top_`.
  uint32_t* top_ = nullptr;
  std::vector<Cell*> weak_;
  std::vector<Ephemeron> waiting_;  // Their keys were not marked.
};

// Builds a KindInfo from the members that T has: trace, trace_part, trace_ephemerons, sweep_weak,
// a destructor, save, kClientData and kIsRecord.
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
  if constexpr (requires { &T::trace_ephemerons; }) {
    info.trace_ephemerons = [](Cell* cell, Marker& marker) {
      static_cast<T*>(cell)->trace_ephemerons(marker);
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
  return info;
}

template <class T>
inline constexpr KindInfo kKindInfo = describe_kind<T>();

}  // namespace tercel
