// Follows node_modules folders, and the `exports` and `imports` of package.json.

#include "engine/shell/packages.h"

#include <algorithm>
#include <vector>

#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

namespace fs = std::filesystem;

// Real manifests nest their conditions three or four deep.
constexpr int kMaxDepth = 16;

// What resolution needs of a JSON value.
struct Json {
  const Json* find(std::string_view name) const {
    const auto found = std::ranges::find(members, name, &Json::key);
    return found == members.end() ? nullptr : &*found;
  }
  std::string text_of(std::string_view name) const { return find(name) ? find(name)->text : ""; }

  std::string key;
  tercel_kind kind = TERCEL_KIND_UNDEFINED;
  std::string text;
  std::vector<Json> members;
};

tercel_status convert(tercel_context* context, tercel_value value, int depth, Json& json) {
  json.kind = tercel_kind_of(context, value);
  if (json.kind == TERCEL_KIND_STRING) return append_text(context, value, json.text);
  if (json.kind < TERCEL_KIND_OBJECT || depth == kMaxDepth) return TERCEL_OK;
  tercel_value keys;
  TRY_STATUS(tercel_keys(context, value, &keys));
  return for_each_element(context, keys, [&](tercel_value key) {
    Json& member = json.members.emplace_back();
    tercel_value item;
    TRY_STATUS(append_text(context, key, member.key));
    TRY_STATUS(tercel_get_at(context, value, key, &item));
    return convert(context, item, depth + 1, member);
  });
}

// A package may have no manifest.
tercel_status read_manifest(tercel_context* context, const fs::path& package, Json& json,
                            std::string& problem) {
  const fs::path path = package / "package.json";
  if (std::error_code ignored; !fs::exists(path, ignored)) return TERCEL_OK;
  std::string text;
  const Problem reading = read_file(path, text);
  TRY_STATUS(reading.stop);
  problem = reading.text;
  if (problem.empty()) {
    tercel_value value;
    const tercel_status status = tercel_from_json(context, text.data(), text.size(), &value);
    if (status != TERCEL_EXCEPTION) return status == TERCEL_OK ? convert(context, value, 0, json) : status;
    problem = tercel_describe_error(context, tercel_take_exception(context))->message.data;
  }
  problem = "cannot read " + path.string() + ": " + problem;
  return TERCEL_OK;
}

// The string or null that an entry gives for an import.
const Json* choose_target(const Json& entry) {
  if (entry.kind == TERCEL_KIND_STRING || entry.kind == TERCEL_KIND_NULL) return &entry;
  for (const Json& member : entry.members) {
    const bool applies = entry.kind == TERCEL_KIND_ARRAY || member.key == "import" ||
                         member.key == "module" || member.key == "default";
    if (const Json* target = applies ? choose_target(member) : nullptr) return target;
  }
  return nullptr;
}

// Looks a name up in "exports" or "imports", whose keys may have one star. Empty if it is not there.
std::string map_name(const Json& map, const std::string& name) {
  const Json* best = map.find(name);
  std::string starred;
  // The longest prefix wins, and then the longest key.
  std::pair<size_t, size_t> best_rank = {best ? SIZE_MAX : 0, 0};
  for (const Json& entry : map.members) {
    const std::string_view key = entry.key;
    const size_t star = key.find('*');
    if (star == std::string_view::npos || name.size() < key.size() ||
        std::pair(star, key.size()) <= best_rank || !name.starts_with(key.substr(0, star)) ||
        !name.ends_with(key.substr(star + 1))) {
      continue;
    }
    best = &entry;
    best_rank = {star, key.size()};
    starred = name.substr(star, name.size() - key.size() + 1);
  }
  const Json* target = best ? choose_target(*best) : nullptr;
  std::string path;
  for (const char c : target ? target->text : "")
    path += c == '*' && !starred.empty() ? starred : std::string{c};
  return path;
}

Resolution resolve_inside(const fs::path& package, const Json& manifest, const std::string& subpath) {
  const std::string common_js = package.string() + " has only CommonJS there, and Tercel loads ES modules";
  std::string target = subpath;
  if (const Json* exports = manifest.find("exports"); exports && exports->kind != TERCEL_KIND_NULL) {
    const bool has_subpaths = !exports->members.empty() && exports->members[0].key.starts_with('.');
    const Json* main = !has_subpaths && subpath == "." ? choose_target(*exports) : nullptr;
    target = main ? main->text : map_name(*exports, subpath);
    if (target.empty()) return {{}, package.string() + " does not export '" + subpath + "' to ES modules"};
  } else if (subpath == ".") {
    target = manifest.text_of("module");
    if (target.empty()) {
      target = manifest.text_of("main");
      if (manifest.text_of("type") != "module" && !target.ends_with(".mjs")) return {{}, common_js};
    }
    std::error_code ignored;
    if (fs::is_directory(package / target, ignored)) return {package / target / "index.js"};
    if (!fs::exists(package / target, ignored)) target += ".js";
  }
  return target.ends_with(".cjs") ? Resolution{{}, common_js} : Resolution{package / target};
}

// The nearest `folder/wanted`, from `folder` up; empty if there is none.
fs::path find_upwards(fs::path folder, const fs::path& wanted) {
  for (std::error_code ignored;; folder = folder.parent_path()) {
    if (fs::exists(folder / wanted, ignored)) return folder / wanted;
    if (!folder.has_relative_path()) return {};
  }
}

tercel_status resolve_private(tercel_context* context, const std::string& specifier, const fs::path& folder,
                              Resolution& resolution) {
  const fs::path package = find_upwards(folder, "package.json").parent_path();
  Json manifest;
  if (!package.empty()) TRY_STATUS(read_manifest(context, package, manifest, resolution.problem));
  if (!resolution.problem.empty()) return TERCEL_OK;
  const Json* imports = manifest.find("imports");
  const std::string target = imports ? map_name(*imports, specifier) : "";
  if (target.empty() || target.starts_with('#')) {
    resolution.problem = "it is not among the \"imports\" of the nearest package.json";
  } else if (target.starts_with("./")) {
    resolution.file = package / target;
  } else {
    return resolve_package(context, target, package, resolution);
  }
  return TERCEL_OK;
}

}  // namespace

tercel_status resolve_package(tercel_context* context, const std::string& specifier, const fs::path& folder,
                              Resolution& resolution) {
  if (specifier.starts_with('#')) return resolve_private(context, specifier, folder, resolution);
  const size_t name_end = specifier.find('/', specifier.starts_with('@') ? specifier.find('/') + 1 : 0);
  const std::string name = specifier.substr(0, name_end);
  const fs::path package =
      name.empty() || name.starts_with('.') ? "" : find_upwards(folder, "node_modules/" + name);
  if (package.empty()) {
    resolution.problem =
        "there is no package '" + name + "' in node_modules; a file's path starts with ./, ../ or /";
    return TERCEL_OK;
  }
  Json manifest;
  TRY_STATUS(read_manifest(context, package, manifest, resolution.problem));
  if (resolution.problem.empty())
    resolution = resolve_inside(package, manifest, "." + specifier.substr(name.size()));
  return TERCEL_OK;
}

}  // namespace tercel::shell
