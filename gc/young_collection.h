#pragma once

// Frees the young cells that have died, and makes the others old.
//
// Marks are sticky: a marked cell is old. So this marks only what the roots and the remembered cells reach.
// Usually one pause does for that. If not, the script goes on meanwhile: the cells that have been traced are
// old already, so the barrier remembers them when they change, and the cells that it makes join in.

#include <utility>

#include "gc/root_scan.h"

namespace tercel {

class FullCycle;

class YoungCollection {
 public:
  YoungCollection(Heap& heap, RootScan& roots);

  // Makes all young cells old, dead or alive. The marking that must follow then has only the remembered cells
  // and the roots to look at.
  void promote_all(FullCycle* cycle);
  // These two say whether there was time to finish. After the first no young cell exists, but the memory of
  // the dead is withheld until the second has run their destructors. `cycle` may be null.
  bool mark(Deadline& deadline, FullCycle* cycle);
  bool finalize(Deadline& deadline);

  bool is_marking() const { return is_marking_; }
  bool is_finalizing() const { return is_finalizing_; }
  // The load that it has marked or finalized since the last call.
  size_t take_progress() { return std::exchange(progress_, 0); }
  void abandon_marking();
  Marker& marker() { return marker_; }
  // For --stress=gc, right after marking.
  void verify_barrier();

 private:
  bool work_off(Deadline& deadline, FullCycle* cycle);
  bool drain(Deadline& deadline, FullCycle* cycle);
  // Each gives the units of work that it has done.
  size_t trace_remembered_cell(Cell* cell, FullCycle* cycle);
  size_t trace_dirty_cards(const char* span, FullCycle* cycle);
  void fetch_remembered_ahead() const;

  Heap& heap_;
  RootScan& roots_;
  Marker marker_;
  std::vector<uint32_t> dying_;
  size_t destroyed_count_ = 0;
  size_t progress_ = 0;
  bool is_marking_ = false;
  bool is_finalizing_ = false;
};

}  // namespace tercel
