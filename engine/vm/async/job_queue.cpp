// Runs promise jobs, and keeps track of rejections that nothing handles.

#include "engine/vm/async/job_queue.h"

#include "engine/base/native_stack.h"
#include "engine/vm/core/host.h"
#include "gc/snapshot.h"

namespace tercel {

Result<void> JobQueue::run() {
  runtime().kept_objects = {};
  if (entries_.empty() && rejections_.empty()) return {};
  TRY(runtime().check_native_stack());
  clear_dead_stack();
  return run_until_empty();
}

// Apart, so that what one job leaves in registers and on the stack is not there for all later ones.
[[gnu::noinline]] Result<void> JobQueue::run_next() {
  const Entry entry = entries_.front();
  entries_.pop_front();
  old_count_ -= old_count_ > 0;
  Runtime& self = runtime();
  self.heap.refund(sizeof(Entry));
  self.host_realm = entry.realm;
  return entry.job(*entry.realm, entry.arguments[0], entry.arguments[1], entry.arguments[2]);
}

[[gnu::noinline]] void JobQueue::report_next_rejection() {
  const Rejection rejection = rejections_.front();
  rejections_.pop_front();
  if (!rejection.is_handled(rejection.promise))
    runtime().host->on_unhandled_rejection(*rejection.realm, rejection.promise, rejection.reason);
}

[[gnu::noinline]] Result<void> JobQueue::run_until_empty() {
  Runtime& self = runtime();
  Realm* const outer_realm = self.host_realm;
  while (!entries_.empty() || !rejections_.empty()) {
    self.kept_objects = {};
    TRY(self.poll());
    if (std::exchange(self.has_stale_stack, false)) clear_dead_stack();
    if (entries_.empty()) {
      report_next_rejection();
      continue;
    }
    const Result<void> result = run_next();
    self.host_realm = outer_realm;
    TRY(result);
  }
  self.kept_objects = {};
  return {};
}

void JobQueue::clear() {
  Heap::current().refund(entries_.size() * sizeof(Entry));
  entries_.clear();
  old_count_ = 0;
  rejections_.clear();
}

void JobQueue::track_rejection(Realm& realm, Object* promise, Value reason, bool (*is_handled)(Object*)) {
  if (!is_open) return;
  // Most are handled soon after, so a long run of jobs need not keep them all.
  while (!rejections_.empty() && rejections_.back().is_handled(rejections_.back().promise))
    rejections_.pop_back();
  rejections_.push_back({&realm, promise, reason, is_handled});
}

void JobQueue::trace(Marker& marker) const {
  const size_t first = marker.is_full() ? 0 : std::exchange(old_count_, entries_.size());
  std::for_each(entries_.begin() + static_cast<ptrdiff_t>(first), entries_.end(), [&](const Entry& entry) {
    marker.mark_all(entry.realm, entry.arguments[0], entry.arguments[1], entry.arguments[2]);
  });
  for (const Rejection& rejection : rejections_)
    marker.mark_all(rejection.realm, rejection.promise, rejection.reason);
}

void JobQueue::save(Snapshot& snapshot) {
  snapshot.before_rewind([this, copy = *this] {
    if (is_open && copy.is_open)
      *this = copy;
    else
      clear();
  });
}

}  // namespace tercel
