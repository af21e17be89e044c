#pragma once

// Spreading a string, a Map or a Set without a step for each item.

#include "engine/object/array.h"

namespace tercel {

// For Realm::Builtins.
Result<bool> append_items(Realm& realm, Value iterator, Value next, Object* array, uint32_t spare);

}  // namespace tercel
