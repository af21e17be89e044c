#pragma once

// Going up a chain of prototypes.

#include "engine/object/function.h"
#include "engine/object/object_runtime.h"

namespace tercel {

// Follows a prototype chain by [[GetPrototypeOf]]. Ordinary objects cannot form a ring, but proxies can, or
// can make up links without end.
class PrototypeWalk {
 public:
  // Null at the end.
  Result<Object*> next(Realm& realm, Object* link) {
    if (link->kind() == CellKind::kProxy) {
      if (++proxies_ > kMaxProxies) return object_runtime().throw_stack_overflow();
      TRY(object_runtime().poll());
    }
    return link->get_prototype_of(realm);
  }

 private:
  // As in V8. `get` and `has` recurse at each proxy, so they give the same error sooner.
  static constexpr uint32_t kMaxProxies = 100 * 1024;

  uint32_t proxies_ = 0;
};

}  // namespace tercel
