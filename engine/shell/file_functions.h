#pragma once

// The functions of `tercel:sys` that work on whole files and on folders, and keep no state.

#include "engine/shell/bindings.h"
#include "engine/shell/source_file.h"

namespace tercel::shell {

std::span<const HostFunction> file_functions();

// A string or a Uint8Array.
tercel_status new_content(tercel_context* context, Content content, std::string_view data,
                          tercel_value* result);

}  // namespace tercel::shell
