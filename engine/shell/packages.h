#pragma once

// From a package's name to one of its files.

#include <filesystem>

#include "engine/shell/bindings.h"

namespace tercel::shell {

// The file that a specifier names, or else why there is none.
struct Resolution {
  std::filesystem::path file;
  std::string problem;
};

// Resolves "name", "@scope/name/subpath" or "#private" for a module in `folder`, by Node's rules for ES
// modules. A package without "exports" may also name its entry in "module".
tercel_status resolve_package(tercel_context* context, const std::string& specifier,
                              const std::filesystem::path& folder, Resolution& resolution);

}  // namespace tercel::shell
