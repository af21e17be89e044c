#pragma once

// What lies behind the API's opaque types, and the way in that every API function takes.

#include <memory>
#include <optional>
#include <unordered_set>

#include "engine/api/handles.h"
#include "engine/vm/errors.h"
#include "engine/vm/host.h"
#include "engine/vm/stack_trace.h"

namespace tercel {

class Watchdog;

// A tercel_runtime: the engine's Host and all that the embedder holds.
class Embedding final : public Host {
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
  ~Embedding() override;

  static Embedding& of(tercel_runtime* runtime) { return *reinterpret_cast<Embedding*>(runtime); }
  static Embedding& of(Realm& realm) { return *static_cast<Embedding*>(realm.host_data); }

  // A value that scripts may see. Throws TypeError for a released or internal one.
  Result<Value> read(Realm& realm, tercel_value handle) const;
  Result<Object*> read_object(Realm& realm, tercel_value handle) const;
  Result<void> read_all(Realm& realm, const tercel_value* items, size_t count, ValueVector& values) const;
  // Hands a value to the host, if it wants it.
  void write(Value value, tercel_value* result) {
    if (result) *result = handles.add(value);
  }

  // Turns the pending exception or stop into a status.
  tercel_status catch_failure();
  // The reverse, for the status that a callback has returned.
  Result<void> raise(tercel_status status);

  void on_trace(const TraceEvent& event) override;
  void on_dump(std::string_view text) override;
  void load_module(Realm& realm, ModuleRequest* request) override;
  void initialize_import_meta(Realm& realm, Object* meta, String* module_name) override;
  void on_unhandled_rejection(Realm& realm, Object* promise, Value reason) override;

  Runtime& engine;
  std::optional<HeldValues> root;
  Handles handles;
  std::unordered_set<Realm*> contexts;
  std::unique_ptr<Watchdog> watchdog;  // Made for the first timeout.
  // How many API calls are in progress.
  uint32_t call_depth = 0;
  // For tercel_take_exception.
  Value exception;

  // The storage behind tercel_to_text and tercel_describe_error.
  std::string last_text;
  struct {
    tercel_error view{};
    std::string name;
    std::string message;
    std::vector<SourceLocation> locations;
    std::vector<tercel_location> frames;
  } last_error;

 private:
  const tercel_options options_;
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
    ++embedding.call_depth;
  }
  ~ApiCall() {
    --embedding_.call_depth;
    embedding_.engine.host_realm = outer_realm_;
  }

  // Keeps the locals of `body` in a frame below the scope's, where the collector scans.
  template <class Body>
  [[gnu::noinline]] auto run(Body body) const {
    return body();
  }

 private:
  Runtime::Scope scope_;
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
    embedding.write(TRY(body(embedding, realm)), result);
    return {};
  });
}

// Whether the host has completed or failed the request.
bool is_answered(const ModuleRequest& request);

// A string from UTF-8 of any length. It fails like String::try_create.
Result<String*> string_from_host(Realm& realm, std::string_view text);

}  // namespace tercel
