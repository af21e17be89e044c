// Which page is touched, and when.

#include "gc/page_warmer.h"

#include <algorithm>
#include <cstdint>

#include "engine/base/pages.h"

namespace tercel {

namespace {

constexpr size_t kHugePageSize = size_t{2} << 20;
// A page that is touched and never used is waste, so the heap must have shown that it grows, and only a small
// share of it lies ahead. A large one grows by several pages at a time, faster than they can be touched.
constexpr size_t kMinTop = size_t{8} << 20;
constexpr size_t kTopPerLead = 24;
constexpr size_t kMaxLead = size_t{16} << 20;

}  // namespace

void PageWarmer::stay_ahead_of(size_t top) {
  const size_t lead = std::clamp(top / kTopPerLead, kHugePageSize, kMaxLead);
  if (top < kMinTop || top + lead <= warm_end_ || top + 2 * lead > reach_ || second_thread::has(*this))
    return;
  const size_t next_page = top + -reinterpret_cast<uintptr_t>(region_.start + top) % kHugePageSize;
  const size_t begin = std::max(warm_end_, next_page);
  next_ = {region_.start + begin, kHugePageSize};
  // If it is only busy, the next block brings another try.
  if (!second_thread::can_help() || !region_.open(begin + kHugePageSize) || second_thread::offer(*this))
    warm_end_ = begin + kHugePageSize;
}

void PageWarmer::run() { touch_pages(next_.data(), next_.size()); }

}  // namespace tercel
