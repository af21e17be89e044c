#pragma once

// What Object, Object.prototype and Reflect share.

#include "engine/builtins/common/builtin.h"

namespace tercel {

// [[OwnPropertyKeys]], as an array.
Result<Value> own_keys_array(Realm& realm, Object* object);
// The object, or null for null; any other value is a TypeError.
Result<Object*> to_prototype(Realm& realm, Value value);
// [[SetPrototypeOf]], with a TypeError that says why if it is refused.
Result<void> set_prototype_or_throw(Realm& realm, Object* object, Object* prototype);
// Defines the methods of Object.prototype.
void fill_object_prototype(Realm& realm, Object* prototype);

// A function that does what the original Object.prototype.toString does.
NativeFunction* create_object_to_string(Realm& realm);

}  // namespace tercel
