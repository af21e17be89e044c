#pragma once

// A strand is the calls in progress on one native stack, a thread's or a fiber's. One strand runs at a time,
// and its state is in the Runtime's own fields. Any number of others may wait in callbacks.
//
// The host does not say when it switches stacks. The runtime notices when the next call or return comes:
//
//     fiber A   calls a script, which calls the host, which switches to B
//     fiber B   enters. A's state is put aside, and B gets a VM stack of its own
//     fiber B   its script calls the host, which switches to A
//     fiber A   its callback returns. B's state is put aside, and A's comes back
//
// The collector scans both stacks of a strand that waits. A strand with no call in progress has no state.

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <list>

#include "engine/vm/core/runtime.h"

namespace tercel {

class Strands final : Root {
 public:
  explicit Strands(Runtime& runtime) : Root(runtime.heap), runtime_(runtime) {}
  ~Strands() override;

  // Whether the present strand is on a stack that `add_fiber` was given.
  static bool is_on_fiber(const Runtime& runtime);
  // Calls `visit` with the top frame of each strand, which may be null.
  static void for_each_top_frame(const Runtime& runtime, absl::FunctionRef<void(Frame*)> visit);

  // A strand is named by the lowest address of its native stack.
  void add_fiber(StackBounds bounds);
  // The calls that wait there are given up. False if it is no fiber's.
  bool remove_fiber(const void* strand);
  // Null if there is none.
  const StackBounds* fiber_overlapping(StackBounds bounds) const;

 private:
  friend class Runtime;

  // What the Runtime's fields held.
  struct Waiting {
    StackBounds bounds;
    uint32_t scope_depth;
    Frame* top_frame;
    Value* stack_end;
    Realm* host_realm;
    const RunningJob* running_job;
    Value kept_objects;
    Value join_stack;
    // The heap's list leads through these, in this order.
    Heap::WaitingStack vm_words;
    Heap::WaitingStack native_words;
  };
  using WaitingList = std::list<Waiting>;

  static void use_native_stack(Runtime& runtime, StackBounds bounds, bool is_known);
  void switch_to(const void* strand, StackBounds bounds, bool is_known);
  void put_aside();
  void bring_back(WaitingList::iterator waiting);
  void remove(WaitingList::iterator waiting);
  void use_vm_stack(Value* end);
  Value* take_vm_stack();
  void give_up_vm_stack(Value* end);
  void unmap_vm_stack(Value* end) const;
  void trace(Marker& marker) override;

  Runtime& runtime_;
  std::vector<StackBounds> fibers_;  // By address.
  WaitingList waiting_;              // The latest first.
  absl::flat_hash_map<const void*, WaitingList::iterator> by_name_;
  // The ends of the VM stacks that no strand has.
  std::vector<Value*> spare_stacks_;
  bool is_first_stack_spare_ = false;
  // The system has refused the present strand a VM stack, so no script can run on it.
  bool lacks_vm_stack_ = false;
};

}  // namespace tercel
