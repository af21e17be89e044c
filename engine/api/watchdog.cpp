#include "engine/api/watchdog.h"

#include "engine/vm/runtime.h"

namespace tercel {

WaitClock::time_point deadline_after(double milliseconds) {
  // About thirty years. The clock overflows after three hundred.
  constexpr double kLongestWait = 1e12;
  if (milliseconds > kLongestWait) return kNoDeadline;
  const std::chrono::duration<double, std::milli> wait(milliseconds > 0 ? milliseconds : 0);
  return WaitClock::now() + std::chrono::ceil<WaitClock::duration>(wait);
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Watchdog::set_deadline(WaitClock::time_point deadline) {
  const std::lock_guard lock(mutex_);
  if (!runtime_.is_stopping() && runtime_.stop_request == StopReason::kTimeout) runtime_.clear_stop();
  deadline_ = deadline;
  changed_.notify_one();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (!is_closing_) {
    if (deadline_ == kNoDeadline) {
      changed_.wait(lock);
    } else if (WaitClock::now() < deadline_) {
      changed_.wait_until(lock, WaitClock::time_point(deadline_));
    } else {
      deadline_ = kNoDeadline;
      runtime_.request_stop(StopReason::kTimeout);
    }
  }
}

}  // namespace tercel
