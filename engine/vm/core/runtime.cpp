// Entering a runtime, and what it tells its host.

#include "engine/vm/core/runtime.h"

#include <algorithm>
#include <thread>

#include "engine/base/native_stack.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/tiers.h"

namespace tercel {

void Runtime::Entered::find_stack() {
  if (!thread_stack.high) thread_stack = find_native_stack();
  // A fiber's stack may lie inside the thread's.
  auto* const here = static_cast<char*>(__builtin_frame_address(0));
  const auto fiber = std::ranges::upper_bound(runtime_.fiber_stacks, here, {}, &StackBounds::high);
  const bool is_on_fiber = fiber != runtime_.fiber_stacks.end() && fiber->contains(here);
  const bool is_known = is_on_fiber || thread_stack.contains(here);
  // An unknown stack is taken to end here, which leaves room for no script.
  const StackBounds bounds = is_on_fiber ? *fiber
                             : is_known  ? thread_stack
                                         : StackBounds{here, here + sizeof *this};
  if (runtime_.scope_depth_ > 1) {
    if (bounds.low == runtime_.stack_.low) return;
    has_switched_ = true;
    LeftStack& left =
        runtime_.left_stacks_.emplace_front(LeftStack{{}, runtime_.stack_, runtime_.is_stack_unknown_});
    runtime_.heap.leave_stack(left.words, runtime_.stack_end_at_callback_);
  }
  runtime_.use_stack(bounds);
  runtime_.is_stack_unknown_ = !is_known;
}

void Runtime::Entered::switch_back() {
  const LeftStack& left = runtime_.left_stacks_.front();
  runtime_.use_stack(left.bounds);
  runtime_.is_stack_unknown_ = left.is_unknown;
  runtime_.stack_end_at_callback_ = left.words.end;
  runtime_.heap.return_to_stack();
  runtime_.left_stacks_.pop_front();
}

// The frames of both calls lie on one stack of the runtime's, so neither could go on.
void Runtime::fail_out_of_order() {
  std::fputs("tercel: a host function returned while a later call into its runtime was still waiting\n",
             stderr);
  std::abort();
}

StopReason Runtime::clear_stop() {
  stopping_ = false;
  String::restore_overdrawn_rope();
  if (stop_request == StopReason::kNone) return StopReason::kNone;
  // The thread that asked may not have raised the limit yet. If it did so later, every call would overflow.
  while (stack_limit != UINTPTR_MAX) std::this_thread::yield();
  stack_limit = reinterpret_cast<uintptr_t>(stack_end_) - options.stack_bytes;
  return stop_request.exchange(StopReason::kNone);
}

uint64_t Runtime::microseconds() const {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - birth_)
      .count();
}

void Runtime::trace(TraceEvent& event) const {
  event.time_us = microseconds();
  host->on_trace(event);
}

Realm& Runtime::current_realm() const {
  for (Frame* frame = top_frame; frame; frame = frame->caller()) {
    if (const InlineSite* site = frame->inline_site()) return site->code->realm();
    if (const auto* function = frame->callee.try_as<Function>()) return function->code()->realm();
    if (const auto* native = frame->callee.try_as<NativeFunction>()) return *native->realm;
  }
  return *host_realm;
}

}  // namespace tercel
