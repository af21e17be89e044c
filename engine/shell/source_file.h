#pragma once

#include <string>
#include <string_view>

namespace tercel {

// A script's text and the name that messages give it.
struct Source {
  std::string name;
  std::string text;
};

// These read UTF-8 and drop a byte order mark. They return why the text cannot be had, or else "".
std::string read_source_file(const std::string& path, std::string& text);
std::string read_standard_input(std::string& text);

// Line `line` of `text` and, under it, a caret at `column`, which counts UTF-16 units. A long line is cut
// round the column. Empty if the text has no such place.
std::string quote_source(std::string_view text, size_t line, size_t column);

}  // namespace tercel
