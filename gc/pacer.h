#pragma once

// Decides when the collector pauses the script, and for how long.
//
// Pauses stay at their target, and the pacer varies how much the script may allocate between two: its step. A
// collection that needs several pauses is given some room to finish in, and each step takes a share of what
// is left of that. So a script that allocates faster than the marking goes gets ever shorter steps. Only if
// even the shortest steps leave the collector behind for long do its pauses grow.
//
// Sizes are in bytes. The mature ones are those that only a full collection can free.

#include "gc/heap.h"
#include "gc/survival.h"

namespace tercel {

class Pacer {
 public:
  // How far a full collection has come.
  struct Progress {
    bool is_marking;
    size_t old;
    size_t marked;
    size_t slice_count;
  };

  Pacer(const HeapOptions& options, size_t limit);

  // Each pause starts with this: what has been allocated since the last.
  void note_allocation(size_t bytes);
  Deadline begin_pause(size_t mature, const HeapClient& client);
  // Whether the next young collection may make all young cells old, with no marking.
  bool promotes_all() const;
  void note_young_start(size_t mature, size_t old, bool promotes_all);
  // `progress` is the load that it has marked or finalized.
  void note_young_slice(size_t progress) {
    ++young_slices_;
    young_progress_ = progress;
  }
  // `old` is the part of `mature` that is cells, and so takes time to mark. `idle` is further memory that
  // only a full collection makes useful.
  void note_young_end(size_t mature, size_t old, size_t idle);
  void note_cycle_start(size_t mature);
  void note_cycle_slice() { allocated_since_slice_ = 0; }
  void note_cycle_end(size_t mature, size_t marked);

  // Whether a full collection is to go on in the script's time, and not only in the host's idle time.
  bool is_cycle_due() const { return room_end_ != 0; }
  // Whether the script has allocated about enough for the next slice. It may have taken shorter steps.
  bool is_slice_due() const { return allocated_since_slice_ >= between_slices_ / 4 * 3; }
  bool is_idle_cycle_worthwhile(size_t mature) const;
  bool has_allocated_since_cycle_start() const { return allocated_since_cycle_start_ > 0; }
  // Whether to call HeapClient::on_growth.
  bool take_growth(size_t used);
  size_t free_bytes_to_keep(size_t live) const;

  // `progress` is null unless a full collection is running.
  size_t next_step(size_t mature, size_t used, const Progress* progress);

 private:
  size_t young_room() const;
  // How much must be allocated for this much to grow old, by the last young collection.
  size_t allocation_for(size_t survivors) const;
  size_t step_in_young() const;
  size_t step_in_cycle(size_t mature, const Progress& progress) const;
  size_t room_for_cycle(size_t live) const;
  bool is_overdue(size_t mature) const;
  void note_survival(size_t mature, size_t old);
  void resize_young_generation();
  void plan_next_cycle(size_t live, size_t mature);

  std::chrono::microseconds target_;
  size_t limit_;
  bool stress_;
  uint32_t stress_state_ = 1;

  size_t young_budget_;
  // The present young collection: its pauses, and what was allocated before the first of them and since.
  size_t young_slices_ = 0;
  size_t young_allocated_ = 0;
  size_t young_overshoot_ = 0;
  size_t young_progress_ = 0;
  size_t mature_at_young_start_ = 0;
  size_t old_at_young_start_ = 0;
  bool is_promoting_all_ = false;
  Survival survival_;
  // The last one.
  size_t last_allocated_ = 0;
  size_t last_survived_ = 0;

  size_t last_marked_ = 0;
  size_t cycle_threshold_ = 0;
  size_t growth_threshold_ = 0;
  size_t allocated_since_cycle_start_ = 0;
  size_t mature_at_cycle_start_ = 0;
  size_t survived_in_cycle_ = 0;
  // While a full collection is due: by how much the mature size may grow, and to what.
  size_t room_ = 0;
  size_t room_end_ = 0;

  size_t between_slices_ = 0;
  size_t allocated_since_slice_ = 0;

  size_t last_step_ = 0;
  size_t overdue_bytes_ = 0;
};

}  // namespace tercel
