#pragma once

// Finding the next element without trying each index, so that a walk of a sparse array takes time for its
// elements and not for its length.

#include "engine/object/object.h"

namespace tercel {

// How many indexes from `from` on, in steps of `step` (1 or -1) and `limit` at most, are certainly absent
// from the object and its prototypes, so that asking about them would run no script. It may give fewer than
// there are. Scripts may change the object between calls.
int64_t count_absent(Object* object, int64_t from, int step, int64_t limit);
// The same for the object's own properties.
int64_t count_absent_own(Object* object, int64_t from, int step, int64_t limit);

}  // namespace tercel
