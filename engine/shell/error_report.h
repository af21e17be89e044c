#pragma once

// Uncaught errors, for people.

#include <span>

#include "engine/shell/bindings.h"
#include "engine/shell/source_file.h"

namespace tercel::shell {

// The text for an uncaught value: its place, the source line with a caret, its message, its stack, its own
// properties and its causes. The line comes from `sources` if one has the file's name, and else from the
// file.
std::string report_error(tercel_context* context, tercel_value thrown, std::span<const Source> sources);

}  // namespace tercel::shell
