#pragma once

// The agents that wait on shared memory, in all the runtimes of the process.

#include <chrono>

#include "engine/object/typed_array.h"

namespace tercel {

using WaitClock = std::chrono::steady_clock;
constexpr WaitClock::time_point kNoDeadline = WaitClock::time_point::max();

// For event loops. These concern the pending Atomics.waitAsync calls of the current runtime; see also
// Host::on_async_wait_notified.

bool has_async_waits();
// When settle_async_waits will next have work, unless a notification comes first. It may be in the past.
WaitClock::time_point next_async_wait_deadline();
// Resolves the promises of the waits that were notified or have timed out. The caller then runs the jobs.
Result<void> settle_async_waits();
// Sleeps until settle_async_waits has work, or until `deadline`. It throws only if the script is stopped.
Result<void> sleep_until_async_wait_ends(WaitClock::time_point deadline = kNoDeadline);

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
