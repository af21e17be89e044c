// Reading and writing file descriptors, with waits that a stop can end.

#include "engine/shell/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>

namespace tercel::shell {
namespace {

// Past the limit the alarm repeats, since one that comes just before a call does not wake it.
constexpr timeval kAlarmInterval = {0, 10'000};
// About thirty years, which the timer can still hold.
constexpr double kLongestLimitMs = 1e12;

std::atomic<tercel_status> pending_stop = TERCEL_OK;
std::atomic<bool> has_timed_out;
bool has_alarm = false;

// What is wrong with trying a call again.
Problem check_wait() {
  const tercel_status stop = pending_stop;
  if (stop == TERCEL_OK) return {};
  if (stop == TERCEL_TIMEOUT) has_timed_out = true;
  return Problem::from_stop(stop);
}

// After a call has failed: waits until it is worth another try, or says why it is not.
Problem prepare_retry(int descriptor, short event) {
  if (errno == EAGAIN) {
    // A parent such as Node may leave its pipes non-blocking.
    pollfd ready{descriptor, event, 0};
    poll(&ready, 1, -1);
  } else if (errno != EINTR) {
    return Problem::from_errno();
  }
  return check_wait();
}

}  // namespace

Problem Problem::from_errno() { return from_error(errno); }

Problem Problem::from_error(int error) { return {.text = std::strerror(error), .error = error}; }

Problem Problem::from_stop(tercel_status stop) {
  return {.text = stop == TERCEL_TIMEOUT        ? "the timeout came first"
                  : stop == TERCEL_MEMORY_LIMIT ? "it does not fit the memory limit"
                                                : "interrupted",
          .stop = stop};
}

const char* Problem::code() const {
  const char* name = error == 0 ? nullptr : strerrorname_np(error);
  return name ? name : "EIO";
}

Problem Descriptor::close() {
  return !is_open() || ::close(std::exchange(number_, -1)) == 0 ? Problem{} : Problem::from_errno();
}

Problem open_file(const std::string& path, int flags, Descriptor& file, mode_t mode) {
  int number = -1;
  while ((number = open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode)) < 0) {
    if (Problem problem = errno == EINTR ? check_wait() : Problem::from_errno()) return problem;
  }
  file = Descriptor(number);
  return {};
}

Problem read_some(int descriptor, char* buffer, size_t capacity, size_t& size) {
  ssize_t count = 0;
  while ((count = read(descriptor, buffer, capacity)) < 0) {
    if (Problem problem = prepare_retry(descriptor, POLLIN)) return problem;
  }
  size = count;
  return {};
}

Problem write_all(int descriptor, std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = write(descriptor, data.data(), data.size());
    if (count == std::ssize(data)) break;
    if (Problem problem = count < 0 ? prepare_retry(descriptor, POLLOUT) : check_wait()) return problem;
    data.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return {};
}

void limit_waits(double milliseconds) {
  if (milliseconds > 0 && !std::exchange(has_alarm, true)) {
    // Without SA_RESTART, the signal ends a blocked call.
    struct sigaction action{};
    action.sa_handler = [](int) { cut_waits_short(TERCEL_TIMEOUT); };
    sigaction(SIGALRM, &action, nullptr);
    sigaddset(&action.sa_mask, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  }
  itimerval timer{};
  if (has_alarm) setitimer(ITIMER_REAL, &timer, nullptr);
  pending_stop = TERCEL_OK;
  has_timed_out = false;
  if (milliseconds == 0) return;
  const auto microseconds = static_cast<int64_t>(std::ceil(std::min(milliseconds, kLongestLimitMs) * 1000));
  timer = {kAlarmInterval, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void cut_waits_short(tercel_status stop) { pending_stop = stop; }

tercel_status wait_stop() { return pending_stop; }

bool has_wait_timed_out() { return has_timed_out; }

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Like a closed one, it can be neither read nor written.
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH);
  }
}

}  // namespace tercel::shell
