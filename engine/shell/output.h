#pragma once

// Standard output and standard error, and the exit status.

#include <optional>
#include <string_view>

#include "tercel/tercel.h"

namespace tercel::shell {

// The shell's exit statuses.
enum ExitStatus : int {
  kExitSuccess = 0,
  kExitError = 1,
  kExitUsage = 2,
  kExitMemoryLimit = 3,
  kExitTimeout = 124,
};

// Writes at once. On failure it gives the stop that must end the script.
tercel_status write_output(std::string_view text);
// Writes at once. A failure does not stop the script, but see has_lost_errors.
void write_error(std::string_view text);
// Writes "tercel: MESSAGE" as a line of standard error.
void complain(std::string_view message);

// Once standard output has failed, nothing more is written to it, and the shell should end with this status.
// It is success if the reader has gone; any other failure has had its message.
std::optional<ExitStatus> output_failure();
// Names the runtime to interrupt then, for the sake of hooks, which cannot return a stop. Null for none.
void interrupt_on_output_failure(tercel_runtime* runtime);
// Whether standard error has failed, other than by being closed at either end.
bool has_lost_errors();

// How many times the shell has written to either stream.
size_t write_count();

// Whether standard output is a terminal that takes escape codes.
bool is_output_smart_terminal();
// The same, and NO_COLOR is not set.
bool output_has_color();

}  // namespace tercel::shell
