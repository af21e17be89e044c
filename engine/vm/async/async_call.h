#pragma once

// One call of an async function.

#include "engine/vm/async/coroutine.h"
#include "engine/vm/async/promise.h"

namespace tercel {

// One call of an async function, or the body of a module. Scripts never see it.
class AsyncCall : public Coroutine {
 public:
  static constexpr CellKind kKind = CellKind::kAsyncFunctionState;

  // A call with no promise yet.
  static AsyncCall* create(Realm& realm);
  // The job that follows an await: resumes `call`, and settles its promise if the bytecode has left that
  // undone.
  static Result<void> continue_with(Realm& realm, Value call, Value result, Value is_rejected);

  void trace(Marker& marker) const {
    Coroutine::trace(marker);
    marker.mark(promise);
  }

  Field<Promise> promise;
};

}  // namespace tercel
