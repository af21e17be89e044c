#pragma once

// When `for-of` and `for-in` may take their short cuts.

#include "engine/object/shape.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// Whether a loop over this value may count through its indexes, in place of making an iterator.
inline bool iterates_by_index(Realm& realm, Value value) {
  return value.is_object() && value.as_object()->shape() == realm.common_shape(CommonShape::kArray) &&
         realm.is_pristine(Protocol::kArrayIteration);
}

// In the `types_seen` of IteratorOpen: it has met the result of a match, which also goes by index.
constexpr uint8_t kSawMatch = kSawString;

// Whether the keys that a for-in loop has listed are, even now, those of the object's shape.
inline bool still_has_keys(const Object* object, Value keys) {
  return object->shape()->enumerable_keys.get() == keys;
}

// Whether a for-in loop that listed this key should still visit it. As in V8, it asks a proxy for the
// property and then for its prototype, as the listing did, and does not ask its `has` trap.
Result<bool> is_still_enumerated(Realm& realm, Object* object, PropertyKey key);

}  // namespace tercel
