#pragma once

// What lies behind the API's opaque types, and the way in that every API function takes.

#include <absl/container/node_hash_map.h>
#include <optional>
#include <unordered_map>

#include "engine/api/contexts.h"
#include "engine/api/handles.h"
#include "engine/api/host_objects.h"
#include "engine/api/stacks.h"
#include "engine/api/watchdog.h"
#include "engine/base/native_stack.h"
#include "engine/library/conversions.h"
#include "engine/library/library_host.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

class SampleWriter;

// A tercel_runtime: the engine's Host and all that the embedder holds.
class Embedding final : public LibraryHost {
 public:
  // Shows the collector what the embedder holds.
  class HeldValues final : Root {
   public:
    explicit HeldValues(Embedding& embedding) : Root(embedding.engine.heap), embedding_(embedding) {}

   private:
    void trace(Marker& marker) override;
    void begin_tracing_ahead(Marker& marker) override;
    bool trace_ahead(Marker& marker, Deadline& deadline) override;
    void sweep(const Marker& marker) override;
    // Gives the ids of the contexts that are roots.
    absl::flat_hash_set<uint32_t> trace_contexts(Marker& marker);

    Embedding& embedding_;
    // How many attended objects, and then handles, have been looked at ahead.
    size_t objects_ahead_ = 0;
    size_t handles_ahead_ = 0;
  };

  // The caller has entered `engine`.
  Embedding(Runtime& engine, const tercel_options& options);
  ~Embedding() override;

  static Embedding& of(tercel_runtime* runtime) { return *reinterpret_cast<Embedding*>(runtime); }
  static Embedding& of(tercel_context* context) { return HostContext::of(context).embedding; }
  static Embedding& of(Realm& realm) { return *static_cast<Embedding*>(realm.host); }

  // A value that scripts may see. Throws TypeError for a released or internal one.
  [[gnu::always_inline]] Result<Value> read(Realm& realm, tercel_value handle) {
    return Handles::is_immediate(handle) ? Handles::decode(handle) : read_cell(realm, handle);
  }
  Result<Object*> read_object(Realm& realm, tercel_value handle);
  Result<void> read_all(Realm& realm, const tercel_value* items, size_t count, ValueVector& values);
  // Hands a value to the host, if it wants it.
  void write(Value value, tercel_value* result) {
    if (result) *result = handles.add(value, caller->id);
  }
  void write(std::string text, tercel_text* result) {
    last_text_ = std::move(text);
    *result = {last_text_.c_str(), last_text_.size()};
  }

  // The context's realm; for one that is closed, a blank one to make errors in.
  Realm& realm_of(HostContext& context) { return context.realm() ? *context.realm() : blank_realm(); }
  // New jobs and timers are this context's.
  void work_for(HostContext* context, JobQueue* jobs) {
    running = context;
    engine.jobs = jobs;
  }
  // Whether a call that can fail may begin.
  Result<void> check_start() {
    const bool is_usual =
        engine.stop_request.load(std::memory_order_relaxed) == StopReason::kNone && caller->realm();
    return is_usual ? Result<void>() : check_unusual_start();
  }
  // Turns the pending exception or stop into a status.
  tercel_status catch_failure();
  // The reverse, for the status that a callback has returned.
  Thrown raise(int status) override;
  // Makes the runtime usable again, and says why it had stopped.
  StopReason end_stop();
  // Frees what a stopped script has left, and what the host has let go of since.
  void recover_memory();
  // Small allocations only ask for a stop. One that no poll has seen belongs to the call that is ending, as
  // does one that began while a hook waited.
  Result<void> check_memory() {
    const StopReason reason = engine.stop_request.load(std::memory_order_relaxed);
    if (reason == StopReason::kNone) [[likely]]
      return {};
    return reason == StopReason::kMemoryLimit || engine.is_stopping() ? engine.poll() : Result<void>();
  }

  void save(Snapshot& snapshot);
  // For a collection that the host asks for.
  void ignore_stale_stack();
  void collect_all();

