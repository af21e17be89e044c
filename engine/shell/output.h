#pragma once

#include <string>
#include <string_view>

namespace tercel::shell {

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

// How many times the functions above have been called.
size_t write_count();

// Whether standard output is a terminal that takes colour, and NO_COLOR is not set.
bool output_has_color();

// Creates or replaces a file. Returns why that failed, or else "".
std::string write_file(const std::string& path, std::string_view data);

}  // namespace tercel::shell
