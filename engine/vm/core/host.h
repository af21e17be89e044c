#pragma once

// What the engine asks of its host: it does no I/O itself.

#include <string_view>

#include "engine/object/call_observers.h"
#include "engine/value/result.h"

namespace tercel {

class ModuleRequest;
class Realm;
struct TraceEvent;
enum class Tier : uint8_t;

// A host function of numbers, which optimized code calls itself. `function` gives 0, or a failure for
// Host::raise.
struct NumericCallback {
  int (*function)(Realm*, void* data, const double* arguments, double* result);
  void* data;
};

// What the engine asks of whoever embeds it. The engine itself does no I/O.
class Host : public CallObserver {
 public:
  virtual ~Host() = default;

  virtual void on_trace(const TraceEvent&) {}
  // Throws, or stops the script, for what a NumericCallback has given.
  virtual Thrown raise(int failure) = 0;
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
};

}  // namespace tercel
