#pragma once

// The core's way up to the tiers.

#include "engine/object/frame.h"
#include "engine/regexp/regexp.h"
#include "engine/vm/core/trace_event.h"

namespace tercel {

class Marker;
class Snapshot;

// All that the core knows of the tiers, apart from each function's entry pointer.
class Tiers {
 public:
  virtual ~Tiers() = default;

  // The entry of a function that has never been called.
  virtual Entry first_entry() const = 0;
  // Null where patterns get no machine code.
  virtual regexp::Translator pattern_translator() const = 0;
  // Continues a frame that has been put back on the stack, at the target of a SaveFrame.
  virtual Value resume(Frame* frame, Instruction* save_frame) = 0;
  // Something that the optimized code with this id relies on has changed.
  virtual void invalidate(uint32_t code_id, const Explanation& why) = 0;
  // Throws away all of a function's optimized code.
  virtual void discard_all(FunctionCode& code, const Explanation& why) = 0;
  // Points a function's entries at its best code.
  virtual void update_entry(FunctionCode& code) = 0;

  // Gives up the compiles that are charged to the memory limit, and says whether there were any.
  virtual bool release_memory() = 0;
  // Passes the slots of the VM stack that may yet be read to Heap::consider.
  virtual void scan_live_slots() = 0;
  // Has each running loop go on in a fresh native frame, so that no stale word there outlasts it.
  virtual void restart_loops() = 0;
  virtual void trace_roots(Marker& marker) = 0;
  // For a function that has `tiers`; the second also for one that has `memo`.
  virtual void trace_code(FunctionCode& code, Marker& marker) = 0;
  virtual void release_code(FunctionCode& code) = 0;

  // Before a savepoint, waits for the compiles that have begun; before a rewind, gives them up.
  virtual void settle(bool finishes_compiles) = 0;
  // At a savepoint. The second is for each function that has bytecode.
  virtual void save(Snapshot& snapshot) = 0;
  virtual void save_code(FunctionCode& code, Snapshot& snapshot) = 0;
};

}  // namespace tercel
