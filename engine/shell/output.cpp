#include "engine/shell/output.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

namespace tercel {
namespace {

// False, with errno set, on failure.
bool write_all(int descriptor, std::string_view text) {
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

}  // namespace tercel
