#pragma once

// The `exports` and `imports` of a package.json, after Node's "Resolution Algorithm Specification".

#include <initializer_list>

#include "engine/shell/manifests.h"

namespace tercel::shell {

// The entry for one subpath or private name. Its members throw Refusal for what Node refuses.
class MapEntry {
 public:
  // `subpath` is such as "." or "./a".
  static MapEntry of_export(const Package& package, const std::string& subpath);
  // `name` is such as "#a". The package may be null.
  static MapEntry of_import(const Package* package, const std::string& name);

  // The string or the null that applies with these conditions and "default". Null if nothing does.
  const Json* choose(std::initializer_list<std::string_view> conditions) const;
  // What was chosen, with its stars filled in: "./path" or, for an import, perhaps a package's name.
  std::string expand(const Json* target) const;

 private:
  MapEntry(const Package* package, std::string name) : package_(package), name_(std::move(name)) {}

  void look_up(const Json& map);
  const Json* choose_in(const Json& value, std::initializer_list<std::string_view> conditions) const;
  bool is_valid(const Json& target) const;
  bool is_import() const { return name_.starts_with('#'); }

  const Package* package_;
  std::string name_;
  const Json* value_ = nullptr;
  // What the star of a pattern stands for.
  std::optional<std::string> starred_;
};

}  // namespace tercel::shell
