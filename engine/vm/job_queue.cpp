#include "engine/vm/job_queue.h"

#include "engine/vm/host.h"

namespace tercel {

Result<void> JobQueue::run() {
  Runtime& self = runtime();
  Realm* const outer_realm = self.host_realm;
  while (!entries_.empty() || !rejections_.empty()) {
    self.kept_objects = {};
    TRY(self.poll());
    if (entries_.empty()) {
      const Rejection rejection = rejections_.front();
      rejections_.pop_front();
      if (!rejection.is_handled(rejection.promise))
        self.host->on_unhandled_rejection(*rejection.realm, rejection.promise, rejection.reason);
      continue;
    }
    const Entry entry = entries_.front();
    entries_.pop_front();
    self.heap.refund(sizeof(Entry));
    self.host_realm = entry.realm;
    const Result<void> result =
        entry.job(*entry.realm, entry.arguments[0], entry.arguments[1], entry.arguments[2]);
    self.host_realm = outer_realm;
    TRY(result);
  }
  self.kept_objects = {};
  return {};
}

void JobQueue::clear() {
  Heap::current().refund(entries_.size() * sizeof(Entry));
  entries_.clear();
  rejections_.clear();
}

void JobQueue::track_rejection(Realm& realm, Object* promise, Value reason, bool (*is_handled)(Object*)) {
  // Most are handled soon after, so a long run of jobs need not keep them all.
  while (!rejections_.empty() && rejections_.back().is_handled(rejections_.back().promise))
    rejections_.pop_back();
  rejections_.push_back({&realm, promise, reason, is_handled});
}

void JobQueue::trace(Marker& marker) const {
  for (const Entry& entry : entries_)
    marker.mark_all(entry.realm, entry.arguments[0], entry.arguments[1], entry.arguments[2]);
  for (const Rejection& rejection : rejections_)
    marker.mark_all(rejection.realm, rejection.promise, rejection.reason);
}

}  // namespace tercel
