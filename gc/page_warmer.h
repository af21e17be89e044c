#pragma once

// Has the second thread touch the memory that a growing heap will take next. The first touch of a huge page
// zeroes it, and in a virtual machine whose host has taken the page back, that lasts several milliseconds.

#include <span>

#include "engine/base/second_thread.h"
#include "gc/region.h"

namespace tercel {

class PageWarmer final : second_thread::Task {
 public:
  // It touches nothing past `reach` bytes.
  PageWarmer(Region& region, size_t reach) : region_(region), reach_(reach) {}
  PageWarmer(const PageWarmer&) = delete;
  PageWarmer& operator=(const PageWarmer&) = delete;
  ~PageWarmer() { second_thread::withdraw(*this); }

  // The heap has grown to so many bytes.
  void stay_ahead_of(size_t top);

 private:
  void run() override;

  Region& region_;
  size_t reach_;
  size_t warm_end_ = 0;
  std::span<char> next_;
};

}  // namespace tercel