  void* cast_to_base(const void* type, void* data, const void* base) const override {
    return objects.cast_to_base(type, data, base);
  }
  bool has_derived_types(const void* base) const override { return objects.has_derived_types(base); }
  void trace_known(HostObject& object, Marker& marker) override { objects.trace(object, handles, marker); }
  void forget(const HostObject& object) override { objects.forget(object); }
  void leave_strand(const void* strand) override { left_strands.leave(strand); }
  void enter_strand(const void* strand) override { left_strands.enter(strand); }
  Timers& timers() override { return running->timers; }
  void log(LogLevel level, const std::string& text) override;
  Value hidden_value(Object* object, const void* purpose) const override;
  void set_hidden_value(Object* object, const void* purpose, Value value) override;
  void on_trace(const TraceEvent& event) override;
  void on_sample(Tier tier) override;
  void forget_code(const FunctionCode& code) override;
  void forget_source(const compile::Source& source) override;
  void on_dump(std::string_view text) override;
  void load_module(Realm& realm, ModuleRequest* request) override;
  void initialize_import_meta(Realm& realm, Object* meta, String* module_name) override;
  void on_unhandled_rejection(Realm& realm, Object* promise, Value reason) override;

  Runtime& engine;
  const tercel_options options;
  std::optional<HeldValues> root;
  Handles handles;
  HostObjects objects;
  // By their ids; and those of them that the host holds.
  absl::node_hash_map<uint32_t, HostContext> contexts;
  absl::flat_hash_set<HostContext*> held_contexts;
  uint32_t last_context_id = 0;
  // The context of the innermost API call, and the one whose work is being done. They differ when a callback
  // uses a context that takes no work.
  HostContext* caller = nullptr;
  HostContext* running = nullptr;
  // The present stop has come in the work of a context other than the caller, and dropped that one's.
  bool has_dropped_work = false;
  Timeouts timeouts;
  LeftStrands left_strands{*this, engine.jobs};
  // The private names behind hidden_value.
  std::unordered_map<const void*, Ref<Symbol>> context_keys;
  // How many API calls are in progress on the present stack.
  uint32_t call_depth = 0;
  // From a stop at the memory limit, until there is room again.
  bool is_short_of_memory = false;
  // For tercel_take_exception.
  Value exception;
  uint32_t exception_context = 0;
  // The storage behind tercel_to_utf16.
  std::u16string last_units;

  // The storage behind tercel_describe_error.
  struct {
    tercel_error view{};
    std::string name;
    std::string message;
    std::vector<SourceLocation> locations;
    std::vector<tercel_location> frames;
  } last_error;

 private:
  Result<Value> read_cell(Realm& realm, tercel_value handle) {
    const Handles::Entry* entry = handles.find(handle);
    if (!entry || entry->value.is_hole() || entry->value.tag() == kCellTag) [[unlikely]]
      return refuse(realm, entry ? entry->value : Value::hole());
    if (caller && entry->context != caller->id && entry->value.is_object()) [[unlikely]]
      note_giver(entry->context);
    return entry->value;
  }
  [[gnu::noinline]] void note_giver(uint32_t id) const { caller->givers.insert(id); }
  [[gnu::cold]] static Thrown refuse(Realm& realm, Value value);
  [[gnu::cold]] Result<void> check_unusual_start();
  [[gnu::cold]] Realm& blank_realm();
  // For a hook. The library's private realm has no context of its own.
  HostContext& context_for(Realm& realm) const;

  HostContext* blank_context_ = nullptr;
  std::string last_text_;
  // Each is null unless the host has the hook for it.
  std::unique_ptr<SampleWriter> samples_;
  std::unique_ptr<SourceMaps> source_maps_;
};

