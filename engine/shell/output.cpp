#include "engine/shell/output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace tercel::shell {
namespace {

std::atomic<size_t> writes;

// False, with errno set, on failure.
bool write_all(int descriptor, std::string_view text) {
  if (descriptor <= STDERR_FILENO) ++writes;
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // A parent such as Node may leave its pipes non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

void write_output(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return;
  const int failure = errno;
  if (failure == EPIPE) std::_Exit(kExitSuccess);
  complain(std::string("cannot write to standard output: ") + std::strerror(failure));
  std::_Exit(kExitError);
}

void write_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void complain(std::string_view message) { write_error("tercel: " + std::string(message) + "\n"); }

size_t write_count() { return writes; }

bool output_has_color() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return !(no_color && *no_color) && terminal && std::strcmp(terminal, "dumb") != 0 && isatty(STDOUT_FILENO);
}

std::string write_file(const std::string& path, std::string_view data) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) return std::strerror(errno);
  std::string problem = write_all(descriptor, data) ? "" : std::strerror(errno);
  if (close(descriptor) != 0 && problem.empty()) problem = std::strerror(errno);
  return problem;
}

}  // namespace tercel::shell
