// Reserves the address space of a heap.

#include "gc/region.h"

#include <algorithm>
#include <atomic>

#include "engine/base/pages.h"
#include "gc/block_space.h"

namespace tercel {

namespace {

constexpr size_t kMaxRegionSize = (size_t{1} << (32 + kCellShift)) - kRegionBias;
constexpr size_t kMinRegionSize = size_t{16} << 20;
// Free memory may be fragmented, so the region is several times the limit.
constexpr size_t kLimitMultiple = 8;
constexpr size_t kSpareSize = size_t{512} << 20;
// Three of the longest strings.
constexpr size_t kMaxReserveSize = size_t{6} << 30;
// Sizes are multiples of a huge page.
constexpr size_t kStep = size_t{2} << 20;

// Marks are read at random. Past this much heap, misses in the page tables take most of a marking's time, so
// its further marks lie in huge pages.
constexpr size_t kHugeMarksFrom = size_t{512} << 20;

constexpr size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }
size_t mark_bytes(size_t size) { return ((kRegionBias + size) >> kCellShift) / 8; }
size_t card_bytes(size_t size) { return size / kCardSize / 8; }
size_t block_bytes(size_t size) { return size / kBlockSize * sizeof(Block); }
size_t with_tables(size_t size) {
  return size + 2 * round_up(mark_bytes(size), kStep) + round_up(card_bytes(size), kStep) +
         round_up(block_bytes(size), kStep);
}

std::atomic<size_t> reserved_bytes;

// The first regions may take a 32nd of the address space each, and the share halves with each twelfth that is
// gone. So even 39 bits hold a thousand, while with 47 some 2,700 have the greatest size.
size_t fair_share() {
  const size_t space = address_space_size();
  return std::max(space / 32 >> reserved_bytes / (space / 12), kMinRegionSize);
}

// Null unless the system would let all of it be used.
char* map_closed(size_t size) {
  auto* start = static_cast<char*>(map_lazily(size));
  if (start) close_pages(start, size);
  return start;
}

}  // namespace

Region Region::reserve(size_t limit) {
  size_t size = std::min(std::min(limit, kMaxRegionSize) * kLimitMultiple + kSpareSize, kMaxRegionSize);
  size = std::min(size, fair_share());
  for (bool is_short = is_address_space_limited(); size >= kMinRegionSize;
       size -= size / 8, is_short = true) {
    size = size / kStep * kStep;
    // Where the address space is short, a third of what is found stays for the host, malloc and threads.
    const size_t kept = with_tables(size);
    const size_t left = is_short ? kept / 2 : 0;
    Region region{map_closed(kept + left), size};
    if (!region.start) continue;
    reserved_bytes += kept;
    if (left > 0) unmap(region.start + kept, left);
    if (region.open(kOwnerSize)) return region;
    region.release();
  }
  return {};
}

void Region::release() const {
  unmap(start, with_tables(size));
  reserved_bytes -= with_tables(size);
}

bool Region::open(size_t bytes) {
  if (bytes <= open_size) return true;
  const size_t wanted = std::min(size, round_up(bytes + bytes / 8, 2 * kStep));
  // A huge page must be open as a whole when it is first touched.
  // BlockSpace reads a word of marks at any byte.
  const size_t marks =
      mark_bytes(wanted < kHugeMarksFrom ? wanted : std::min(size, wanted + kHugeMarksFrom / 2)) +
      sizeof(uint64_t);
  if (!open_pages(start, wanted) || !open_pages(old_mark_table(), marks) ||
      !open_pages(reached_mark_table(), marks) || !open_pages(card_table(), card_bytes(wanted)) ||
      !open_pages(block_table(), block_bytes(wanted)))
    return false;
  if (wanted > kHugeMarksFrom) {
    for (char* table : {old_mark_table(), reached_mark_table()})
      prefer_huge_pages(table + mark_bytes(kHugeMarksFrom), marks - mark_bytes(kHugeMarksFrom));
  }
  open_size = wanted;
  return true;
}

char* Region::reached_mark_table() const { return old_mark_table() + round_up(mark_bytes(size), kStep); }

char* Region::card_table() const { return reached_mark_table() + round_up(mark_bytes(size), kStep); }

char* Region::block_table() const { return card_table() + round_up(card_bytes(size), kStep); }

size_t Region::reserve_size() const { return std::min(size / 2, kMaxReserveSize); }

size_t Region::greatest_limit() const { return std::max(size / 3, size - reserve_size() / 3 * 4); }

}  // namespace tercel
