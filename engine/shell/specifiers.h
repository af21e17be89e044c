#pragma once

// What can be told from the text of a specifier.

#include <optional>
#include <string>
#include <string_view>

namespace tercel::shell {

// Whether it is such as ".", "./a", "../a" or "/a".
bool is_path(std::string_view specifier);
// Whether it starts with a scheme, such as "file:".
bool is_url(std::string_view specifier);

// If it is the name of one of Node's own modules, with or without "node:", says what to use in its place.
std::optional<std::string> advice_on_node_module(std::string_view specifier);

std::string to_file_url(std::string_view path);
// A percent sign that starts no escape stays.
std::string percent_decode(std::string_view text);

}  // namespace tercel::shell
