#pragma once

// The `arguments` object.

#include "engine/vm/core/runtime.h"

namespace tercel {

// An arguments object that is not tied to the parameters. Only a sloppy one shows its callee.
Object* create_arguments(Realm& realm, bool is_sloppy, Value callee, Values values);

// Whether the shape is the one that such objects start with.
inline bool is_arguments_shape(Realm& realm, const Shape* shape) {
  return shape == realm.common_shape(CommonShape::kStrictArguments) ||
         shape == realm.common_shape(CommonShape::kSloppyArguments);
}
// Whether it is such an object, and iterating over it would give what it holds and do nothing else.
bool is_plain_arguments(Realm& realm, Value value);

}  // namespace tercel
