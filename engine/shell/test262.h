#pragma once

// What test262 expects of a host.

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/shell/bindings.h"

namespace tercel::shell {

// The `$262` objects of a process, as test262's INTERPRETING.md defines them, and the agents that they start.
class Test262 {
 public:
  // Agents get the limits and tiers of `options`, and none of its hooks.
  explicit Test262(const tercel_options& options);
  // Interrupts the agents, and waits for them.
  ~Test262();

  // Defines `$262` in a context of the main runtime.
  tercel_status install(tercel_context* context, tercel_value* result = nullptr);

 private:
  // The memory of a SharedArrayBuffer, which the main runtime keeps, and an integer, which is a BigInt if its
  // text ends in `n`.
  struct Broadcast {
    tercel_bytes memory;
    std::string number;
  };

  // A thread with a runtime of its own.
  struct Agent {
    tercel_status receive_broadcast(tercel_context* context, const tercel_call_info& call, tercel_value*);

    Test262& owner;
    // These two are guarded by the owner's mutex. The runtime is null once the agent has ended.
    tercel_runtime* runtime;
    std::optional<Broadcast> inbox;
    std::thread thread;
  };

  tercel_status create_realm(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status start(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status broadcast(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status report(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status get_report(tercel_context* context, const tercel_call_info& call, tercel_value* result);

  void run_agent(Agent& agent, const std::string& source);
  // Blocks until `is_ready()`, which is asked under the mutex, or until the runtime is stopped.
  template <class Predicate>
  tercel_status wait_until(tercel_context* context, Predicate is_ready);

  tercel_options options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Agent> agents_;
  std::deque<std::string> reports_;
};

}  // namespace tercel::shell
