#pragma once

// The iterators of arrays and typed arrays.

#include "engine/object/builtin_iterator.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// ECMA-262, CreateArrayIterator, for an array-like object or a typed array. It starts at index `start`.
Object* create_array_iterator(Realm& realm, Object* array, IterationKind kind, int64_t start = 0);

}  // namespace tercel
