#pragma once

// The package.json files that resolution reads.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/shell/bindings.h"

namespace tercel::shell {

namespace fs = std::filesystem;

// Why a specifier names nothing, or else the stop that has ended the search. Resolution throws it, and
// Resolver::resolve catches it.
struct Refusal {
  const char* code = nullptr;  // As Node has it.
  std::string why;
  tercel_status stop = TERCEL_OK;
};

// What resolution needs of a JSON value. An array's members are its elements.
struct Json {
  const Json* find(std::string_view name) const;
  // Empty unless that member is a string.
  std::string text_of(std::string_view name) const;
  bool is_string() const { return kind == TERCEL_KIND_STRING; }

  std::string key;
  tercel_kind kind = TERCEL_KIND_UNDEFINED;
  std::string text;
  std::vector<Json> members;
};

// A folder with a package.json.
struct Package {
  // Null if the field is missing or null.
  const Json* field(std::string_view name) const;

  fs::path folder;
  Json manifest;
  // It was found by its name, perhaps behind a link in node_modules.
  bool is_dependency = false;
  // The entries of a `browser` object that name files, by those files. They are looked for on first need.
  std::optional<std::map<fs::path, const Json*>> replaced_files;
};

// Reads each manifest once.
class Manifests {
 public:
  // Null if the folder has none. These two throw Refusal.
  Package* package_at(tercel_context* context, const fs::path& folder);
  // The nearest one from the folder up, but not past a node_modules.
  Package* scope_of(tercel_context* context, fs::path folder);

 private:
  std::map<fs::path, Package> packages_;
};

}  // namespace tercel::shell
