#pragma once

// The agents that wait on shared memory, in all the runtimes of the process.

#include <chrono>

#include "engine/object/typed_array.h"

namespace tercel {

class JobQueue;

using WaitClock = std::chrono::steady_clock;
constexpr WaitClock::time_point kNoDeadline = WaitClock::time_point::max();

// For event loops. These concern the pending Atomics.waitAsync calls of the current runtime; see also
// Host::on_async_wait_notified. Each belongs to the job queue that was in use when it began. With a null
// `owner` they concern those of all queues.

// The wait that ends first, unless a notification comes sooner. That may be in the past.
struct NextWait {
  WaitClock::time_point deadline;
  JobQueue* owner;
};
std::optional<NextWait> next_async_wait(const JobQueue* owner);
// Resolves the promises of the present queue's waits that were notified or have timed out. The caller then
// runs the jobs.
Result<void> settle_async_waits();
// Sleeps until such a wait has ended, or until `deadline`. It throws only if the script is stopped.
Result<void> sleep_until_async_wait_ends(const JobQueue* owner, WaitClock::time_point deadline);
void cancel_async_waits(const JobQueue* owner);

// For Atomics.

// The 32 or 64 bits of shared memory to wait on, and what they must hold for the wait to begin.
struct WaitRequest {
  ArrayBuffer* buffer;
  void* address;
  bool is_wide;
  int64_t expected;
  double timeout_ms;  // Not negative; it may be infinite.
};

// Blocks this thread, and gives "ok", "not-equal" or "timed-out".
Result<String*> wait_for_notification(const WaitRequest& request);
// A promise of such an outcome, or the outcome itself if it is known at once.
Value begin_async_wait(Realm& realm, const WaitRequest& request);
// Wakes up to `count` agents in the order in which they began to wait, and says how many.
Result<size_t> notify_waiters(void* address, double count);

}  // namespace tercel
