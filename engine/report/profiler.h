#pragma once

// The sampling profiler, and the profile that it fills.

#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tercel/tercel.h"

namespace tercel::report {

// Asks a runtime for a sample each millisecond, for as long as it exists.
class Sampler {
 public:
  explicit Sampler(tercel_runtime* runtime);
  ~Sampler();

  // The processor time that this thread has used since the last call. A long loop gives one late sample, and
  // a wait for a timer none, so this is what a sample weighs.
  uint64_t take_microseconds();

 private:
  std::atomic<bool> is_done_ = false;
  uint64_t last_us_;
  std::thread thread_;
};

// Samples as a tree of calls.
class CallProfile {
 public:
  void add(const tercel_sample& sample, uint64_t microseconds);
  // In the .cpuprofile format of Chrome's developer tools.
  std::string to_json() const;

 private:
  struct Call {
    std::string function;
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
    auto operator<=>(const Call&) const = default;
  };
  struct Node {
    Call call;
    std::map<Call, size_t> children;
    uint64_t hits = 0;
  };

  std::vector<Node> nodes_ = {{{"(root)"}}};
  std::vector<std::pair<size_t, uint64_t>> samples_;  // A node, and how long it ran.
};

}  // namespace tercel::report
