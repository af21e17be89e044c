#pragma once

// The `arguments` and `caller` of a sloppy function, which look into its innermost call in progress. No
// standard has them, and every browser does. The standard gives Function.prototype one getter for both,
// %ThrowTypeError%, which could not tell them apart, so the read is answered before it would call that.

#include "engine/vm/realm.h"

namespace tercel {

// The value of the property that has this getter, if it is one of the two. Otherwise the hole.
Value read_running_call(const Function& function, PropertyKey key, Value getter);

}  // namespace tercel
