#pragma once

// The stack of the calling thread.

namespace tercel {

struct StackBounds {
  bool contains(const void* address) const { return address >= low && address < high; }

  char* low;
  char* high;
};

StackBounds find_native_stack();

// Zeroes the stack below the caller. The frames that are made there next have gaps that nothing writes, and
// the collector would take old words in them for references.
void clear_dead_stack();

}  // namespace tercel
