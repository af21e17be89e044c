// Runs an async function from one `await` to the next.

#include "engine/vm/async/async_call.h"

#include "engine/vm/async/running_job.h"

namespace tercel {

AsyncCall* AsyncCall::create(Realm& realm) {
  // It never has a property, so any shape without inline slots serves, and this one needs no lookup.
  return create_as<AsyncCall>(Promise::initial_shape(realm));
}

Result<void> AsyncCall::continue_with(Realm& realm, Value call, Value result, Value is_rejected) {
  const RunningJob job(realm, call);
  auto* self = call.as<AsyncCall>();
  if (self->resume(is_rejected.is_true() ? ResumeMode::kThrow : ResumeMode::kNext, result).threw()) {
    self->finish();
    return self->promise->reject_with_exception(realm);
  }
  if (self->is_suspended()) return {};
  return self->promise->resolve(realm, Value());
}

}  // namespace tercel
