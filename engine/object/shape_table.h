#pragma once

// The runtime's table of shapes, by which equal ones are shared.

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "engine/object/shape.h"

namespace tercel {

// How a runtime finds the shapes and layouts that it has made before. It holds them weakly, and each
// holds what its key names.
class ShapeTable {
 public:
  using Key = std::pair<uint64_t, uint32_t>;

  void sweep(const Marker& marker) {
    const auto is_dead = [&](const auto& entry) { return marker.is_dead(entry.second.index()); };
    absl::erase_if(roots, is_dead);
    absl::erase_if(transitions, is_dead);
    absl::erase_if(literals, is_dead);
  }
  size_t size() const { return roots.size() + transitions.size() + literals.size(); }

  absl::flat_hash_map<Key, Ref<Shape>> roots;
  absl::flat_hash_map<Key, Ref<Shape>> transitions;
  absl::flat_hash_map<uint64_t, Ref<Layout>> literals;  // By a hash of the prototype and keys.
};

}  // namespace tercel
