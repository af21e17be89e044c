#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "engine/builtins/binary/waiters.h"

namespace tercel {

class Runtime;

// The time this many milliseconds from now, or kNoDeadline if that is too far off to matter.
WaitClock::time_point deadline_after(double milliseconds);

// A thread that stops a runtime's script at a deadline.
class Watchdog {
 public:
  explicit Watchdog(Runtime& runtime) : runtime_(runtime), thread_([this] { watch(); }) {}
  ~Watchdog();

  // Replaces the deadline, and withdraws a stop that the old one has requested in vain.
  void set_deadline(WaitClock::time_point deadline);

 private:
  void watch();

  Runtime& runtime_;
  std::mutex mutex_;
  std::condition_variable changed_;
  WaitClock::time_point deadline_ = kNoDeadline;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace tercel
