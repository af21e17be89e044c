// The API's promises, jobs and tasks.

#include <cmath>

#include "engine/api/embedding.h"
#include "engine/vm/async/promise.h"

using namespace tercel;

namespace {

static_assert(TERCEL_FULFILLED == static_cast<int>(Promise::State::kFulfilled) &&
              TERCEL_REJECTED == static_cast<int>(Promise::State::kRejected));

Result<Promise*> read_promise(Embedding& embedding, Realm& realm, tercel_value handle) {
  const Value value = TRY(embedding.read(realm, handle));
  if (auto* promise = value.try_as<Promise>()) return promise;
  return throw_type_error(realm, describe(value) + " is not a promise");
}

// Nothing if no task is pending.
std::optional<WaitClock::time_point> next_task_time(const Embedding& embedding) {
  const WaitClock::time_point timer = embedding.timers.next_time();
  if (has_async_waits()) return std::min(timer, next_async_wait_deadline());
  return embedding.timers.has_foreground() ? std::optional(timer) : std::nullopt;
}

Result<void> sleep_until(Embedding& embedding, WaitClock::time_point time) {
  TRY(embedding.engine.poll());
  return sleep_until_async_wait_ends(time);
}

Result<void> run_task(Embedding& embedding) {
  TRY(settle_async_waits());
  TRY(embedding.engine.jobs->run());
  clear_dead_stack();
  TRY(embedding.timers.run_if_due());
  return embedding.engine.jobs->run();
}

}  // namespace

Result<void> tercel::require_outermost(Embedding& embedding, Realm& realm) {
  if (embedding.call_depth == 1) return {};
  return throw_type_error(realm, "The host cannot run jobs or await inside a callback");
}

Result<Value> tercel::await_value(Embedding& embedding, Realm& realm, Value value) {
  TRY(require_outermost(embedding, realm));
  Promise* promise = TRY(promise_resolve(realm, value));
  promise->mark_handled();
  TRY(embedding.engine.jobs->run());
  while (promise->state() == Promise::State::kPending) {
    const auto time = next_task_time(embedding);
    if (!time) {
      return throw_error(realm, Intrinsic::kErrorPrototype,
                         "The promise is pending, and no job or timer is left that could settle it");
    }
    TRY(sleep_until(embedding, *time));
    TRY(run_task(embedding));
  }
  if (promise->state() == Promise::State::kRejected) return embedding.engine.throw_value(promise->result());
  return promise->result();
}

tercel_value tercel_new_promise(tercel_context* context) { return create(context, Promise::create); }

tercel_status tercel_resolve_promise(tercel_context* context, tercel_value promise, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    return TRY(read_promise(embedding, realm, promise))->resolve(realm, TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_reject_promise(tercel_context* context, tercel_value promise, tercel_value reason) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(read_promise(embedding, realm, promise))->reject(realm, TRY(embedding.read(realm, reason)));
    return {};
  });
}

tercel_status tercel_get_promise_state(tercel_context* context, tercel_value promise,
                                       tercel_promise_state* state, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    const Promise* object = TRY(read_promise(embedding, realm, promise));
    *state = static_cast<tercel_promise_state>(object->state());
    return *state == TERCEL_PENDING ? Value::undefined() : object->result();
  });
}

tercel_status tercel_await(tercel_context* context, tercel_value value, tercel_value* result) {
  return produce(on_clean_stack(context), result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return await_value(embedding, realm, TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_run_jobs(tercel_context* context) {
  return attempt(on_clean_stack(context), [](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(require_outermost(embedding, realm));
    TRY(embedding.engine.jobs->run());
    return embedding.check_memory();
  });
}

double tercel_time_to_next_task(tercel_runtime* runtime) {
  const auto time = enter(runtime, next_task_time);
  if (!time) return -1;
  if (*time == kNoDeadline) return INFINITY;
  const auto now = WaitClock::now();
  return *time <= now ? 0 : std::chrono::duration<double, std::milli>(*time - now).count();
}

tercel_status tercel_run_task(tercel_context* context) {
  return attempt(on_clean_stack(context), [](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(require_outermost(embedding, realm));
    TRY(run_task(embedding));
    return embedding.check_memory();
  });
}

tercel_status tercel_wait(tercel_context* context, double milliseconds) {
  return attempt(context, [&](Embedding& embedding, Realm&) -> Result<void> {
    TRY(sleep_until(embedding, deadline_after(milliseconds)));
    return settle_async_waits();
  });
}
