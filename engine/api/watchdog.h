#pragma once

// One thread for the whole process, which stops scripts at their deadlines. A child of fork gets its own.

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "engine/builtins/binary/waiters.h"

namespace tercel {

class Runtime;

// The time this many milliseconds from now, or kNoDeadline if that is too far off to matter.
WaitClock::time_point deadline_after(double milliseconds);

// The time limits of a runtime. The watchdog knows the earliest.
class Timeouts {
 public:
  // The id of that of tercel_set_timeout.
  static constexpr uint64_t kReplaceable = 1;

  struct Limit {
    bool is_due() const { return deadline <= WaitClock::now(); }

    uint64_t id;
    WaitClock::time_point deadline;
    uint32_t call_depth;  // Where the host added it.
    bool is_for_fiber;    // It was added on a fiber's stack, and limits only the calls made there.
  };

  explicit Timeouts(Runtime& runtime) : runtime_(runtime) {}
  Timeouts(const Timeouts&) = delete;
  Timeouts& operator=(const Timeouts&) = delete;

  // A change counts from the next `resume`.
  uint64_t next_id() { return ++last_id_; }
  void add(const Limit& limit) { limits_.push_back(limit); }
  std::optional<Limit> remove(uint64_t id);
  // Says whether one of them limited all the runtime's calls.
  bool remove_due();
  bool has_any_for_fiber() const { return std::ranges::any_of(limits_, &Limit::is_for_fiber); }
  std::vector<Limit> take_those_for_fiber();
  bool is_any_due() const { return std::ranges::any_of(limits_, &Limit::is_due); }

  // While it is paused the watchdog asks for no stop, and the runtime may be destroyed. The second gives
  // false if there is no thread to be had.
  void pause() { watch(kNoDeadline); }
  bool resume();

 private:
  bool watch(WaitClock::time_point deadline);

  Runtime& runtime_;
  std::vector<Limit> limits_;
  uint64_t last_id_ = kReplaceable;
  WaitClock::time_point watched_ = kNoDeadline;
};

}  // namespace tercel
