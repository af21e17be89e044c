#pragma once

// Calls of `Array` whose arrays are born in the mode that earlier ones came to need.

#include "engine/object/array.h"
#include "engine/object/frame.h"

namespace tercel {

// The ArraySite that follows this instruction, or null.
Cell* array_site_after(const Instruction& call);
// ECMA-262, ArrayCreate. The site may be null.
Result<Array*> create_array_at(Realm& realm, uint32_t length, Cell* site);
// For an array that is being filled out of order: later ones from its site are born full of holes, so that a
// store to them never has to extend or widen their elements. False if that is no news, or would not help.
bool expect_holes(const Array* array);

}  // namespace tercel
