// Stops a script when its time limit has passed.

#include "engine/api/watchdog.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <utility>

#include "engine/base/process.h"
#include "engine/base/service_thread.h"
#include "engine/vm/core/runtime.h"

namespace tercel {
namespace {

class Watchdog {
 public:
  // It is never destroyed, so that a host may call exit() at any time.
  static Watchdog& instance() {
    static auto* watchdog = new Watchdog;
    return *watchdog;
  }

  bool replace(Runtime& runtime, WaitClock::time_point old_deadline, WaitClock::time_point deadline) {
    const std::lock_guard lock(mutex_);
    deadlines_.erase({old_deadline, &runtime});
    if (deadline == kNoDeadline) return true;
    if (!thread_ && !start_thread()) return false;
    outrank_caller();
    deadlines_.emplace(deadline, &runtime);
    // A host that sets a timeout for each request would otherwise wake the thread each time.
    if (deadline < wake_time_) changed_.notify_one();
    return true;
  }

 private:
  static constexpr size_t kStackBytes = size_t{1} << 20;

  Watchdog() {
    on_fork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
            [] { instance().resume_in_child(); });
  }

  void resume_in_child() {
    // The old one counts a waiter that does not exist here.
    new (&changed_) std::condition_variable;
    thread_.reset();
    if (!deadlines_.empty() && start_thread()) outrank_caller();
    mutex_.unlock();
  }

  bool start_thread() {
    thread_ = start_service_thread([](void*) { instance().watch(); }, nullptr, kStackBytes);
    outranked_priority_ = 0;
    return thread_.has_value();
  }

  // A real-time thread yields to nothing below it, not even to what would stop its script.
  void outrank_caller() {
    const int priority = real_time_priority();
    if (thread_ && priority > outranked_priority_) outrank(*thread_, outranked_priority_ = priority);
  }

  [[noreturn]] void watch() {
    std::unique_lock lock(mutex_);
    for (;;) {
      wake_time_ = deadlines_.empty() ? kNoDeadline : deadlines_.begin()->first;
      if (wake_time_ == kNoDeadline) {
        changed_.wait(lock);
      } else if (WaitClock::now() < wake_time_) {
        changed_.wait_until(lock, wake_time_);
      } else {
        deadlines_.begin()->second->request_stop(StopReason::kTimeout);
        deadlines_.erase(deadlines_.begin());
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::pair<WaitClock::time_point, Runtime*>> deadlines_;
  WaitClock::time_point wake_time_ = kNoDeadline;
  std::optional<ServiceThread> thread_;
  int outranked_priority_ = 0;
};

// So that no fork finds it half made.
[[maybe_unused]] const Watchdog& made_at_load = Watchdog::instance();

}  // namespace

WaitClock::time_point deadline_after(double milliseconds) {
  // About thirty years. The clock overflows after three hundred.
  constexpr double kLongestWait = 1e12;
  if (milliseconds > kLongestWait) return kNoDeadline;
  const std::chrono::duration<double, std::milli> wait(milliseconds > 0 ? milliseconds : 0);
  return WaitClock::now() + std::chrono::ceil<WaitClock::duration>(wait);
}

std::optional<Timeouts::Limit> Timeouts::remove(uint64_t id) {
  const auto found = std::ranges::find(limits_, id, &Limit::id);
  if (found == limits_.end()) return std::nullopt;
  const Limit removed = *found;
  limits_.erase(found);
  return removed;
}

bool Timeouts::remove_due() {
  bool is_for_all = false;
  std::erase_if(limits_, [&](const Limit& limit) {
    const bool is_due = limit.is_due();
    is_for_all |= is_due && !limit.is_for_fiber && limit.call_depth == 0;
    return is_due;
  });
  return is_for_all;
}

std::vector<Timeouts::Limit> Timeouts::take_those_for_fiber() {
  const auto found = std::ranges::partition(limits_, std::not_fn(&Limit::is_for_fiber));
  std::vector<Limit> taken(found.begin(), found.end());
  limits_.erase(found.begin(), found.end());
  return taken;
}

bool Timeouts::resume() {
  return watch(limits_.empty() ? kNoDeadline : std::ranges::min(limits_, {}, &Limit::deadline).deadline);
}

bool Timeouts::watch(WaitClock::time_point deadline) {
  if (deadline == watched_) return true;
  const bool is_watched = Watchdog::instance().replace(runtime_, watched_, deadline);
  watched_ = is_watched ? deadline : kNoDeadline;
  return is_watched;
}

}  // namespace tercel
