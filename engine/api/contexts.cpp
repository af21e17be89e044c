// The API's contexts, from their making to their end.

#include "engine/api/contexts.h"

#include "engine/api/embedding.h"
#include "engine/builtins/realms.h"
#include "gc/snapshot.h"

namespace tercel {

HostContext& HostContext::create(Embedding& embedding) {
  Realm* realm = create_realm();
  realm->host = &embedding;
  do {
    ++embedding.last_context_id;
  } while (embedding.last_context_id == 0 || embedding.contexts.contains(embedding.last_context_id));
  HostContext& context =
      embedding.contexts.try_emplace(embedding.last_context_id, embedding, embedding.last_context_id)
          .first->second;
  context.realm_ = realm;
  context.retain();
  realm->host_context = context.raw();
  realm->jobs = &context.jobs;

  // This tells the context when the realm has died, and until then keeps its work alive.
  HostObject* owner = HostObject::create(nullptr, nullptr, &context, sizeof context, [](void* self) {
    static_cast<HostContext*>(self)->on_realm_death();
  });
  HostObjects::set_trace_hook(*owner, [](void* self, tercel_tracer* tracer) {
    static_cast<HostContext*>(self)->trace_work(tracer->marker);
  });
  owner->is_known = owner->is_traced = true;
  realm->host_context_owner.set(realm, owner);
  return context;
}

void HostContext::hold_again() {
  embedding.held_contexts.insert(this);
  owned_holds_ = 0;
}

void HostContext::let_go() {
  const FloatMode::ForEngine float_mode;
  embedding.held_contexts.erase(this);
  if (is_working()) {
    const Runtime::Entered entered(embedding.engine);
    stop_work();
  }
  if (!is_realm_alive_) embedding.contexts.extract(id);
}

void HostContext::on_realm_death() {
  stop_work();
  realm_ = nullptr;
  is_realm_alive_ = false;
  if (holds_ == 0) embedding.contexts.extract(id);
}

void HostContext::drop_work() {
  jobs.clear();
  timers.clear();
  cancel_async_waits(&jobs);
}

void HostContext::stop_work() {
  if (!is_working()) return;
  drop_work();
  jobs.is_open = timers.is_open = false;
  unseen_error = Value::hole();
  if (embedding.exception_context == id) embedding.exception = {};
}

void HostContext::close() {
  stop_work();
  realm_ = nullptr;
  embedding.handles.release_all_of(id);
}

void HostContext::set_data(void* new_data, tercel_finalizer finalize) {
  void* old_data = std::exchange(data, new_data);
  if (const tercel_finalizer old = std::exchange(finalize_data_, finalize)) call_host(old, old_data);
}

void HostContext::trace_work(Marker& marker) const {
  jobs.trace(marker);
  timers.trace(marker);
  marker.mark(unseen_error);
}

bool HostContext::trace_as_root(Marker& marker) {
  const bool is_root = !marker.is_full() || holds_ > std::exchange(owned_holds_, 0);
  if (is_root) marker.mark(realm_);
  // Its work has no barrier, and its realm may have been traced already.
  if (is_root || (realm_ && marker.is_marked(realm_->index()))) trace_work(marker);
  return is_root;
}

void HostContext::sweep(const Marker& marker) {
  absl::erase_if(givers, [&](uint32_t giver) { return !embedding.contexts.contains(giver); });
  if (!realm_ || !marker.is_dead(realm_->index())) return;
  stop_work();
  realm_ = nullptr;
}

void HostContext::save(Snapshot& snapshot) {
  // Any other may be gone before the rewind.
  if (!is_realm_alive_) return;
  jobs.save(snapshot);
  timers.save(snapshot);
  snapshot.keep_copy(givers);
  snapshot.before_rewind(
      [this, error = unseen_error] { unseen_error = is_working() ? error : Value::hole(); });
}

}  // namespace tercel

using namespace tercel;

tercel_context* tercel_context_create(tercel_runtime* runtime) {
  return enter(runtime, [](Embedding& embedding) { return HostContext::create(embedding).raw(); });
}

tercel_context* tercel_context_retain(tercel_context* context) {
  HostContext::of(context).retain();
  return context;
}

void tercel_context_release(tercel_context* context) {
  if (context) HostContext::of(context).release();
}

void tercel_context_close(tercel_context* context) {
  HostContext& closed = HostContext::of(context);
  enter(tercel_context_runtime(context), [&](Embedding& embedding) {
    if (embedding.running == &closed && closed.realm()) embedding.engine.request_stop(StopReason::kInterrupt);
    if (closed.realm()) embedding.left_strands.stop_calls(StopReason::kInterrupt, &closed);
    closed.close();
  });
}

tercel_runtime* tercel_context_runtime(tercel_context* context) {
  return reinterpret_cast<tercel_runtime*>(&Embedding::of(context));
}

tercel_value tercel_global(tercel_context* context) {
  return create(context, [](Realm& realm) { return realm.global_object.get(); });
}

void tercel_set_context_data(tercel_context* context, void* data, tercel_finalizer finalize) {
  enter(context, [&](Embedding&, Realm&) { HostContext::of(context).set_data(data, finalize); });
}

void* tercel_context_data(tercel_context* context) { return HostContext::of(context).data; }

tercel_status tercel_set_context_value(tercel_context* context, const void* purpose, tercel_value value) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    embedding.set_context_value(realm, purpose, TRY(embedding.read(realm, value)));
    return {};
  });
}

tercel_value tercel_context_value(tercel_context* context, const void* purpose) {
  return create(context, [&](Realm& realm) { return Embedding::of(realm).context_value(realm, purpose); });
}
