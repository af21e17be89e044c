#pragma once

// One full collection, which frees old cells. It goes on in slices, with the script running between them.
//
// Each slice follows a young collection in the same pause, so it meets no young cell and no remembered one.
// It has marks of its own. A cell that it has traced may be written afterwards; the barrier then remembers
// that cell, and the next young collection has it traced again. Roots have no barrier, so the marking ends
// only in a slice that has scanned them and traced all that they lead to.
//
// From then on the old cells without a mark are condemned. They stay whole until weak tables have let go of
// them and their destructors have run; then the sweep frees them.

#include <absl/functional/function_ref.h>

#include "gc/root_scan.h"
#include "gc/weak_work.h"

namespace tercel {

// What a destructor counts as. It may run the host's code, so the clock is read often.
constexpr size_t kDestructorUnits = 128;
// A young cell with a destructor brings the next pause as much nearer as this many bytes do.
constexpr size_t kDestructibleLoad = 512;

class FullCycle {
 public:
  enum class Phase : uint8_t { kMarking, kClearing, kFinalizing, kSweeping, kReleasing, kDone };

  FullCycle(Heap& heap, RootScan& roots);
  FullCycle(const FullCycle&) = delete;
  FullCycle& operator=(const FullCycle&) = delete;
  // It may be given up while it marks, or when the heap ends.
  ~FullCycle();

  // Says whether it is done. Free memory beyond `bytes_to_keep(live bytes)` goes back to the system.
  bool advance(Deadline& deadline, absl::FunctionRef<size_t(size_t)> bytes_to_keep);

  Phase phase() const { return phase_; }
  const char* phase_name() const;
  size_t marked_bytes() const { return marked_bytes_; }
  Marker& marker() { return marker_; }
  // For a cell that has been written.
  bool must_trace_again(const Cell* cell) const {
    return phase_ == Phase::kMarking && marker_.is_marked(cell->index());
  }

  // For --stress=gc: aborts if the cell refers to one that the marker has not marked.
  static void expect_traced(const Heap& heap, Cell* cell, Marker& marker);

 private:
  // Each says whether there was time to finish.
  bool mark(Deadline& deadline);
  bool work_off(Deadline& deadline);
  bool sweep_cells_of(std::deque<uint32_t>& cells, Deadline& deadline);
  bool clear_weak_references(Deadline& deadline);
  bool finalize(Deadline& deadline);
  bool sweep(Deadline& deadline);
  void verify_marking();
  void close_gap_in_destructibles();

  Heap& heap_;
  RootScan& roots_;
  WeakWork weak_;
  Marker marker_;
  Phase phase_ = Phase::kMarking;
  bool has_traced_ahead_ = false;
  size_t marked_bytes_ = 0;
  size_t next_weak_part_ = 0;
  // Of the heap's list of old cells with destructors, so many have been looked at, and so many kept.
  size_t seen_destructibles_ = 0;
  size_t kept_destructibles_ = 0;
};

}  // namespace tercel
