#pragma once

// What lies behind the API's opaque types, and the way in that every API function takes.

#include <optional>
#include <unordered_map>

#include "engine/api/handles.h"
#include "engine/api/watchdog.h"
#include "engine/base/native_stack.h"
#include "engine/library/conversions.h"
#include "engine/library/library_host.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

// A tercel_runtime: the engine's Host and all that the embedder holds.
class Embedding final : public LibraryHost {
 public:
  // Shows the collector what the embedder holds.
  class HeldValues final : Root {
   public:
    explicit HeldValues(Embedding& embedding) : Root(embedding.engine.heap), embedding_(embedding) {}

   private:
    void trace(Marker& marker) override;

    Embedding& embedding_;
  };

  // The caller has entered `engine`.
  Embedding(Runtime& engine, const tercel_options& options);

  static Embedding& of(tercel_runtime* runtime) { return *reinterpret_cast<Embedding*>(runtime); }
  static Embedding& of(Realm& realm) { return *static_cast<Embedding*>(realm.host); }

  // A value that scripts may see. Throws TypeError for a released or internal one.
  Result<Value> read(Realm& realm, tercel_value handle) const {
    if (Handles::is_immediate(handle)) return Handles::decode(handle);
    const Value value = handles.get(handle);
    if (value.is_hole() || value.tag() == kCellTag) [[unlikely]]
      return refuse(realm, value);
    return value;
  }
  Result<Object*> read_object(Realm& realm, tercel_value handle) const;
  Result<void> read_all(Realm& realm, const tercel_value* items, size_t count, ValueVector& values) const;
  // Hands a value to the host, if it wants it.
  void write(Value value, tercel_value* result) {
    if (result) *result = handles.add(value);
  }
  void write(std::string text, tercel_text* result) {
    last_text_ = std::move(text);
    *result = {last_text_.c_str(), last_text_.size()};
  }

  // Turns the pending exception or stop into a status.
  tercel_status catch_failure();
  // The reverse, for the status that a callback has returned.
  Thrown raise(int status) override;
  // Frees what a stopped script has left, and what the host has let go of since.
  void recover_memory();
  // Small allocations only ask for a stop. One that no poll has seen belongs to the call that is ending.
  Result<void> check_memory() {
    const bool is_over = engine.stop_request.load(std::memory_order_relaxed) == StopReason::kMemoryLimit;
    return is_over ? engine.poll() : Result<void>();
  }

  void log(LogLevel level, const std::string& text) override;
  Value hidden_value(Object* object, const void* purpose) const override;
  void set_hidden_value(Object* object, const void* purpose, Value value) override;
  void on_trace(const TraceEvent& event) override;
  void on_sample(Tier tier) override;
  void on_dump(std::string_view text) override;
  void load_module(Realm& realm, ModuleRequest* request) override;
  void initialize_import_meta(Realm& realm, Object* meta, String* module_name) override;
  void on_unhandled_rejection(Realm& realm, Object* promise, Value reason) override;

  Runtime& engine;
  const tercel_options options;
  std::optional<HeldValues> root;
  Handles handles;
  // The contexts that the host holds, each with its count.
  std::unordered_map<Realm*, size_t> contexts;
  Timeout timeout;
  // The private names behind hidden_value.
  std::unordered_map<const void*, Ref<Symbol>> context_keys;
  // How many API calls are in progress.
  uint32_t call_depth = 0;
  // From a stop at the memory limit, until there is room again.
  bool is_short_of_memory = false;
  // For tercel_take_exception.
  Value exception;

  // The storage behind tercel_describe_error.
  struct {
    tercel_error view{};
    std::string name;
    std::string message;
    std::vector<SourceLocation> locations;
    std::vector<tercel_location> frames;
  } last_error;

 private:
  [[gnu::cold]] static Thrown refuse(Realm& realm, Value value);

  std::string last_text_;
};

// A tercel_context is its realm, so callbacks from a released context still have one.
inline Realm& realm_of(tercel_context* context) { return *reinterpret_cast<Realm*>(context); }
inline tercel_context* context_of(Realm& realm) { return reinterpret_cast<tercel_context*>(&realm); }

// Enters a runtime, and optionally one of its realms, for the length of an API call.
class ApiCall {
 public:
  ApiCall(Embedding& embedding, Realm* realm)
      : scope_(embedding.engine), embedding_(embedding), outer_realm_(embedding.engine.host_realm) {
    if (realm) embedding.engine.host_realm = realm;
    if (++embedding.call_depth > 1) return;
    if (embedding.is_short_of_memory) [[unlikely]]
      embedding.recover_memory();
    if (embedding.engine.has_stale_stack) [[unlikely]] {
      embedding.engine.has_stale_stack = false;
      clear_dead_stack();
    }
    // The host's frames hold only handles, and perhaps stale pointers to contexts that it has released.
    embedding.engine.heap.set_stack_origin(this);
  }
  ~ApiCall() {
    // ECMA-262, ClearKeptObjects
    if (--embedding_.call_depth == 0) embedding_.engine.kept_objects = {};
    embedding_.engine.host_realm = outer_realm_;
  }

  // Keeps the locals of `body` in a frame below the scope's, where the collector scans.
  template <class Body>
  [[gnu::noinline]] auto run(Body body) const {
    return body();
  }

 private:
  Runtime::Entered scope_;
  Embedding& embedding_;
  Realm* outer_realm_;
};

// Runs `body(embedding)` inside the runtime.
template <class Body>
auto enter(tercel_runtime* runtime, Body body) {
  Embedding& embedding = Embedding::of(runtime);
  return ApiCall(embedding, nullptr).run([&] { return body(embedding); });
}

// Runs `body(embedding, realm)` inside the context.
template <class Body>
auto enter(tercel_context* context, Body body) {
  Realm& realm = realm_of(context);
  Embedding& embedding = Embedding::of(realm);
  return ApiCall(embedding, &realm).run([&] { return body(embedding, realm); });
}

// The same for a body that returns Result<void>.
template <class Body>
tercel_status attempt(tercel_context* context, Body body) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    const bool failed = embedding.engine.is_stopping() || body(embedding, realm).threw();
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
  return enter(context,
               [&](Embedding& embedding, Realm& realm) { return embedding.handles.add(body(realm)); });
}

// For a call that may run long, so that its frames start with no words of earlier ones.
inline tercel_context* on_clean_stack(tercel_context* context) {
  Embedding::of(realm_of(context)).engine.has_stale_stack = true;
  return context;
}

// Throws TypeError inside a callback, where running jobs would break into the script that is running.
Result<void> require_outermost(Embedding& embedding, Realm& realm);
// As tercel_await.
Result<Value> await_value(Embedding& embedding, Realm& realm, Value value);

// Whether the host has completed or failed the request.
bool is_answered(const ModuleRequest& request);

}  // namespace tercel
