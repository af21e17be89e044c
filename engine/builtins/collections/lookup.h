#pragma once

// The lookups that the tiers call directly. They never throw, but may allocate to flatten a string.

#include "engine/object/object.h"

namespace tercel {

// Map.prototype.get, on an object of CellKind::kMap.
Value map_get(Object* map, Value key);
// Map.prototype.has, on an object of CellKind::kMap.
bool map_has(Object* map, Value key);
// Set.prototype.has, on an object of CellKind::kSet.
bool set_has(Object* set, Value key);

}  // namespace tercel
