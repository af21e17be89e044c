// What each kind of pause does.

#include "gc/collector.h"

#include <optional>

#include "engine/base/process.h"
#include "gc/block_space.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

// Under stress, the barrier is checked after one in so many young collections, as that walks the whole heap.
constexpr uint32_t kYoungCollectionsToCheck = 4;

}  // namespace

Collector::Collector(Heap& heap, const HeapOptions& options)
    : heap_(heap),
      roots_(heap),
      young_(heap, roots_),
      pacer_(options, heap.limit()),
      reports_processor_time_(options.reports_processor_time) {
  plan_next_pause();
}

bool Collector::finalize_young(Deadline& deadline) {
  const bool is_done = young_.finalize(deadline);
  pacer_.note_young_slice(young_.take_progress());
  if (!is_done) return false;
  pacer_.note_young_end(heap_.mature_bytes(), heap_.old_bytes_, heap_.space_->idle_gap_bytes());
  return true;
}

bool Collector::advance_young(Deadline& deadline, bool may_promote_all) {
  if (young_.is_finalizing() && (!finalize_young(deadline) || deadline.has_passed())) return false;
  if (!young_.is_marking()) {
    const bool promotes_all = may_promote_all && pacer_.promotes_all();
    pacer_.note_young_start(heap_.mature_bytes(), heap_.old_bytes_, promotes_all);
    if (promotes_all) young_.promote_all(cycle_.get());
  }
  if (!young_.mark(deadline, cycle_.get())) {
    pacer_.note_young_slice(young_.take_progress());
    return false;
  }
  if (heap_.stress_ && ++young_count_ % kYoungCollectionsToCheck == 0) young_.verify_barrier();
  return finalize_young(deadline);
}

bool Collector::advance_cycle(Deadline& deadline) {
  if (!cycle_) {
    pacer_.note_cycle_start(heap_.mature_bytes());
    cycle_ = std::make_unique<FullCycle>(heap_, roots_);
  }
  pacer_.note_cycle_slice();
  report_.kind = CollectionReport::Kind::kSlice;
  report_.phase = cycle_->phase_name();
  deadline.leave_some_time();
  const bool is_done = cycle_->advance(
      deadline, [this](size_t live) { return is_host_idle_ ? 0 : pacer_.free_bytes_to_keep(live); });
  report_.shared_bytes += cycle_->marker().take_shared_bytes();
  if (!is_done) return false;
  pacer_.note_cycle_end(heap_.mature_bytes(), cycle_->marked_bytes());
  cycle_.reset();
  report_.kind = CollectionReport::Kind::kFull;
  return true;
}

void Collector::plan_next_pause() {
  std::optional<Pacer::Progress> progress;
  if (cycle_) progress = {heap_.is_marking_, heap_.old_bytes_, cycle_->marked_bytes(), report_.slice_count};
  load_after_pause_ = heap_.young_load();
  heap_.next_pause_at_ = load_after_pause_ + pacer_.next_step(heap_.mature_bytes(), heap_.used_bytes(),
                                                              progress ? &*progress : nullptr);
}

[[gnu::noinline]] void Collector::pause(absl::FunctionRef<void()> work) {
  if (heap_.collection_bans_ > 0) return;
  // Puts the callee-saved registers in this frame, where the scan finds them.
  __builtin_unwind_init();
  run_pause(work);
  keep_alive(this);
}

[[gnu::noinline]] void Collector::run_pause(absl::FunctionRef<void()> work) {
  // Deeper frames are the collector's own, and are full of cells that it has handled.
  roots_.set_stack_end(__builtin_frame_address(0));
  const auto processor_time = [this] {
    return std::chrono::microseconds(reports_processor_time_ ? thread_microseconds() : 0);
  };
  const std::chrono::nanoseconds processor_start = processor_time();
  const auto start = Deadline::Clock::now();
  if (!cycle_) report_ = {};
  report_.kind = CollectionReport::Kind::kYoung;
  report_.shared_bytes = 0;
  const size_t allocated = heap_.young_load() - load_after_pause_;
  is_host_idle_ = is_host_idle_ && allocated == 0;
  pacer_.note_allocation(allocated);
  {
    const NoCollection no_collection;
    work();
  }
  const bool has_cycle_gone_on = report_.kind != CollectionReport::Kind::kYoung;
  report_.shared_bytes += young_.marker().take_shared_bytes();
  report_.slice_count += has_cycle_gone_on;
  plan_next_pause();
  report_.live_bytes = heap_.used_bytes();
  report_.pause = Deadline::Clock::now() - start;
  report_.processor_time = processor_time() - processor_start;
  if (has_cycle_gone_on) report_.total += report_.pause;
  heap_.client_.on_collection(report_);
  if (!young_.is_marking() && pacer_.take_growth(heap_.used_bytes())) heap_.client_.on_growth();
}

void Collector::keep_pace() {
  pause([this] {
    Deadline deadline = pacer_.begin_pause(heap_.mature_bytes(), heap_.client_);
    if (advance_young(deadline, true) && pacer_.is_slice_due() &&
        (pacer_.is_cycle_due() || (cycle_ && !heap_.is_marking_)))
      advance_cycle(deadline);
  });
}

void Collector::collect_young() {
  Deadline never = Deadline::never();
  pause([&] { advance_young(never); });
}

void Collector::collect_all(Deadline deadline) {
  is_host_idle_ = false;
  pause([&] {
    // What a running collection has marked may have died since.
    if (heap_.is_marking_) cycle_.reset();
    if (advance_young(deadline) && (!cycle_ || advance_cycle(deadline))) advance_cycle(deadline);
  });
}

bool Collector::collect_in_idle_time(Deadline deadline) {
  const auto has_work = [this] {
    return cycle_ || heap_.young_load() > 0 || pacer_.has_allocated_since_cycle_start();
  };
  if (!has_work()) return true;
  pause([&] {
    if (advance_young(deadline) && (cycle_ || is_host_idle_ || pacer_.is_cycle_due() ||
                                    pacer_.is_idle_cycle_worthwhile(heap_.mature_bytes())))
      advance_cycle(deadline);
    is_host_idle_ = true;
  });
  return !has_work();
}

void Collector::settle() {
  // Weak tables are half swept, and only the rest of the sweep makes them whole.
  if (cycle_ && !heap_.is_marking_) {
    Deadline never = Deadline::never();
    pause([&] { advance_young(never) && advance_cycle(never); });
  }
  abandon();
}

void Collector::abandon() {
  cycle_.reset();
  young_.abandon_marking();
  Deadline never = Deadline::never();
  young_.finalize(never);
}

void Collector::save(Snapshot& snapshot) { snapshot.keep(pacer_); }

}  // namespace tercel
