// Reads package.json files with the engine's JSON parser.

#include "engine/shell/manifests.h"

#include <algorithm>

#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

// Real manifests nest their conditions three or four deep.
constexpr int kMaxDepth = 16;
constexpr std::string_view kFields[] = {"name", "type", "main", "module", "browser", "exports", "imports"};

tercel_status convert(tercel_context* context, tercel_value value, int depth, Json& json) {
  json.kind = tercel_kind_of(context, value);
  if (json.is_string()) return append_text(context, value, json.text);
  if (json.kind < TERCEL_KIND_OBJECT || depth == kMaxDepth) return TERCEL_OK;
  tercel_value keys;
  TRY_STATUS(tercel_keys(context, value, &keys));
  return for_each_element(context, keys, [&](tercel_value key) {
    std::string name;
    TRY_STATUS(append_text(context, key, name));
    if (depth == 0 && std::ranges::count(kFields, name) == 0) return TERCEL_OK;
    tercel_value item;
    TRY_STATUS(tercel_get_at(context, value, key, &item));
    return convert(context, item, depth + 1, json.members.emplace_back(std::move(name)));
  });
}

Json read_manifest(tercel_context* context, const fs::path& path) {
  std::string text;
  Problem problem = read_file(path, text);
  Json json;
  if (!problem) {
    tercel_value value;
    tercel_status status = tercel_from_json(context, text.data(), text.size(), &value);
    if (status == TERCEL_OK) status = convert(context, value, 0, json);
    if (status == TERCEL_OK) return json;
    problem = status == TERCEL_EXCEPTION ? Problem{take_message(context)} : Problem::from_stop(status);
  }
  throw Refusal{"ERR_INVALID_PACKAGE_CONFIG", "cannot read " + path.string() + ": " + problem.text,
                problem.stop};
}

}  // namespace

const Json* Json::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &Json::key);
  return found == members.end() ? nullptr : &*found;
}

std::string Json::text_of(std::string_view name) const {
  const Json* member = find(name);
  return member ? member->text : "";
}

const Json* Package::field(std::string_view name) const {
  const Json* value = manifest.find(name);
  return value && value->kind != TERCEL_KIND_NULL ? value : nullptr;
}

Package* Manifests::package_at(tercel_context* context, const fs::path& folder) {
  if (const auto known = packages_.find(folder); known != packages_.end()) return &known->second;
  // That there is none is not remembered, since a package may be installed while a prompt is open.
  const fs::path path = folder / "package.json";
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return nullptr;
  return &packages_.emplace(folder, Package{folder, read_manifest(context, path)}).first->second;
}

Package* Manifests::scope_of(tercel_context* context, fs::path folder) {
  for (; folder.filename() != "node_modules"; folder = folder.parent_path()) {
    if (Package* package = package_at(context, folder)) return package;
    if (!folder.has_relative_path()) break;
  }
  return nullptr;
}

}  // namespace tercel::shell
