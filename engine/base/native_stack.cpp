// Asks the system where a thread's stack lies, and clears its unused part.

#include "engine/base/native_stack.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace tercel {

namespace {

// Deeper than the frames from a loop to the collector, and well within what a stack check leaves free.
constexpr size_t kClearedBytes = size_t{8} << 10;
// An unlimited stack still ends somewhere, and this is the least room that the kernel leaves for one.
constexpr rlim_t kMaxMainStackBytes = rlim_t{128} << 20;

struct MainStack {
  StackBounds bounds;
  bool is_exact;
};

// The kernel puts the program's name at the very top of the main thread's stack, though a loader may name
// another.
MainStack find_main_stack() {
  auto* name = reinterpret_cast<char*>(getauxval(AT_EXECFN));
  char* const end = name + std::strlen(name) + 1 + sizeof(void*);
  char* const high = end + -reinterpret_cast<uintptr_t>(end) % getpagesize();
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  // The kernel keeps a gap between a stack and the mapping below it.
  const rlim_t size = std::min(limit.rlim_cur, kMaxMainStackBytes - (rlim_t{1} << 20));
  return {{high - size / getpagesize() * getpagesize(), high}, high == end && size == limit.rlim_cur};
}

}  // namespace

StackBounds find_native_stack() {
  // For the main thread glibc reads /proc/self/maps, which is slow, and fails without /proc or a free
  // descriptor.
  const MainStack main_stack = find_main_stack();
  if (main_stack.is_exact && main_stack.bounds.contains(__builtin_frame_address(0))) return main_stack.bounds;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return main_stack.bounds;
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<char*>(low), static_cast<char*>(low) + size};
}

[[gnu::noinline]] __attribute__((no_sanitize("address"), no_stack_protector)) void clear_dead_stack() {
  char area[kClearedBytes];
  // Up to the frame pointer, so that the padding above the array is cleared too.
  const char* end = static_cast<char*>(__builtin_frame_address(0));
  explicit_bzero(area, end - area);
}

}  // namespace tercel
