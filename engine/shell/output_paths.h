#pragma once

// Keeps a slip on the command line from writing a trace, a report or a profile over something of the user's.

#include <string>
#include <string_view>

#include "engine/shell/descriptors.h"

namespace tercel::shell {

// A kind of file that an option writes.
struct OutputKind {
  std::string_view option;
  std::string_view extension;
  // What each such file starts with.
  std::string_view opening;

  // Whether writing there loses nothing but earlier output of this kind.
  bool is_free(const std::string& path) const;
  // Whether the file may be the script that the user meant to run, as in `tercel --cpu-prof tool`.
  // `is_separate` says that the path was a word of its own, and did not follow an equals sign.
  bool may_be_script(const std::string& path, bool is_separate) const;
};

inline constexpr OutputKind kTraceOutput = {"--trace-file", ".jsonl", R"({"event":"start",)"};
inline constexpr OutputKind kProfileOutput = {"--cpu-prof", ".cpuprofile", R"({"nodes":[)"};

// Refuses a file that the run has read so far, or that is its standard input.
Problem check_is_no_input(const std::string& path);
// Whether one output would replace the other. Neither need exist.
bool would_collide(const std::string& left, const std::string& right);

}  // namespace tercel::shell
