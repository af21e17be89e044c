// Matches a name against the patterns of `exports` or `imports`, and follows their conditions.

#include "engine/shell/package_maps.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "engine/shell/specifiers.h"

namespace tercel::shell {
namespace {

// Whether a relative path could lead out of its package, or into another.
bool has_forbidden_segment(const std::string& path) {
  for (const auto segment : absl::StrSplit(path, absl::ByAnyChar("/\\"))) {
    const std::string name = absl::AsciiStrToLower(percent_decode({segment.data(), segment.size()}));
    if (name == "." || name == ".." || name == "node_modules") return true;
  }
  return false;
}

}  // namespace

MapEntry MapEntry::of_export(const Package& package, const std::string& subpath) {
  MapEntry entry(&package, subpath);
  const Json& exports = *package.field("exports");
  const auto subpaths =
      std::ranges::count_if(exports.members, [](const Json& item) { return item.key.starts_with('.'); });
  if (subpaths == 0) {
    if (subpath == ".") entry.value_ = &exports;
  } else if (subpaths == std::ssize(exports.members)) {
    entry.look_up(exports);
  } else {
    throw Refusal{"ERR_INVALID_PACKAGE_CONFIG",
                  "the \"exports\" of " + package.folder.string() + " mix subpaths and conditions"};
  }
  return entry;
}

MapEntry MapEntry::of_import(const Package* package, const std::string& name) {
  MapEntry entry(package, name);
  if (const Json* imports = package ? package->field("imports") : nullptr) entry.look_up(*imports);
  return entry;
}

void MapEntry::look_up(const Json& map) {
  if (name_.find('*') == std::string::npos) value_ = map.find(name_);
  if (value_) return;
  // The longest prefix wins, and then the longest key.
  std::pair<size_t, size_t> best_rank;
  for (const Json& member : map.members) {
    const std::string_view key = member.key;
    const size_t star = key.find('*');
    if (star == std::string_view::npos || star != key.rfind('*') || name_.size() < key.size() ||
        std::pair(star, key.size()) <= best_rank || !name_.starts_with(key.substr(0, star)) ||
        !name_.ends_with(key.substr(star + 1))) {
      continue;
    }
    value_ = &member;
    best_rank = {star, key.size()};
    starred_ = name_.substr(star, name_.size() - key.size() + 1);
  }
}

const Json* MapEntry::choose(std::initializer_list<std::string_view> conditions) const {
  return value_ ? choose_in(*value_, conditions) : nullptr;
}

const Json* MapEntry::choose_in(const Json& value, std::initializer_list<std::string_view> conditions) const {
  if (value.kind < TERCEL_KIND_OBJECT) return &value;
  const bool is_array = value.kind == TERCEL_KIND_ARRAY;
  // An array gives its first valid target, or else the last that is not.
  const Json* last = nullptr;
  for (const Json& member : value.members) {
    const bool applies =
        is_array || member.key == "default" || std::ranges::count(conditions, member.key) > 0;
    const Json* target = applies ? choose_in(member, conditions) : nullptr;
    if (target && (!is_array || is_valid(*target))) return target;
    if (target) last = target;
  }
  return last;
}

bool MapEntry::is_valid(const Json& target) const {
  if (!target.is_string()) return false;
  if (target.text.starts_with("./")) return !has_forbidden_segment(target.text.substr(2));
  return is_import() && !is_path(target.text) && !target.text.starts_with('#') &&
         (!is_url(target.text) || target.text.starts_with("tercel:") || target.text.starts_with("node:"));
}

std::string MapEntry::expand(const Json* target) const {
  if (!target || target->kind == TERCEL_KIND_NULL) {
    if (is_import())
      throw Refusal{"ERR_PACKAGE_IMPORT_NOT_DEFINED",
                    "it is not among the \"imports\" of the nearest package.json"};
    const bool is_for_node = choose({"node", "import", "require"}) && !choose({"import", "require"});
    throw Refusal{"ERR_PACKAGE_PATH_NOT_EXPORTED", package_->folder.string() + " does not export '" + name_ +
                                                       (is_for_node ? "', except to Node" : "'")};
  }
  if (!is_valid(*target)) {
    throw Refusal{"ERR_INVALID_PACKAGE_TARGET",
                  package_->folder.string() + " gives '" + name_ + "' a target that is no path inside it"};
  }
  if (!starred_) return target->text;
  if (target->text.starts_with("./") && has_forbidden_segment(*starred_))
    throw Refusal{"ERR_INVALID_MODULE_SPECIFIER",
                  "a package's subpath cannot hold '.', '..' or 'node_modules'"};
  return absl::StrReplaceAll(target->text, {{"*", *starred_}});
}

}  // namespace tercel::shell
