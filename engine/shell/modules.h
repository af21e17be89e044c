#pragma once

// The shell's module loader.

#include "engine/shell/bindings.h"

namespace tercel::shell {

// The one name of the module in this file, however it is reached: its absolute path without links.
std::string module_name_of(const std::string& path);

// The hooks that load modules from files.
tercel_status import_file(tercel_context* context, const tercel_import* import);
void fill_import_meta(void* data, tercel_context* context, tercel_value meta, const char* module_name);

}  // namespace tercel::shell
