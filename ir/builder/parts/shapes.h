#pragma once

// The shapes that objects are known to have on the present path, each with the token that shows it.

#include <algorithm>

#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Shapes {
 public:
  explicit Shapes(Path& path) : path_(path) {}

  const KnownShape* find(Node* object) {
    const auto known =
        std::ranges::find(path_.shapes.rbegin(), path_.shapes.rend(), identity(object), &KnownShape::object);
    return known == path_.shapes.rend() ? nullptr : &*known;
  }
  void note(Node* object, uint32_t shape, Node* token) {
    path_.shapes.push_back({identity(object), shape, token});
  }
  void change(Node* object, uint32_t from, uint32_t to, Node* token) {
    // Any object that had the old shape may be this one.
    std::erase_if(path_.shapes, [&](const KnownShape& known) { return known.shape == from; });
    note(object, to, token);
  }
  void forget_all() { path_.shapes.clear(); }

 private:
  Node* identity(Node* object) { return original(path_.current(object)); }

  Path& path_;
};

}  // namespace tercel::ir
