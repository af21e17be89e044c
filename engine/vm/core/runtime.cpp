// Ending a stop, and what a runtime tells its host.

#include "engine/vm/core/runtime.h"

#include <thread>

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/tiers.h"

namespace tercel {

StopReason Runtime::clear_stop() {
  stopping_ = false;
  String::restore_overdrawn_rope();
  if (stop_request == StopReason::kNone) return StopReason::kNone;
  // The thread that asked may not have raised the limit yet. If it did so later, every call would overflow.
  while (stack_limit != UINTPTR_MAX) std::this_thread::yield();
  stack_limit = reinterpret_cast<uintptr_t>(strand_stack_end_) - options.stack_bytes;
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
