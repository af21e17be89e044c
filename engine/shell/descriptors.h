#pragma once

// System calls that may block. They wait as long as it takes, also on a non-blocking descriptor, unless the
// time limit or Ctrl-C cuts them short.

#include <sys/stat.h>

#include <string>
#include <string_view>
#include <utility>

#include "tercel/tercel.h"

namespace tercel::shell {

// Why something could not be read or written. False if it could.
struct Problem {
  static Problem from_errno();
  static Problem from_error(int error);
  static Problem from_stop(tercel_status stop);
  // The name of `error`, such as "ENOENT".
  const char* code() const;
  explicit operator bool() const { return !text.empty(); }

  std::string text;
  int error = 0;  // The value of errno that fits, unless a stop is the cause.
  // If a limit or Ctrl-C is the cause, the stop that must end the script.
  tercel_status stop = TERCEL_OK;
};

// Owns a descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  // Some file systems report a failed write only now.
  Problem close();

 private:
  int number_;
};

inline bool is_same_file(const struct stat& left, const struct stat& right) {
  return left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

Problem open_file(const std::string& path, int flags, Descriptor& file, mode_t mode = 0666);
// `size` is 0 at the end.
Problem read_some(int descriptor, char* buffer, size_t capacity, size_t& size);
Problem write_all(int descriptor, std::string_view data);

// Lets calls wait again, until this many milliseconds from now; 0 is for ever.
void limit_waits(double milliseconds);
// From now on a call that must wait fails with this stop. It is for a signal handler.
void cut_waits_short(tercel_status stop);
// Why calls may no longer wait, or TERCEL_OK.
tercel_status wait_stop();
// Whether the time limit has made a call fail since limit_waits.
bool has_wait_timed_out();

// Holds the places of standard streams that are closed, so that no file takes one and gets their output.
void reserve_standard_streams();

}  // namespace tercel::shell
