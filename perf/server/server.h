// What server_bench.cpp asks of an engine.

#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace bench {

constexpr size_t kMemoryLimit = size_t{64} << 20;
constexpr std::chrono::seconds kTimeLimit{5};

// The bundle defines a library. The tenant's script uses that, and its completion value is the handler.
struct Sources {
  std::string bundle;
  std::string tenant;
};

// Answers the request with this number.
using Server = std::function<std::string(int)>;

// A fresh context for each request, from precompiled bytecode.
Server quickjs_server(const Sources& sources);

}  // namespace bench
