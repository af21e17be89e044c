#pragma once

// The API's share of each strand (engine/vm/core/strands.h) other than the present one: its calls, its scopes
// of handles, its time limits, and a stop that is due to it.

#include <absl/container/flat_hash_map.h>

#include "engine/api/handles.h"
#include "engine/api/watchdog.h"
#include "engine/value/value_runtime.h"

namespace tercel {

class Embedding;
class HostContext;
class JobQueue;

class LeftStrands {
 public:
  LeftStrands(Embedding& embedding, JobQueue* idle_jobs) : embedding_(embedding), idle_jobs_(idle_jobs) {}

  void leave(const void* strand);
  void enter(const void* strand);
  // Its stack is gone.
  void forget(const void* strand);

  // Stops the calls that wait, when they go on. With a context, only those that do its work.
  void stop_calls(StopReason reason, const HostContext* context = nullptr);
  void remove_timeout(uint64_t id);
  void trace(Marker& marker) const;

 private:
  struct State {
    Handles::Scopes scopes;
    std::vector<Timeouts::Limit> limits;
    // The rest is only for one with calls.
    uint32_t call_depth = 0;
    HostContext* caller = nullptr;
    HostContext* running = nullptr;
    Value exception;
    uint32_t exception_context = 0;
    StopReason stop = StopReason::kNone;
    JobQueue* jobs = nullptr;
  };

  void put_calls_aside(State& state);

  Embedding& embedding_;
  JobQueue* idle_jobs_;  // Runtime::jobs between calls.
  absl::flat_hash_map<const void*, State> states_;
};

}  // namespace tercel
