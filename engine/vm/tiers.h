#pragma once

#include "engine/vm/frame.h"
#include "engine/vm/trace_event.h"

namespace tercel {

class Marker;

// All that the core knows of the tiers, apart from each function's entry pointer.
class Tiers {
 public:
  virtual ~Tiers() = default;

  // The entry of a function that has never been called.
  virtual Entry first_entry() const = 0;
  // Continues a frame that has been put back on the stack, at a jump target.
  virtual Value resume(Frame* frame, const Instruction* instruction) = 0;
  // Something that the optimized code with this id relies on has changed.
  virtual void invalidate(uint32_t code_id, const Explanation& why) = 0;
  // These two are for while a memo table is open. The first is told of each call that a pure function is
  // about to make, with where the frame will lie.
  virtual void check_memo_call(Value callee, const Frame* frame) = 0;
  virtual void drop_memo_table(Reason reason, Value culprit) = 0;

  // Gives up the compiles that are charged to the memory limit, and says whether there were any.
  virtual bool release_memory() = 0;
  // Passes the slots of the VM stack that may yet be read to Heap::consider.
  virtual void scan_live_slots() = 0;
  // Has each running loop go on in a fresh native frame, so that no stale word there outlasts it.
  virtual void restart_loops() = 0;
  virtual void trace_roots(Marker& marker) = 0;
  // For a function that has `tier_data`; the second also for one that has `memo_data`.
  virtual void trace_code(FunctionCode& code, Marker& marker) = 0;
  virtual void release_code(FunctionCode& code) = 0;
};

}  // namespace tercel
