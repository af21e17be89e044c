#pragma once

// Where trace events go.

#include <memory>
#include <string>

#include "engine/shell/descriptors.h"
#include "tercel/tercel.h"

namespace spdlog {
class logger;
}

namespace tercel::shell {

// Writes trace events as readable lines, as JSON Lines, or both.
class TraceLog {
 public:
  void open_standard_error();
  // Each event goes to the file at once. But if that holds something other than a trace, it may yet turn out
  // to be an input, and the events are held back until `close_file`.
  Problem open_file(const std::string& path);
  void write(const tercel_trace_event& event);
  // Gives the first failure. A reader that has gone away is none.
  Problem close_file();

 private:
  void add_to_file(std::string_view line);

  std::string path_;
  Descriptor file_;
  std::string held_back_;
  Problem problem_;
  std::shared_ptr<spdlog::logger> readable_;
  std::shared_ptr<spdlog::logger> json_;
};

}  // namespace tercel::shell
