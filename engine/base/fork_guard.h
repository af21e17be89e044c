#pragma once

// Keeps `fork` from cutting short work that all threads share. A child has only the thread that forked, so
// it would wait forever for a lock, or for the first run of a static initializer, that another was inside.

#include <atomic>
#include <mutex>
#include "engine/base/process.h"

namespace tercel {

// While one exists, `fork` waits. They do not nest.
class ForkGuard {
 public:
  ForkGuard() { mutex_.lock(); }
  ~ForkGuard() { mutex_.unlock(); }
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;

 private:
  static inline std::mutex mutex_;
  static inline const int registered_ =
      on_fork([] { mutex_.lock(); }, [] { mutex_.unlock(); }, [] { mutex_.unlock(); });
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
