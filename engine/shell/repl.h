#pragma once

// The interactive prompt.

#include <functional>
#include <string>

#include "tercel/tercel.h"

namespace tercel::shell {

// What the prompt needs from the shell.
struct ReplHost {
  tercel_context* context;
  // The limit for each input; 0 for none.
  double timeout_ms;
  // Runs the jobs. An unhandled rejection counts as an exception.
  std::function<tercel_status()> run_jobs;
  // Tells the user of a failure. False if the prompt should end.
  std::function<bool(tercel_status)> report;
};

// Reads, evaluates and prints on a terminal, until the input ends.
void run_repl(const ReplHost& host);

}  // namespace tercel::shell
