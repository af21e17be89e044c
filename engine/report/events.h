#pragma once

// Reading trace events, and writing their text.

#include <string>
#include <string_view>

#include "tercel/tercel.h"

namespace tercel::report {

// An event's field; empty or 0 if it has none of this name.
std::string_view text_in(const tercel_trace_event& event, std::string_view name);
int64_t number_in(const tercel_trace_event& event, std::string_view name);

// Writes control characters as escapes, so that an event stays one line, and puts a backslash before those in
// `also`.
std::string escape_controls(std::string_view text, std::string_view also);
std::string json_string(std::string_view text);

}  // namespace tercel::report
