#pragma once

// The global `process`: the few parts of Node's that packages use without asking first.

#include <deque>

#include "engine/shell/command_line.h"
#include "engine/shell/system_module.h"

namespace tercel::shell {

class ProcessObject {
 public:
  ProcessObject(const CommandLine& command, SystemModule& system) : command_(command), system_(system) {}

  // Defines the global, which is made on first touch.
  tercel_status install(tercel_context* context);
  // Runs the callbacks of `nextTick`. A job does so too, for those that come from jobs and timers.
  tercel_status run_ticks(tercel_context* context);
  // After a stop, which drops the jobs.
  void drop_ticks(tercel_context* context);
  // What `process.exitCode` has been set to.
  std::optional<int> exit_code() const { return exit_code_; }

 private:
  tercel_status create(tercel_context* context, tercel_value* result);

  tercel_status get_global(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status get_exit_code(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status set_exit_code(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status exit(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status next_tick(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status run_ticks_in_job(tercel_context* context, const tercel_call_info& call, tercel_value* result);

  const CommandLine& command_;
  SystemModule& system_;
  std::optional<tercel_value> object_;
  std::optional<int> exit_code_;
  tercel_value queue_microtask_{};
  // Each is an array of a callback and its arguments.
  std::deque<tercel_value> ticks_;
  bool is_job_queued_ = false;
};

}  // namespace tercel::shell
