// Turns specifiers into files, and loads those.

#include "engine/shell/modules.h"

#include <charconv>
#include <filesystem>

#include "engine/shell/packages.h"
#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileScheme = "file://";

tercel_status refuse_import(tercel_context* context, const tercel_import& import, const std::string& why) {
  const std::string asker = *import.referrer ? std::string(" from ") + import.referrer : "";
  const std::string message =
      std::string("Cannot import '") + import.specifier.data + "'" + asker + ": " + why;
  return tercel_throw_error(context, TERCEL_PLAIN_ERROR, message.c_str());
}

std::string to_file_url(std::string_view path) {
  constexpr std::string_view kReserved = "\"#%<>?`{}\\";
  constexpr const char* kDigits = "0123456789ABCDEF";
  std::string url(kFileScheme);
  for (const unsigned char c : path) {
    if (c > ' ' && c < 0x7F && kReserved.find(c) == std::string_view::npos) {
      url += c;
    } else {
      url += {'%', kDigits[c >> 4], kDigits[c & 15]};
    }
  }
  return url;
}

std::string from_file_url(std::string_view url) {
  std::string path;
  for (size_t i = kFileScheme.size(); i < url.size(); ++i) {
    uint8_t byte = url[i];
    const char* digits = url.data() + i + 1;
    if (byte == '%' && i + 2 < url.size()) i += std::from_chars(digits, digits + 2, byte, 16).ptr - digits;
    path += byte;
  }
  return path;
}

}  // namespace

std::string module_name_of(const std::string& path) {
  std::error_code error;
  const fs::path name = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : name.string();
}

tercel_status import_file(tercel_context* context, const tercel_import* import) {
  std::string path(import->specifier.data, import->specifier.size);
  if (path.starts_with(kFileScheme)) path = from_file_url(path);
  if (path.find('\0') != std::string::npos) return refuse_import(context, *import, "a path cannot hold NUL");
  // Code that is in no file imports from the working folder.
  const fs::path folder = fs::path(module_name_of(*import->referrer ? import->referrer : "-")).parent_path();
  Resolution resolution;
  if (path.starts_with("/") || path.starts_with("./") || path.starts_with("../")) {
    resolution.file = folder / path;
  } else if (path.find(':') != std::string::npos) {
    resolution.problem = "Tercel loads files, packages, and its own JavaScript module tercel:sys";
  } else {
    TRY_STATUS(resolve_package(context, path, folder, resolution));
  }
  if (!resolution.problem.empty()) return refuse_import(context, *import, resolution.problem);
  const std::string name = module_name_of(resolution.file);

  tercel_value module;
  if (!tercel_find_module(context, name.c_str(), import->type, &module)) {
    std::string text;
    const Problem problem = read_file(name, text);
    TRY_STATUS(problem.stop);
    if (problem) return refuse_import(context, *import, "cannot read " + name + ": " + problem.text);
    if (import->type != TERCEL_MODULE_JSON && name.ends_with(".json")) {
      return refuse_import(context, *import, "a JSON file needs `with { type: \"json\" }`");
    }
    tercel_value source;
    TRY_STATUS(new_string(context, text, &source));
    const tercel_status status = tercel_compile_module(context, source, name.c_str(), import->type, &module);
    if (status == TERCEL_EXCEPTION && import->type == TERCEL_MODULE_JSON) {
      // JSON's errors give a line, but no file.
      const std::string message =
          name + ": " + tercel_describe_error(context, tercel_take_exception(context))->message.data;
      return tercel_throw_error(context, TERCEL_SYNTAX_ERROR, message.c_str());
    }
    TRY_STATUS(status);
  }
  return tercel_resolve_import(context, import->request, module);
}

void fill_import_meta(void*, tercel_context* context, tercel_value meta, const char* module_name) {
  const fs::path path = module_name_of(module_name);
  const std::pair<const char*, std::string> properties[] = {
      {"dirname", path.parent_path()}, {"filename", path}, {"url", to_file_url(path.native())}};
  for (const auto& [name, text] : properties) {
    tercel_value value;
    if (new_string(context, text, &value) == TERCEL_OK) tercel_set(context, meta, name, value);
  }
}

}  // namespace tercel::shell
