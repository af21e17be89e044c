#pragma once

// The timers of a context. The host decides when they run.

#include <map>
#include <unordered_map>

#include "engine/builtins/binary/waiters.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// The pending timers of a context.
class Timers {
 public:
  // A background timer runs once, and only if other tasks keep the event loop going until then.
  enum class Kind : uint8_t { kOnce, kRepeating, kBackground };

  // `call` is the function and then its arguments. Gives the timer's id.
  uint64_t add(Realm& realm, Values call, WaitClock::duration delay, Kind kind);
  // A context can remove only its own timers.
  void remove(Realm& realm, uint64_t id);
  void clear();

  bool has_foreground() const { return queue_.size() > background_count_; }
  // kNoDeadline if there are none.
  WaitClock::time_point next_time() const;
  // Runs the next timer, if its time has come.
  Result<void> run_if_due();

  void trace(Marker& marker) const;
  // After a rewind, each timer has as long to go as it had at the savepoint.
  void save(Snapshot& snapshot);

  // While this is false, new timers are dropped.
  bool is_open = true;

 private:
  struct Timer {
    uint64_t id;
    Ref<Realm> realm;
    Ref<ValueArray> call;
    WaitClock::duration interval;    // Zero if it runs once.
    WaitClock::time_point earliest;  // It never runs sooner than its delay after it was set.
    bool is_background;
  };
  // By the time at which they are due, and then in the order in which they were set.
  using Queue = std::multimap<WaitClock::time_point, Timer>;

  // What a timer takes outside the heap, with its two nodes.
  static constexpr size_t kTimerBytes = 128;

  Queue queue_;
  std::unordered_map<uint64_t, Queue::iterator> by_id_;
  uint64_t last_id_ = 0;
  size_t background_count_ = 0;
  // The time from which this turn's delays count, so that their order does not depend on how long it runs.
  // A turn ends when the host asks for the next time.
  mutable std::optional<WaitClock::time_point> turn_start_;
};

}  // namespace tercel
