#pragma once

// From a specifier to a file. doc/packages.md has the rules.

#include "engine/shell/descriptors.h"
#include "engine/shell/manifests.h"

namespace tercel::shell {

// How a module is asked for.
enum class Via : uint8_t { kImport, kRequire };

// What a specifier names.
struct Resolution {
  enum class Kind : uint8_t {
    kFile,
    kEmpty,  // A `browser` field has left it out.
    kSystem,
  };

  Kind kind = Kind::kFile;
  fs::path file;       // Absolute and without links.
  std::string suffix;  // The query and fragment of its URL.
  // It is the `module` build of a package for which Node would load CommonJS.
  bool replaces_commonjs = false;
};

// What a file's name and package say about it.
struct FileTraits {
  enum class Format : uint8_t { kModule, kCommonJs, kJson, kEither };

  Format format = Format::kEither;
  // It is part of an installed package, and so may have been written for a bundler.
  bool is_in_dependency = false;
};

// The one name of a file, however it is reached: its absolute path without links.
std::string module_name_of(const std::string& path);

class Resolver {
 public:
  // `importer` is an absolute path, where no file need be. The script's error names both.
  tercel_status resolve(tercel_context* context, const std::string& specifier, const fs::path& importer,
                        Via via, Resolution& resolution);
  // The same for `import.meta.resolve`, for which a path or URL need not name a file that exists.
  tercel_status resolve_url(tercel_context* context, const std::string& specifier, const fs::path& importer,
                            std::string& url);
  tercel_status traits_of(tercel_context* context, const fs::path& file, FileTraits& traits);

 private:
  Manifests manifests_;
};

Refusal refusal_for(const fs::path& unreadable, const Problem& problem);
// Throws the script's error for a module that cannot be had.
tercel_status refuse_module(tercel_context* context, const std::string& specifier, const fs::path& importer,
                            Via via, const Refusal& refusal);

}  // namespace tercel::shell
