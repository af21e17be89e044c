#pragma once

#include "engine/object/function.h"
#include "engine/vm/runtime.h"

namespace tercel {

// Follows a prototype chain by [[GetPrototypeOf]]. Ordinary objects cannot form a ring, but proxies can, or
// can make up links without end.
class PrototypeWalk {
 public:
  // Null at the end.
  Result<Object*> next(Realm& realm, Object* link) {
    if (link->kind() == CellKind::kProxy) {
      if (++proxies_ > kMaxProxies) return runtime().throw_stack_overflow();
      TRY(runtime().poll());
    }
    return link->get_prototype_of(realm);
  }

 private:
  // As in V8. `get` and `has` recurse at each proxy, so they give the same error sooner.
  static constexpr uint32_t kMaxProxies = 100 * 1024;

  uint32_t proxies_ = 0;
};

}  // namespace tercel
