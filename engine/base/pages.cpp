// Pages on Linux.

#include "engine/base/pages.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <initializer_list>

namespace tercel {
namespace {

size_t limit_of(int resource) {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// Growing a file past `ulimit -f` kills the process, so this gives -1 then.
int open_backing_file(size_t size) {
  if (limit_of(RLIMIT_FSIZE) < size) return -1;
  const int file = memfd_create("tercel-code", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) == 0) return file;
  close(file);
  return -1;
}

}  // namespace

size_t page_size() { return getpagesize(); }

// The kernel puts a process's auxiliary data near the top.
size_t address_space_size() { return std::bit_ceil(getauxval(AT_RANDOM)); }

size_t address_space_limit() { return limit_of(RLIMIT_AS); }

bool is_address_space_limited() {
  return address_space_limit() != SIZE_MAX || limit_of(RLIMIT_DATA) != SIZE_MAX;
}

void* map_lazily(size_t size) {
  // A mapping that is born locked is filled at once, unless nothing may touch it.
  void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  munlock(start, size);
  if (open_pages(start, size)) return start;
  munmap(start, size);
  return nullptr;
}

void unmap(void* start, size_t size) { munmap(start, size); }

bool open_pages(void* start, size_t size) { return mprotect(start, size, PROT_READ | PROT_WRITE) == 0; }

void close_pages(void* start, size_t size) { mprotect(start, size, PROT_NONE); }

// The system would round the size up, and so discard what lies after the range.
bool discard_pages(void* start, size_t size) {
  auto* const bytes = static_cast<char*>(start);
  const size_t before = std::min(size, -reinterpret_cast<uintptr_t>(start) % page_size());
  const size_t after = (size - before) % page_size();
  const size_t whole = size - before - after;
  if (whole > 0 && madvise(bytes + before, whole, MADV_DONTNEED) != 0) return false;
  std::memset(bytes, 0, before);
  std::memset(bytes + size - after, 0, after);
  return true;
}

void prefer_huge_pages(void* start, size_t size) { madvise(start, size, MADV_HUGEPAGE); }

// MADV_POPULATE_WRITE would hold up every mmap of the process meanwhile. This loses no other thread's write,
// which the thread sanitizer cannot know.
[[clang::disable_sanitizer_instrumentation]] void touch_pages(void* start, size_t size) {
  for (size_t offset = 0; offset < size; offset += page_size())
    __atomic_fetch_or(static_cast<volatile char*>(start) + offset, 0, __ATOMIC_RELAXED);
}

DoubleMapping::DoubleMapping(size_t size) : size_(size), writable_(MAP_FAILED) {
  // Linux perf looks for names in /tmp/perf-PID.map only if the memory is anonymous.
  executable_ = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (executable_ != MAP_FAILED) writable_ = mremap(executable_, 0, size, MREMAP_MAYMOVE);
  // Valgrind and emulators can map only a file twice, and some policies let only a file be run.
  if (const int file = writable_ == MAP_FAILED ? open_backing_file(size) : -1; file >= 0) {
    if (executable_ != MAP_FAILED) munmap(executable_, size);
    executable_ = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    writable_ = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
  }
  is_mapped_ = executable_ != MAP_FAILED && writable_ != MAP_FAILED && open_pages(writable_, size);
}

DoubleMapping::~DoubleMapping() {
  for (void* view : {writable_, executable_}) {
    if (view != MAP_FAILED) munmap(view, size_);
  }
}

}  // namespace tercel
