// Follows promises to the async calls that wait for them, for stack traces.

#include "engine/vm/diagnostics/async_callers.h"

#include "engine/vm/async/async_call.h"
#include "engine/vm/async/async_generator.h"
#include "engine/vm/async/running_job.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/stack_walker.h"

namespace tercel {

namespace {

// Each error in a long chain of `then` would otherwise walk all the rest of it.
constexpr int kMaxLinksBetweenCallers = 256;
// Promises may wait for each other in a ring.
constexpr uint32_t kMaxCallers = 1 << 16;

// The promise that the subject of a job or a reaction will settle, or null.
Promise* promise_of(Value subject) {
  if (const auto* call = subject.try_as<AsyncCall>()) return call->promise;
  if (const auto* generator = subject.try_as<AsyncGenerator>()) return generator->next_promise();
  return subject.is_undefined() ? nullptr : PromiseCapability::unpack(subject).promise.try_as<Promise>();
}

const Coroutine* if_suspended(Value subject) {
  const bool is_coroutine = subject.try_as<AsyncCall>() || subject.try_as<AsyncGenerator>();
  return is_coroutine && subject.as<Coroutine>()->is_suspended() ? subject.as<Coroutine>() : nullptr;
}

}  // namespace

AsyncWalker::AsyncWalker() : promise_(promise_of(RunningJob::subject())) {}

bool AsyncWalker::next(AsyncCaller& caller) {
  if (++count_ > kMaxCallers) return false;
  for (int links = 0; promise_ && links < kMaxLinksBetweenCallers; ++links) {
    const Promise::Waiter waiter = promise_->sole_waiter();
    promise_ = promise_of(waiter.subject);
    if (waiter.combinator) {
      caller = {nullptr, waiter.combinator, {}, waiter.index};
      return true;
    }
    if (const Coroutine* coroutine = if_suspended(waiter.subject)) {
      FunctionCode* code = coroutine->callee().as<Function>()->code();
      caller = {code, coroutine->callee(), coroutine->receiver(),
                source_position(code, coroutine->suspended_at->jump_target())};
      return true;
    }
  }
  return false;
}

}  // namespace tercel
