#pragma once

// Async iteration.

#include "engine/vm/operations/operations.h"

namespace tercel {

// A sync iterator, as `for await` and an async `yield*` see it. Its methods are builtins.
class AsyncFromSyncIterator : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kAsyncFromSyncIterator;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(iterator, next);
  }

  Slot iterator;
  Slot next;
};

// As get_async_iterator, but undefined for a value that has neither iterator method.
Result<Value> find_async_iterator(Realm& realm, Value iterable);

}  // namespace tercel
