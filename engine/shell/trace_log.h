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

// An event's field; empty or 0 if it has none of this name.
std::string_view text_in(const tercel_trace_event& event, std::string_view name);
int64_t number_in(const tercel_trace_event& event, std::string_view name);

std::string json_string(std::string_view text);

}  // namespace tercel::shell
