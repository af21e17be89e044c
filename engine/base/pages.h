#pragma once

// Memory straight from the operating system. Addresses are those of whole pages.

#include <cstddef>
#include <cstdint>

namespace tercel {

size_t page_size();
// What a process can address: 128 TiB on most systems, but 512 GiB on some small devices.
size_t address_space_size();
// `ulimit -v`, or SIZE_MAX.
size_t address_space_limit();
// Whether that or `ulimit -d` is set.
bool is_address_space_limited();

// Zeroed memory that costs nothing until it is touched, even after mlockall(MCL_FUTURE). Null on failure.
void* map_lazily(size_t size);
void unmap(void* start, size_t size);
// Closed pages may not be touched. False if the system refuses.
bool open_pages(void* start, size_t size);
void close_pages(void* start, size_t size);
// Zeroes any range, and gives the whole pages in it back. False for pages that the host has locked.
bool discard_pages(void* start, size_t size);
void prefer_huge_pages(void* start, size_t size);
// Makes open pages resident. It changes no byte, so other threads may be using them.
void touch_pages(void* start, size_t size);

// The same memory at two addresses, so that none is both writable and executable. A child of fork shares it.
class DoubleMapping {
 public:
  explicit DoubleMapping(size_t size);
  DoubleMapping(const DoubleMapping&) = delete;
  DoubleMapping& operator=(const DoubleMapping&) = delete;
  ~DoubleMapping();

  // False if the system refuses executable memory.
  bool is_mapped() const { return is_mapped_; }
  size_t size() const { return size_; }
  uint8_t* writable() const { return static_cast<uint8_t*>(writable_); }
  uint8_t* executable() const { return static_cast<uint8_t*>(executable_); }

 private:
  size_t size_;
  void* writable_;
  void* executable_;
  bool is_mapped_;
};

}  // namespace tercel
