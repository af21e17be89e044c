// The stacks of the host's fibers, and what the API keeps for each stack.

#include "engine/api/stacks.h"

#include "engine/api/embedding.h"
#include "engine/vm/core/strands.h"

namespace tercel {

void LeftStrands::leave(const void* strand) {
  Embedding& self = embedding_;
  const bool has_limits = self.timeouts.has_any_for_fiber();
  if (self.call_depth == 0 && !self.handles.has_open_scope() && !has_limits) return;
  State& state = states_[strand];
  state.scopes = self.handles.exchange_scopes({});
  if (!has_limits && self.engine.stop_request == StopReason::kNone) return put_calls_aside(state);

  self.timeouts.pause();
  state.limits = self.timeouts.take_those_for_fiber();
  const StopReason reason = self.engine.stop_request;
  // A stop that has only been asked for goes to the next script that runs, unless its cause stays here.
  const bool is_closed = reason == StopReason::kInterrupt && self.running && !self.running->realm();
  if (self.call_depth > 0 && (self.engine.is_stopping() || is_closed)) {
    state.stop = self.engine.clear_stop();
  } else if (reason == StopReason::kTimeout && !self.timeouts.is_any_due()) {
    self.engine.clear_stop();
  }
  self.timeouts.resume();
  put_calls_aside(state);
}

void LeftStrands::put_calls_aside(State& state) {
  Embedding& self = embedding_;
  if (self.call_depth == 0) return;
  state.call_depth = std::exchange(self.call_depth, 0);
  state.caller = std::exchange(self.caller, nullptr);
  state.running = std::exchange(self.running, nullptr);
  state.jobs = std::exchange(self.engine.jobs, idle_jobs_);
  state.exception = std::exchange(self.exception, {});
  state.exception_context = self.exception_context;
}

void LeftStrands::enter(const void* strand) {
  auto node = states_.extract(strand);
  if (!node) return;
  State& state = node.mapped();
  Embedding& self = embedding_;
  self.handles.exchange_scopes(std::move(state.scopes));
  if (state.call_depth > 0) {
    self.call_depth = state.call_depth;
    self.caller = state.caller;
    self.work_for(state.running, state.jobs);
    // Otherwise a callback may pass on the exception of a call that it had another thread make.
    if (!state.exception.is_undefined()) {
      self.exception = state.exception;
      self.exception_context = state.exception_context;
    }
  }
  if (state.stop != StopReason::kNone) std::ignore = self.engine.stop(state.stop);
  if (state.limits.empty()) return;
  for (const Timeouts::Limit& limit : state.limits) self.timeouts.add(limit);
  if (self.timeouts.is_any_due()) self.engine.request_stop(StopReason::kTimeout);
  self.timeouts.resume();
}

void LeftStrands::forget(const void* strand) {
  const auto node = states_.extract(strand);
  if (!node) return;
  for (const tercel_value handle : node.mapped().scopes.handles) embedding_.handles.release(handle);
}

void LeftStrands::stop_calls(StopReason reason, const HostContext* context) {
  for (auto& [strand, state] : states_) {
    if (state.call_depth > 0 && (!context || state.running == context)) state.stop = reason;
  }
}

void LeftStrands::remove_timeout(uint64_t id) {
  for (auto& [strand, state] : states_)
    std::erase_if(state.limits, [&](const Timeouts::Limit& limit) { return limit.id == id; });
}

void LeftStrands::trace(Marker& marker) const {
  for (const auto& [strand, state] : states_) marker.mark(state.exception);
}

}  // namespace tercel

using namespace tercel;

void tercel_add_stack(tercel_runtime* runtime, void* start, size_t size) {
  Strands& strands = Embedding::of(runtime).engine.strands();
  const StackBounds added{static_cast<char*>(start), static_cast<char*>(start) + size};
  while (const StackBounds* old = strands.fiber_overlapping(added)) {
    if (old->low == added.low && old->high == added.high) return;
    // A stack that lay there before is gone.
    tercel_remove_stack(runtime, old->low);
  }
  strands.add_fiber(added);
}

void tercel_remove_stack(tercel_runtime* runtime, void* start) {
  Embedding& embedding = Embedding::of(runtime);
  const Runtime::Entered entered(embedding.engine);
  if (embedding.engine.strands().remove_fiber(start)) embedding.left_strands.forget(start);
}
