#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercel::shell {

// A script's text and the name that messages give it.
struct Source {
  std::string name;
  std::string text;
};

// Text must be UTF-8, and loses its byte order mark.
enum class Content : uint8_t { kText, kBytes };

// These return why the content cannot be had, or else "".
std::string read_file(const std::string& path, std::string& data, Content content = Content::kText);
std::string read_standard_input(std::string& data, Content content = Content::kText);

// The text of the source with this name: one of `sources`, or else a regular file. Empty if there is none.
std::string find_source(const std::string& name, std::span<const Source> sources);

// The lines, as the engine counts them.
std::vector<std::string_view> split_lines(std::string_view text);

// A line as it is shown, and the blanks that would put a caret under one of its characters.
struct Quote {
  std::string text;
  std::string indent;
};
// `column` counts UTF-16 units from 1. A long line is cut round it.
Quote quote_line(std::string_view line, size_t column);

}  // namespace tercel::shell
