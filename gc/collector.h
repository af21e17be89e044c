#pragma once

// The collector's pauses. Each works on a young collection, and if that ends in time, on the full collection
// that may be running. The pacer says when they come.

#include "gc/full_cycle.h"
#include "gc/pacer.h"
#include "gc/young_collection.h"

namespace tercel {

class Collector {
 public:
  Collector(Heap& heap, const HeapOptions& options);

  // Each of these is one pause. The first does what the allocation since the last one calls for.
  void keep_pace();
  void collect_young();
  // Unless the deadline passes, it frees all that was dead when it was called.
  void collect_all(Deadline deadline);
  bool collect_in_idle_time(Deadline deadline);

  // For a rewind, or the heap's end: leaves no collection half done.
  void settle();
  void abandon();
  void save(Snapshot& snapshot);
  void plan_next_pause();

  RootScan& roots() { return roots_; }
  const Marker& young_marker() { return young_.marker(); }
  Marker& full_marker() { return cycle_->marker(); }
  size_t free_bytes_to_keep() const { return pacer_.free_bytes_to_keep(heap_.old_bytes_); }

 private:
  void pause(absl::FunctionRef<void()> work);
  void run_pause(absl::FunctionRef<void()> work);
  // Each says whether there was time to finish. After the first has, no young cell exists.
  bool advance_young(Deadline& deadline, bool may_promote_all = false);
  bool finalize_young(Deadline& deadline);
  bool advance_cycle(Deadline& deadline);

  Heap& heap_;
  RootScan roots_;
  YoungCollection young_;
  std::unique_ptr<FullCycle> cycle_;
  Pacer pacer_;
  bool reports_processor_time_;
  CollectionReport report_;  // For the present pause.
  size_t load_after_pause_ = 0;
  uint32_t young_count_ = 0;
  // The host has given its idle time twice with nothing allocated between, so it needs no memory soon.
  bool is_host_idle_ = false;
};

}  // namespace tercel
