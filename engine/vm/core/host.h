#pragma once

// What the engine asks of its host: it does no I/O itself.

#include <string_view>

#include "engine/object/call_observers.h"
#include "engine/value/result.h"

namespace tercel {

namespace compile {
class Source;
}

class FunctionCode;
class HostObject;
class Marker;
class ModuleRequest;
class Realm;
class Sampler;
class SourceMaps;
struct TraceEvent;
enum class Tier : uint8_t;

// What the engine asks of whoever embeds it. The engine itself does no I/O.
class Host : public CallObserver {
 public:
  virtual ~Host() = default;

  virtual void on_trace(const TraceEvent&) {}
  // Throws, or stops the script, for what a DirectCall has given.
  virtual Thrown raise(int failure) = 0;
  // The part of `data` that is of the type `base`; null unless its own `type` derives from that.
  virtual void* cast_to_base(const void* type, void* data, const void* base) const = 0;
  virtual bool has_derived_types(const void* base) const = 0;
  // In a collection, for an object that `is_known`: the first marks what its data holds.
  virtual void trace_known(HostObject& object, Marker& marker) = 0;
  virtual void forget(const HostObject& object) = 0;
  // The runtime is about to leave a strand, and has come to another. It is not entered.
  virtual void leave_strand(const void* strand) = 0;
  virtual void enter_strand(const void* strand) = 0;
  // Receives the text of --dump.
  virtual void on_dump(std::string_view) {}
  // ECMA-262, HostLoadImportedModule. The host completes or fails the request, now or later.
  virtual void load_module(Realm&, ModuleRequest*) = 0;
  // ECMA-262, HostGetImportMetaProperties
  virtual void initialize_import_meta(Realm&, Object* meta, String* module_name) {}
  // Called once for each promise that is still rejected and unhandled when the jobs have drained.
  virtual void on_unhandled_rejection(Realm&, Object* promise, Value reason) {}
  // ECMA-262, AgentCanSuspend
  virtual bool can_block() { return true; }
  // Another thread has ended an Atomics.waitAsync of this runtime, so the event loop should wake and call
  // settle_async_waits. It runs on that thread, under a lock, and may not call into the engine.
  virtual void on_async_wait_notified() {}
  // In a sampled runtime: the function is about to be freed.
  virtual void forget_code(const FunctionCode&) {}
  // No script of this runtime uses the source any longer.
  virtual void forget_source(const compile::Source&) {}

  // Each is null unless the host wants what it gives.
  Sampler* sampler = nullptr;
  SourceMaps* source_maps = nullptr;
};

}  // namespace tercel
