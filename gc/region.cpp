#include <sys/mman.h>

#include <algorithm>

#include "gc/heap.h"

namespace tercel {

namespace {

constexpr size_t kMaxRegionSize = (size_t{1} << (32 + kCellShift)) - kRegionBias;
constexpr size_t kMinRegionSize = size_t{64} << 20;
// Allocations that cannot fail go on past the limit until the next poll, and free memory may be
// fragmented, so the region is several times the limit.
constexpr size_t kLimitMultiple = 8;
constexpr size_t kReserve = size_t{512} << 20;

}  // namespace

Region Region::reserve(size_t limit) {
  size_t size = std::min(std::min(limit, kMaxRegionSize) * kLimitMultiple + kReserve, kMaxRegionSize);
  for (bool limited = false; size >= kMinRegionSize; size /= 2, limited = true) {
    size &= ~(kOwnerSize - 1);
    void* start =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) continue;
    if (!limited) return {static_cast<char*>(start), size};
    // The address space is short: leave half of what was found to the host and to the side tables.
    const size_t kept = (size / 2) & ~(kOwnerSize - 1);
    munmap(static_cast<char*>(start) + kept, size - kept);
    return {static_cast<char*>(start), kept};
  }
  return {};
}

void Region::release() const { munmap(start, size); }

}  // namespace tercel
