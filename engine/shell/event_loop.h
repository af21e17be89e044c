#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/shell/bindings.h"

namespace tercel {

// Milliseconds since the first call, on a clock that never goes back.
double monotonic_now();
// The same as a host function.
tercel_status read_clock(tercel_context* context, const tercel_call_info* call, tercel_value* result);

// Timers, `queueMicrotask` and `performance.now`, for one runtime.
class EventLoop {
 public:
  tercel_status install(tercel_context* context, tercel_value global);

  // Whether a timer or an `Atomics.waitAsync` is pending.
  bool has_work(tercel_context* context) const;
  // Waits for the next of those, and runs it if it is a timer. The caller then runs the jobs.
  tercel_status run_once(tercel_context* context);

 private:
  struct Timer {
    uint64_t id;
    // The function, and then its arguments.
    std::vector<tercel_value> call;
    double interval;  // 0 if it runs once.
    double earliest;  // It never runs sooner than its delay after it was set.
  };
  // By the time at which they are due, and then in the order in which they were set.
  using Queue = std::multimap<double, Timer>;

  template <bool Repeats>
  tercel_status set_timer(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status clear_timer(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  void remove(tercel_context* context, uint64_t id);

  Queue queue_;
  std::unordered_map<uint64_t, Queue::iterator> by_id_;
  uint64_t last_id_ = 0;
  // The time from which this turn's delays count, so that their order does not depend on how long it runs.
  std::optional<double> turn_start_;
};

}  // namespace tercel
