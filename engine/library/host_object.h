#pragma once

// What the classes of the host and of the library share.

#include "engine/vm/core/host_data.h"

namespace tercel {

// Makes a new function a constructor, and returns its `prototype`.
inline Object* make_class(Realm& realm, NativeFunction* constructor) {
  Object* prototype = Object::create(realm);
  constructor->flags |= Object::kConstructor;
  constructor->put(names().prototype, prototype, kNoAttributes);
  prototype->put(names().constructor, constructor, kMethodAttributes);
  return prototype;
}

}  // namespace tercel