// Enters a runtime, and optionally one of its contexts, for the length of an API call. It is always inlined
// and its address is never taken, so its members stay in registers.
class ApiCall {
 public:
  [[gnu::always_inline]] ApiCall(Embedding& embedding, HostContext* context)
      : engine_(embedding.engine),
        scope_(engine_),
        embedding_(embedding),
        context_(context),
        outer_caller_(embedding.caller),
        outer_running_(embedding.running),
        outer_jobs_(engine_.jobs),
        outer_realm_(engine_.host_realm),
        float_mode_(reading_) {
    const bool is_outermost = ++embedding.call_depth == 1;
    if (is_outermost && (embedding.is_short_of_memory || engine_.has_stale_stack)) [[unlikely]]
      tidy();
    // The host's frames hold only handles, and perhaps stale pointers to what it has released.
    const char in_this_frame{};
    if (scope_.is_first_on_stack()) engine_.heap.set_stack_origin(&in_this_frame);
    if (!context) return;
    context->retain();
    embedding.caller = context;
    engine_.host_realm = context->realm();
    if (!context->is_working()) [[unlikely]] {
      if (!is_outermost) return;
      context->resume_work();
    }
    embedding.running = context;
    engine_.jobs = &context->jobs;
  }
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  [[gnu::always_inline]] ~ApiCall() {
    // ECMA-262, ClearKeptObjects
    if (--embedding_.call_depth == 0) engine_.kept_objects = {};
    engine_.host_realm = outer_realm_;
    engine_.jobs = outer_jobs_;
    embedding_.caller = outer_caller_;
    embedding_.running = outer_running_;
    if (context_) context_->release();
  }

  // Keeps the locals of `body` in a frame below the scope's, where the collector scans.
  template <class Body>
  [[gnu::noinline]] static auto run(Body body) {
    return body();
  }

 private:
  [[gnu::always_inline]] void tidy() const {
    if (embedding_.is_short_of_memory) embedding_.recover_memory();
    if (std::exchange(engine_.has_stale_stack, false)) clear_dead_stack();
  }

  FloatMode::Reading reading_;
  Runtime& engine_;
  Runtime::Entered scope_;
  Embedding& embedding_;
  HostContext* context_;
  HostContext* outer_caller_;
  HostContext* outer_running_;
  JobQueue* outer_jobs_;
  Realm* outer_realm_;
  FloatMode::ForEngine float_mode_;
};

// Runs `body(embedding)` inside the runtime.
template <class Body>
auto enter(tercel_runtime* runtime, Body body) {
  Embedding& embedding = Embedding::of(runtime);
  const ApiCall scope(embedding, nullptr);
  return ApiCall::run([&] { return body(embedding); });
}

// Runs `body(embedding, realm)` inside the context.
template <class Body>
auto enter(tercel_context* context, Body body) {
  HostContext& entered = HostContext::of(context);
  Embedding& embedding = entered.embedding;
  const ApiCall scope(embedding, &entered);
  return ApiCall::run([&] { return body(embedding, embedding.realm_of(entered)); });
}

// Runs `look(value)`, which only reads the heap, for far less than entering costs.
template <class Look>
auto peek(tercel_context* context, tercel_value handle, Look look) {
  Embedding& embedding = Embedding::of(context);
  char* const outer_base = std::exchange(heap_base, embedding.engine.heap.base());
  const auto result = look(embedding.handles.get(handle));
  heap_base = outer_base;
  return result;
}

// The same for a body that returns Result<void>.
template <class Body>
tercel_status attempt(tercel_context* context, Body body) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    const bool failed = embedding.check_start().threw() || body(embedding, realm).threw();
    return failed ? embedding.catch_failure() : TERCEL_OK;
  });
}

// The same for a body that returns Result<Value>, which goes to `result`.
template <class Body>
tercel_status produce(tercel_context* context, tercel_value* result, Body body) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(body(embedding, realm));
    TRY(embedding.check_memory());
    embedding.write(value, result);
    return {};
  });
}

// The same for a body that cannot fail, and returns a Value.
template <class Body>
tercel_value create(tercel_context* context, Body body) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    return embedding.handles.add(body(realm), embedding.caller->id);
  });
}

// For a call that may run long, so that its frames start with no words of earlier ones.
inline tercel_context* on_clean_stack(tercel_context* context) {
  Embedding::of(context).engine.has_stale_stack = true;
  return context;
}

// Throws TypeError inside a callback, where running jobs would break into the script that is running.
Result<void> require_outermost(Embedding& embedding, Realm& realm);
// As tercel_await.
Result<Value> await_value(Embedding& embedding, Realm& realm, Value value);

// A property's key from UTF-8, and an array of packed keys as scripts see them.
Result<PropertyKey> key_from_host(Realm& realm, std::string_view text);
Result<Value> array_of_keys(Realm& realm, Values keys);
// Whether the host has completed or failed the request.
bool is_answered(const ModuleRequest& request);

}  // namespace tercel
