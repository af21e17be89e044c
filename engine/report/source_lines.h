#pragma once

// The lines of a source, as messages and the report quote them.

#include <string>
#include <string_view>
#include <vector>

namespace tercel::report {

// Reads UTF-8. Negative for ill-formed bytes.
int32_t next_code_point(std::string_view text, size_t& offset);

// The lines, as the engine counts them.
std::vector<std::string_view> split_lines(std::string_view text);

// A line as it is shown, and the blanks that would put a caret under one of its characters.
struct Quote {
  std::string text;
  std::string indent;
};
// `column` counts UTF-16 units from 1. A long line is cut round it.
Quote quote_line(std::string_view line, size_t column);

}  // namespace tercel::report
