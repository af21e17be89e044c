#pragma once

// Finds the roots: those that the client and each Root name, and whatever the native stacks may refer to.

#include "gc/heap.h"

namespace tercel {

class RootScan {
 public:
  explicit RootScan(Heap& heap) : heap_(heap) {}

  // The native stack is in use from here up, and holds the registers.
  void set_stack_end(const void* end) { stack_end_ = end; }
  void consider(uint32_t index);

  void trace(Marker& marker);
  // See the functions of Root with the same names.
  void begin_tracing_ahead(Marker& marker);
  bool trace_ahead(Marker& marker, Deadline& deadline) const;
  void sweep(const Marker& marker) const;
  // Ends each Root in this part of a native stack, whose frames will never return.
  void destroy_roots_within(const void* begin, const void* end) const;

 private:
  void trace_stacks(Marker& marker);
  void scan_words(const void* begin, const void* end);

  Heap& heap_;
  const void* stack_end_ = nullptr;
  std::vector<uint32_t> ambiguous_;
};

}  // namespace tercel
