#pragma once

// The seed of all hash tables, which a script cannot predict.

#include <sys/auxv.h>

#include <cstdint>
#include <cstring>

namespace tercel {

// Differs between processes, so that keys cannot be chosen to collide.
inline uint64_t hash_seed() {
  static const uint64_t seed = [] {
    uint64_t words[2];
    std::memcpy(words, reinterpret_cast<const void*>(getauxval(AT_RANDOM)), sizeof words);
    return words[0] * 0x9E3779B97F4A7C15 ^ words[1];
  }();
  return seed;
}

}  // namespace tercel
