#pragma once

// Finds and loads a shared object that was installed with the engine.

#include <absl/functional/function_ref.h>

namespace tercel {

// Tries each place where the file may be, until `accept` takes the address that `symbol` has there. False if
// it takes none.
bool load_plugin(const char* file_name, const char* symbol, absl::FunctionRef<bool(void*)> accept);

}  // namespace tercel
