// Finds the stack that the host has come on, and switches the runtime to that stack's calls.

#include "engine/vm/core/strands.h"

#include <algorithm>

#include "engine/base/pages.h"
#include "engine/vm/core/host.h"
#include "gc/root_scan.h"

namespace tercel {

namespace {

// Each keeps the pages that it has touched. A new one costs two system calls and a fault.
constexpr size_t kMaxSpareStacks = 64;

size_t mapping_size(const Runtime& runtime) { return Runtime::kStackSlack + runtime.options.stack_bytes; }

}  // namespace

void Runtime::find_strand() {
  if (!thread_stack.high) thread_stack = find_native_stack();
  auto* const here = static_cast<char*>(__builtin_frame_address(0));
  // A fiber's stack may lie inside the thread's.
  const StackBounds* fiber = strands_ ? strands_->fiber_overlapping({here, here + 1}) : nullptr;
  const bool is_known = fiber || thread_stack.contains(here);
  // An unknown stack is taken to end here, which leaves room for no script. So no call waits on one, and they
  // can all be one strand.
  const StackBounds bounds = fiber      ? *fiber
                             : is_known ? thread_stack
                                        : StackBounds{here, here + sizeof(Entered)};
  const void* const strand = is_known ? bounds.low : static_cast<const void*>(this);
  if (!strand_) strand_ = strand;

  const bool wants_vm_stack = strands_ && strands_->lacks_vm_stack_ && scope_depth_ == 0;
  if (strand != strand_ || wants_vm_stack) {
    char* const outer_base = std::exchange(heap_base, heap.base());
    strands().switch_to(strand, bounds, is_known);
    heap_base = outer_base;
  } else if (scope_depth_ == 0) {
    Strands::use_native_stack(*this, bounds, is_known);
  }
  const bool is_usual = is_known && (!strands_ || (strands_->fibers_.empty() && !strands_->lacks_vm_stack_));
  usual_stack_ = is_usual ? strand : nullptr;
}

void Runtime::return_to(const void* strand) {
  const auto waiting = strands_->by_name_.find(strand);
  // Otherwise the host has resumed a fiber whose stack it had removed.
  TERCEL_CHECK(waiting != strands_->by_name_.end());
  strands_->switch_to(strand, waiting->second->bounds, true);
}

Strands& Runtime::strands() {
  if (!strands_) strands_.reset(new Strands(*this));
  return *strands_;
}

bool Runtime::has_waiting_calls() const { return strands_ && !strands_->waiting_.empty(); }

void Runtime::DeleteStrands::operator()(Strands* strands) const { delete strands; }

Strands::~Strands() {
  unmap_vm_stack(runtime_.strand_stack_end_);
  for (const Waiting& waiting : waiting_) unmap_vm_stack(waiting.stack_end);
  for (Value* end : spare_stacks_) unmap_vm_stack(end);
}

bool Strands::is_on_fiber(const Runtime& runtime) {
  const StackBounds* fiber = runtime.strands_ ? runtime.strands_->fiber_overlapping(runtime.stack_) : nullptr;
  return fiber && fiber->low == runtime.strand_;
}

void Strands::for_each_top_frame(const Runtime& runtime, absl::FunctionRef<void(Frame*)> visit) {
  visit(runtime.top_frame);
  if (!runtime.strands_) return;
  for (const Waiting& waiting : runtime.strands_->waiting_) visit(waiting.top_frame);
}

void Strands::add_fiber(StackBounds bounds) {
  fibers_.insert(std::ranges::upper_bound(fibers_, bounds.low, {}, &StackBounds::low), bounds);
  runtime_.usual_stack_ = nullptr;
}

bool Strands::remove_fiber(const void* strand) {
  const auto fiber =
      std::ranges::lower_bound(fibers_, static_cast<const char*>(strand), {}, &StackBounds::low);
  if (fiber == fibers_.end() || fiber->low != strand) return false;
  fibers_.erase(fiber);
  const auto found = by_name_.find(strand);
  if (found == by_name_.end()) return true;
  const Waiting& waiting = *found->second;
  RootScan(runtime_.heap).destroy_roots_within(waiting.bounds.low, waiting.bounds.high);
  give_up_vm_stack(waiting.stack_end);
  remove(found->second);
  return true;
}

const StackBounds* Strands::fiber_overlapping(StackBounds bounds) const {
  const auto fiber = std::ranges::upper_bound(fibers_, bounds.low, {}, &StackBounds::high);
  return fiber != fibers_.end() && fiber->low < bounds.high ? &*fiber : nullptr;
}

void Strands::use_native_stack(Runtime& runtime, StackBounds bounds, bool is_known) {
  runtime.stack_ = bounds;
  runtime.is_stack_unknown_ = !is_known;
  runtime.native_stack_limit = reinterpret_cast<uintptr_t>(bounds.low) + Runtime::kNativeStackReserve;
}

void Strands::switch_to(const void* strand, StackBounds bounds, bool is_known) {
  Runtime& self = runtime_;
  if (self.host) self.host->leave_strand(self.strand_);
  if (self.scope_depth_ > 0) {
    put_aside();
  } else if (!lacks_vm_stack_) {
    give_up_vm_stack(self.strand_stack_end_);
  }

  self.strand_ = strand;
  self.usual_stack_ = nullptr;
  use_native_stack(self, bounds, is_known);
  if (const auto waiting = by_name_.find(strand); waiting != by_name_.end()) {
    bring_back(waiting->second);
  } else {
    use_vm_stack(take_vm_stack());
  }
  if (self.host) self.host->enter_strand(strand);
}

void Strands::put_aside() {
  Runtime& self = runtime_;
  const Value* const vm_top = self.stack_top();
  Waiting& waiting = waiting_.emplace_front(Waiting{.bounds = self.stack_,
                                                    .scope_depth = std::exchange(self.scope_depth_, 0),
                                                    .top_frame = std::exchange(self.top_frame, nullptr),
                                                    .stack_end = lacks_vm_stack_ ? nullptr : self.stack_end(),
                                                    .host_realm = std::exchange(self.host_realm, nullptr),
                                                    .running_job = std::exchange(self.running_job, nullptr),
                                                    .kept_objects = std::exchange(self.kept_objects, {}),
                                                    .join_stack = std::exchange(self.join_stack, {})});
  by_name_[self.strand_] = waiting_.begin();
  self.heap.leave_stack(waiting.native_words, self.stack_end_at_callback_);
  self.heap.set_stack_origin(self.stack_end());
  self.heap.leave_stack(waiting.vm_words, vm_top);
  self.heap.set_stack_origin(nullptr);
}

void Strands::bring_back(WaitingList::iterator waiting) {
  Runtime& self = runtime_;
  self.scope_depth_ = waiting->scope_depth;
  self.top_frame = waiting->top_frame;
  self.host_realm = waiting->host_realm;
  self.running_job = waiting->running_job;
  self.kept_objects = waiting->kept_objects;
  self.join_stack = waiting->join_stack;
  self.stack_end_at_callback_ = waiting->native_words.end;
  use_vm_stack(waiting->stack_end);
  const void* const origin = waiting->native_words.origin;
  remove(waiting);
  self.heap.set_stack_origin(origin);
}

void Strands::remove(WaitingList::iterator waiting) {
  if (waiting == waiting_.begin()) {
    // Of the heap's list only the first can be taken off, and that changes the origin. So the present origin
    // is put where it is taken from.
    Heap::WaitingStack present;
    runtime_.heap.leave_stack(present, nullptr);
    present.next = waiting->native_words.next;
    runtime_.heap.return_to_stack();
  } else {
    std::prev(waiting)->native_words.next = waiting->native_words.next;
  }
  by_name_.erase(waiting->bounds.low);
  waiting_.erase(waiting);
}

// Without one, every check of the native stack fails.
void Strands::use_vm_stack(Value* end) {
  Runtime& self = runtime_;
  lacks_vm_stack_ = !end;
  if (lacks_vm_stack_) self.native_stack_limit = reinterpret_cast<uintptr_t>(self.stack_.high);
  uintptr_t old_limit = reinterpret_cast<uintptr_t>(self.strand_stack_end_) - self.options.stack_bytes;
  self.strand_stack_end_ = end ? end : self.stack_end_;
  // A request to stop may raise the limit at any moment, and then it stays so.
  self.stack_limit.compare_exchange_strong(
      old_limit, reinterpret_cast<uintptr_t>(self.strand_stack_end_) - self.options.stack_bytes);
}

Value* Strands::take_vm_stack() {
  if (std::exchange(is_first_stack_spare_, false)) return runtime_.stack_end_;
  if (!spare_stacks_.empty()) {
    Value* const end = spare_stacks_.back();
    spare_stacks_.pop_back();
    return end;
  }
  auto* const start = static_cast<Value*>(map_lazily(mapping_size(runtime_)));
  return start ? start + mapping_size(runtime_) / sizeof(Value) : nullptr;
}

void Strands::give_up_vm_stack(Value* end) {
  if (end == runtime_.stack_end_) {
    is_first_stack_spare_ = true;
  } else if (end && spare_stacks_.size() < kMaxSpareStacks) {
    spare_stacks_.push_back(end);
  } else {
    unmap_vm_stack(end);
  }
}

void Strands::unmap_vm_stack(Value* end) const {
  if (end && end != runtime_.stack_end_)
    unmap(end - mapping_size(runtime_) / sizeof(Value), mapping_size(runtime_));
}

void Strands::trace(Marker& marker) {
  for (const Waiting& waiting : waiting_)
    marker.mark_all(waiting.host_realm, waiting.kept_objects, waiting.join_stack);
}

}  // namespace tercel
