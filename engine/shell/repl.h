#pragma once

// The interactive prompt.

#include <functional>
#include <string>

#include "engine/shell/source_file.h"
#include "tercel/tercel.h"

namespace tercel::shell {

// What the prompt needs from the shell.
struct ReplHost {
  tercel_context* context;
  // The limit for each input; 0 for none.
  double timeout_ms;
  // Is told of each input before it runs, under the name that errors will give it.
  std::function<tercel_status(const Source&)> note_input;
  // Runs the jobs. An unhandled rejection counts as an exception.
  std::function<tercel_status()> run_jobs;
  // Tells the user of a failure. False if the prompt should end.
  std::function<bool(tercel_status)> report;
};

// Reads, evaluates and prints on a terminal, until the input ends.
void run_repl(const ReplHost& host);

}  // namespace tercel::shell
