#pragma once

#include <string_view>

namespace tercel {

// The shell's exit statuses.
enum ExitStatus : int {
  kExitSuccess = 0,
  kExitError = 1,
  kExitUsage = 2,
  kExitMemoryLimit = 3,
  kExitTimeout = 124,
};

// Writes at once. If the reader has gone the process ends quietly; on any other failure it ends with a
// message.
void write_output(std::string_view text);
// Writes at once, and ignores failure.
void write_error(std::string_view text);
// Writes "tercel: MESSAGE" as a line of standard error.
void complain(std::string_view message);

}  // namespace tercel
