#pragma once

// One thread for the whole process, which stops scripts at their deadlines. A child of fork gets its own.

#include "engine/builtins/binary/waiters.h"

namespace tercel {

class Runtime;

// The time this many milliseconds from now, or kNoDeadline if that is too far off to matter.
WaitClock::time_point deadline_after(double milliseconds);

// A runtime's place on the watchdog's list.
class Timeout {
 public:
  explicit Timeout(Runtime& runtime) : runtime_(runtime) {}
  Timeout(const Timeout&) = delete;
  Timeout& operator=(const Timeout&) = delete;

  // Replaces the deadline, which must be kNoDeadline before the runtime is destroyed. False if there is no
  // thread to be had.
  bool set(WaitClock::time_point deadline);

 private:
  Runtime& runtime_;
  WaitClock::time_point deadline_ = kNoDeadline;
};

}  // namespace tercel
