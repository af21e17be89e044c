#pragma once

// The native stack is scanned conservatively, so a dead register or an unwritten gap in a frame keeps
// whatever its old word names. That is harmless for a moment, but a frame that runs a loop may last for ever,
// and one word that names a node of a linked queue keeps every later node:
//
//   let node = head;  for (;;) node = node.next;      // `head` is still in a machine register
//
// So while the heap grows, each running loop is restarted now and then. Optimized code exits, which leaves
// only its live values, in the frame. Then the registers and the stack are zeroed, and the loop is entered
// again.

#include <absl/container/flat_hash_set.h>

#include "tiers/interpreter/upcalls.h"

namespace tercel {

class LoopRestarts {
 public:
  // Asks each frame that is in a loop to come to an exit or a back-edge soon.
  void request();
  // `next` is how the frame would go on, and the result how it does.
  Continuation at_back_edge(Frame* frame, const Instruction* loop, Continuation next) {
    return waiting_.empty() || waiting_.erase(frame) == 0 ? next : restart(frame, loop, next);
  }
  // Goes on as `next` does, with no old word in the registers or below the stack pointer.
  Continuation on_clean_stack(Continuation next);

 private:
  Continuation restart(Frame* frame, const Instruction* loop, Continuation next);

  // Those in the lower tiers. One that has returned meanwhile does no harm.
  absl::flat_hash_set<const Frame*> waiting_;
  Continuation next_;
};

}  // namespace tercel
