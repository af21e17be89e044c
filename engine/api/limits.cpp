// The API's means to stop scripts.

#include "engine/api/embedding.h"
#include "engine/vm/core/strands.h"

using namespace tercel;

namespace {

// A stop that was asked for while no script ran, or that has ended only calls inside the present callback.
void withdraw(Embedding& embedding, StopReason reason) {
  if (embedding.engine.stop_request == reason) embedding.engine.clear_stop();
}

}  // namespace

void tercel_interrupt(tercel_runtime* runtime) {
  Embedding::of(runtime).engine.request_stop(StopReason::kInterrupt);
}

void tercel_withdraw_interrupt(tercel_runtime* runtime) {
  enter(runtime, [](Embedding& embedding) {
    if (embedding.engine.is_stopping()) return;
    embedding.timeouts.pause();
    withdraw(embedding, StopReason::kInterrupt);
    embedding.timeouts.resume();
  });
}

bool tercel_set_timeout(tercel_runtime* runtime, double milliseconds) {
  return enter(runtime, [&](Embedding& embedding) {
    Timeouts& timeouts = embedding.timeouts;
    timeouts.pause();
    timeouts.remove(Timeouts::kReplaceable);
    // The old deadline may have passed with no script there to stop.
    if (!embedding.engine.is_stopping() && !timeouts.is_any_due()) withdraw(embedding, StopReason::kTimeout);
    if (milliseconds > 0) timeouts.add({Timeouts::kReplaceable, deadline_after(milliseconds), 0, false});
    return timeouts.resume();
  });
}

uint64_t tercel_add_timeout(tercel_runtime* runtime, double milliseconds) {
  return enter(runtime, [&](Embedding& embedding) -> uint64_t {
    Timeouts& timeouts = embedding.timeouts;
    const uint64_t id = timeouts.next_id();
    timeouts.add(
        {id, deadline_after(milliseconds), embedding.call_depth - 1, Strands::is_on_fiber(embedding.engine)});
    if (timeouts.resume()) return id;
    timeouts.remove(id);
    return 0;
  });
}

void tercel_remove_timeout(tercel_runtime* runtime, uint64_t timeout) {
  enter(runtime, [&](Embedding& embedding) {
    Timeouts& timeouts = embedding.timeouts;
    timeouts.pause();
    const std::optional<Timeouts::Limit> removed = timeouts.remove(timeout);
    if (!removed) embedding.left_strands.remove_timeout(timeout);
    // A limit that a callback has set for its own calls ends with them, and the script around it goes on.
    const bool is_own = removed && removed->call_depth == embedding.call_depth - 1 && removed->is_due();
    if ((is_own || !embedding.engine.is_stopping()) && !timeouts.is_any_due())
      withdraw(embedding, StopReason::kTimeout);
    timeouts.resume();
  });
}

tercel_status tercel_require_memory(tercel_context* context, size_t size) {
  return attempt(context, [&](Embedding& embedding, Realm&) { return embedding.engine.make_room_for(size); });
}
