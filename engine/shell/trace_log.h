#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "tercel/tercel.h"

namespace spdlog {
class logger;
}

namespace tercel::shell {

// Writes trace events as readable lines, as JSON Lines, or both.
class TraceLog {
 public:
  void open_standard_error();
  // False, with errno set, if the file cannot be written.
  bool open_file(const std::string& path);
  void write(const tercel_trace_event& event);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::shared_ptr<spdlog::logger> readable_;
  std::shared_ptr<spdlog::logger> json_;
};

}  // namespace tercel::shell
