// The API's jobs and tasks. Each context has its own, and an error in one's never reaches another.

#include <cmath>

#include "engine/api/embedding.h"
#include "engine/vm/async/promise.h"

using namespace tercel;

namespace {

// A sleep watches the waits of one context, so with several it looks at the others this often.
constexpr std::chrono::milliseconds kLongestSharedSleep(10);

struct Task {
  HostContext* owner;
  WaitClock::time_point time;
};

// Nothing if none of these contexts has a task that keeps a loop going.
std::optional<Task> next_task(const auto& contexts) {
  const bool has_waits = next_async_wait(nullptr).has_value();
  std::optional<Task> first;
  bool is_awaited = false;
  for (HostContext* context : contexts) {
    const std::optional<NextWait> wait = has_waits ? next_async_wait(&context->jobs) : std::nullopt;
    const WaitClock::time_point time =
        std::min(context->timers.next_time(), wait ? wait->deadline : kNoDeadline);
    is_awaited |= wait || context->timers.has_foreground();
    if ((wait || time != kNoDeadline) && (!first || time < first->time)) first = {context, time};
  }
  return is_awaited ? first : std::nullopt;
}

// These two are for the context that is running.
Result<void> run_jobs(Embedding& embedding) { return embedding.engine.jobs->run(); }

Result<void> run_task(Embedding& embedding) {
  TRY(settle_async_waits());
  TRY(run_jobs(embedding));
  clear_dead_stack();
  TRY(embedding.timers().run_if_due());
  return run_jobs(embedding);
}

// Does a context's work for it, and leaves any error with it. It fails only for a stop.
Result<void> run_for(Embedding& embedding, HostContext& owner, Result<void> (*work)(Embedding&)) {
  if (&owner == embedding.caller) return work(embedding);
  HostContext* const caller = std::exchange(embedding.caller, &owner);
  embedding.work_for(&owner, &owner.jobs);
  embedding.engine.host_realm = owner.realm();
  const bool has_thrown = work(embedding).threw();
  embedding.caller = caller;
  embedding.work_for(caller, &caller->jobs);
  embedding.engine.host_realm = caller->realm();
  if (!has_thrown) return {};
  const Value error = TRY(embedding.engine.catch_exception());
  if (owner.is_working() && owner.unseen_error.is_hole()) owner.unseen_error = error;
  return {};
}

// Each way of running a context's jobs starts here.
Result<void> begin_jobs(Embedding& embedding, Realm& realm) {
  TRY(require_outermost(embedding, realm));
  const Value error = std::exchange(embedding.caller->unseen_error, Value::hole());
  if (!error.is_hole()) return embedding.engine.throw_value(error);
  return {};
}

// Contexts that last while their work runs, whatever that makes the host do.
class HeldContexts : public absl::InlinedVector<HostContext*, 1> {
 public:
  HeldContexts() = default;
  HeldContexts(const HeldContexts&) = delete;
  HeldContexts& operator=(const HeldContexts&) = delete;
  ~HeldContexts() {
    for (HostContext* context : *this) context->release();
  }

  void add(HostContext& context) {
    context.retain();
    push_back(&context);
  }
};

// Does the next thing that might settle a promise of the caller's. The promise may have come from a context
// whose objects the caller was given.
Result<void> advance(Embedding& embedding, Realm& realm) {
  HeldContexts contexts;
  contexts.add(*embedding.caller);
  for (const uint32_t id : embedding.caller->givers) {
    const auto giver = embedding.contexts.find(id);
    if (giver != embedding.contexts.end() && giver->second.is_working()) contexts.add(giver->second);
  }
  for (HostContext* context : contexts) {
    if (!context->jobs.empty()) return run_for(embedding, *context, run_jobs);
  }
  const std::optional<Task> task = next_task(contexts);
  if (!task) {
    return throw_error(realm, Intrinsic::kErrorPrototype,
                       "The promise is pending, and no job or timer is left that could settle it");
  }
  TRY(embedding.engine.poll());
  TRY(sleep_until_async_wait_ends(
      &task->owner->jobs,
      contexts.size() == 1 ? task->time : std::min(task->time, WaitClock::now() + kLongestSharedSleep)));
  return run_for(embedding, *task->owner, run_task);
}

bool is_due(const std::optional<Task>& task) { return task && task->time <= WaitClock::now(); }

std::optional<Task> next_task_of_all(const Embedding& embedding) {
  return next_task(embedding.held_contexts);
}

}  // namespace

Result<void> tercel::require_outermost(Embedding& embedding, Realm& realm) {
  if (embedding.call_depth == 1) return {};
  return throw_type_error(realm, "The host cannot run jobs or await inside a callback");
}

Result<Value> tercel::await_value(Embedding& embedding, Realm& realm, Value value) {
  TRY(begin_jobs(embedding, realm));
  Promise* promise = TRY(promise_resolve(realm, value));
  promise->mark_handled();
  TRY(run_jobs(embedding));
  while (promise->state() == Promise::State::kPending) TRY(advance(embedding, realm));
  if (promise->state() == Promise::State::kRejected) return embedding.engine.throw_value(promise->result());
  return promise->result();
}

tercel_status tercel_await(tercel_context* context, tercel_value value, tercel_value* result) {
  return produce(on_clean_stack(context), result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return await_value(embedding, realm, TRY(embedding.read(realm, value)));
  });
}

tercel_status tercel_run_jobs(tercel_context* context) {
  return attempt(on_clean_stack(context), [](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(begin_jobs(embedding, realm));
    TRY(run_jobs(embedding));
    return embedding.check_memory();
  });
}

double tercel_time_to_next_task(tercel_runtime* runtime) {
  const std::optional<Task> task = enter(runtime, next_task_of_all);
  if (!task) return -1;
  if (task->time == kNoDeadline) return INFINITY;
  const auto now = WaitClock::now();
  return task->time <= now ? 0 : std::chrono::duration<double, std::milli>(task->time - now).count();
}

tercel_context* tercel_next_task_context(tercel_runtime* runtime) {
  const std::optional<Task> task = enter(runtime, next_task_of_all);
  return task ? task->owner->raw() : nullptr;
}

tercel_status tercel_run_task(tercel_context* context) {
  return attempt(on_clean_stack(context), [](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(begin_jobs(embedding, realm));
    const bool has_own = is_due(next_task(std::array{embedding.caller}));
    if (const std::optional<Task> other = has_own ? std::nullopt : next_task_of_all(embedding);
        is_due(other) && other->owner != embedding.caller) {
      HeldContexts held;
      held.add(*other->owner);
      embedding.has_dropped_work = run_for(embedding, *other->owner, run_task).threw();
      if (embedding.has_dropped_work) {
        other->owner->drop_work();
        return Thrown{};
      }
      TRY(run_jobs(embedding));
    } else {
      TRY(run_task(embedding));
    }
    return embedding.check_memory();
  });
}

tercel_status tercel_wait(tercel_context* context, double milliseconds) {
  return attempt(context, [&](Embedding& embedding, Realm&) -> Result<void> {
    TRY(embedding.engine.poll());
    TRY(sleep_until_async_wait_ends(nullptr, deadline_after(milliseconds)));
    return settle_async_waits();
  });
}
