// Writes to the standard streams, and notices when that fails.

#include "engine/shell/output.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "engine/shell/descriptors.h"

namespace tercel::shell {
namespace {

// The agents of test262 write from threads of their own.
std::atomic<size_t> writes;
std::atomic<int> output_error;
std::atomic<bool> are_errors_lost;
std::atomic<tercel_runtime*> runtime_to_interrupt;

}  // namespace

tercel_status write_output(std::string_view text) {
  if (output_error != 0) return TERCEL_INTERRUPTED;
  ++writes;
  const Problem problem = write_all(STDOUT_FILENO, text);
  if (problem.error == 0) return problem.stop;
  output_error = problem.error;
  if (problem.error != EPIPE) complain("cannot write to standard output: " + problem.text);
  if (tercel_runtime* runtime = runtime_to_interrupt) tercel_interrupt(runtime);
  return TERCEL_INTERRUPTED;
}

void write_error(std::string_view text) {
  ++writes;
  const int error = write_all(STDERR_FILENO, text).error;
  if (error != 0 && error != EPIPE && error != EBADF) are_errors_lost = true;
}

void complain(std::string_view message) { write_error("tercel: " + std::string(message) + "\n"); }

std::optional<ExitStatus> output_failure() {
  if (output_error == 0) return std::nullopt;
  return output_error == EPIPE ? kExitSuccess : kExitError;
}

void interrupt_on_output_failure(tercel_runtime* runtime) { runtime_to_interrupt = runtime; }

bool has_lost_errors() { return are_errors_lost; }

size_t write_count() { return writes; }

bool is_output_smart_terminal() {
  const char* terminal = std::getenv("TERM");
  return terminal && std::strcmp(terminal, "dumb") != 0 && isatty(STDOUT_FILENO);
}

bool output_has_color() {
  const char* no_color = std::getenv("NO_COLOR");
  return !(no_color && *no_color) && is_output_smart_terminal();
}

}  // namespace tercel::shell
