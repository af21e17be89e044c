#pragma once

// Random bytes that are fit for keys.

#include <sys/random.h>

#include <cerrno>
#include <cstdint>
#include <span>

namespace tercel {

// False if the system refuses. Nothing is buffered, so a forked process never repeats its parent.
inline bool fill_with_entropy(std::span<uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = getrandom(bytes.data(), bytes.size(), 0);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace tercel
