#pragma once

// Keeps `fork` from cutting short work that all threads share. A child has only the thread that forked, so
// it would wait forever for a lock, or for the first run of a static initializer, that another was inside.

#include <atomic>
#include <mutex>
#include <thread>
#include "engine/base/process.h"

namespace tercel {

// While one exists, `fork` waits. Threads may hold these side by side, and a ForkGuard inside, but no other
// lock that `fork` takes. They do not nest.
class SharedForkGuard {
 public:
  SharedForkGuard() {
    for (++holders_; forks_ != 0; ++holders_) {
      --holders_;
      std::this_thread::yield();
    }
  }
  ~SharedForkGuard() { --holders_; }
  SharedForkGuard(const SharedForkGuard&) = delete;
  SharedForkGuard& operator=(const SharedForkGuard&) = delete;

 private:
  friend class ForkGuard;

  static inline std::atomic<int> holders_;
  static inline std::atomic<int> forks_;
};

// The same for one thread at a time.
class ForkGuard {
 public:
  ForkGuard() { mutex_.lock(); }
  ~ForkGuard() { mutex_.unlock(); }
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;

 private:
  static void before_fork() {
    ++SharedForkGuard::forks_;
    while (SharedForkGuard::holders_ != 0) std::this_thread::yield();
    mutex_.lock();
  }
  static void in_parent() {
    mutex_.unlock();
    --SharedForkGuard::forks_;
  }
  static void in_child() {
    mutex_.unlock();
    SharedForkGuard::holders_ = SharedForkGuard::forks_ = 0;
  }

  static inline std::mutex mutex_;
  static inline const int registered_ = on_fork(before_fork, in_parent, in_child);
};

// A static local for what is slow to make: calls the lambda once in the process, and never frees its result.
template <class Lambda>
const auto& made_once(Lambda make) {
  static std::atomic<const decltype(make())*> made;
  if (!made) [[unlikely]] {
    const ForkGuard guard;
    if (!made) made = new auto(make());
  }
  return *made.load();
}

}  // namespace tercel
