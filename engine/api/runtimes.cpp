// The API's runtimes, contexts and jobs.

#include <algorithm>
#include <cstring>

#include "engine/api/embedding.h"
#include "engine/api/watchdog.h"
#include "engine/builtins/builtin.h"
#include "engine/vm/promise.h"
#include "engine/vm/trace_event.h"
#include "tiers/create_tiers.h"

using namespace tercel;

namespace {

static_assert(+TERCEL_TRACE_TIER == kTraceTier && +TERCEL_TRACE_EXIT == kTraceExit &&
              +TERCEL_TRACE_IC == kTraceCache && +TERCEL_TRACE_MEMO == kTraceMemo &&
              +TERCEL_TRACE_GC == kTraceGc);
static_assert(+TERCEL_DUMP_BYTECODE == kDumpBytecode && +TERCEL_DUMP_IR == kDumpIr &&
              +TERCEL_DUMP_LLVM == kDumpLlvm && +TERCEL_DUMP_ASM == kDumpAsm);
static_assert(TERCEL_TIER_TEMPLATE == static_cast<int>(Tier::kTemplate) &&
              TERCEL_TIER_OPTIMIZING == static_cast<int>(Tier::kOptimizing));
static_assert(TERCEL_FULFILLED == static_cast<int>(Promise::State::kFulfilled) &&
              TERCEL_REJECTED == static_cast<int>(Promise::State::kRejected));

// Below the first, builtins cannot call back into scripts; the second is far past any native stack.
constexpr size_t kMinStackSize = size_t{16} << 10;
constexpr size_t kMaxStackSize = size_t{1} << 30;

tercel_options default_options() {
  const RuntimeOptions defaults;
  return {.size = sizeof(tercel_options),
          .stack_size = defaults.stack_bytes,
          .max_tier = TERCEL_TIER_OPTIMIZING,
          .memoize = defaults.memoize,
          .allow_eval = defaults.allow_eval,
          .use_threads = defaults.use_threads};
}

RuntimeOptions to_engine_options(const tercel_options& options) {
  return {
      .heap = {.limit = options.memory_limit ? options.memory_limit : SIZE_MAX,
               .stress = (options.stress & TERCEL_STRESS_GC) != 0},
      .stack_bytes = std::clamp(options.stack_size, kMinStackSize, kMaxStackSize) & ~(kMinStackSize - 1),
      .max_tier = static_cast<Tier>(std::min(options.max_tier, TERCEL_TIER_OPTIMIZING)),
      .eager = options.eager,
      .stress_exits = (options.stress & TERCEL_STRESS_EXITS) != 0,
      .memoize = options.memoize,
      .allow_eval = options.allow_eval,
      .use_threads = options.use_threads,
      .trace_kinds = static_cast<uint8_t>(options.on_trace ? options.trace : 0),
      .dump_kinds = static_cast<uint8_t>(options.on_dump ? options.dump : 0),
      .dump_only = options.dump_only ? options.dump_only : "",
  };
}

Result<void> call_as_job(Realm& realm, Value function, Value, Value) {
  TRY(call(realm, function, Value::undefined()));
  return {};
}

}  // namespace

const char* tercel_version() { return TERCEL_VERSION; }

void tercel_options_init(tercel_options* options, size_t size) {
  tercel_options defaults = default_options();
  defaults.size = size;
  std::memset(options, 0, size);
  std::memcpy(options, &defaults, std::min(size, sizeof defaults));
}

tercel_runtime* tercel_runtime_create(const tercel_options* host_options) {
  tercel_options options = default_options();
  if (host_options) std::memcpy(&options, host_options, std::min(host_options->size, sizeof options));
  Runtime* engine = Runtime::create(to_engine_options(options));
  if (!engine) return nullptr;
  const Runtime::Scope scope(*engine);
  auto* embedding = new Embedding(*engine, options);
  engine->host = embedding;
  install_tiers(*engine);
  return reinterpret_cast<tercel_runtime*>(embedding);
}

void tercel_runtime_destroy(tercel_runtime* runtime) {
  if (!runtime) return;
  Embedding* embedding = &Embedding::of(runtime);
  Runtime* engine = &embedding->engine;
  // The engine may call its host until it is gone, but no root may outlive the heap.
  embedding->watchdog.reset();
  embedding->root.reset();
  Runtime::destroy(engine);
  delete embedding;
}

tercel_context* tercel_context_create(tercel_runtime* runtime) {
  return enter(runtime, [](Embedding& embedding) {
    Realm* realm = create_realm();
    realm->host_data = &embedding;
    embedding.contexts.insert(realm);
    return context_of(*realm);
  });
}

void tercel_context_release(tercel_context* context) {
  if (context) Embedding::of(realm_of(context)).contexts.erase(&realm_of(context));
}

tercel_runtime* tercel_context_runtime(tercel_context* context) {
  return reinterpret_cast<tercel_runtime*>(&Embedding::of(realm_of(context)));
}

tercel_value tercel_global(tercel_context* context) {
  return enter(context, [](Embedding& embedding, Realm& realm) {
    return embedding.handles.add(realm.global_object.get());
  });
}

void tercel_interrupt(tercel_runtime* runtime) {
  Embedding::of(runtime).engine.request_stop(StopReason::kInterrupt);
}

void tercel_set_timeout(tercel_runtime* runtime, double milliseconds) {
  enter(runtime, [&](Embedding& embedding) {
    const bool cancels = !(milliseconds > 0);
    if (!embedding.watchdog) {
      if (cancels) return;
      embedding.watchdog = std::make_unique<Watchdog>(embedding.engine);
    }
    embedding.watchdog->set_deadline(cancels ? kNoDeadline : deadline_after(milliseconds));
  });
}

void tercel_collect_garbage(tercel_runtime* runtime) {
  enter(runtime, [](Embedding& embedding) { embedding.engine.heap.collect_all(); });
}

tercel_status tercel_run_jobs(tercel_context* context) {
  return attempt(context, [](Embedding& embedding, Realm&) { return embedding.engine.jobs->run(); });
}

tercel_status tercel_enqueue_job(tercel_context* context, tercel_value function) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* callee = TRY(require_callable(realm, TRY(embedding.read(realm, function))));
    embedding.engine.jobs->enqueue(realm, call_as_job, callee);
    return {};
  });
}

bool tercel_has_async_waits(tercel_runtime* runtime) {
  return enter(runtime, [](Embedding&) { return has_async_waits(); });
}

tercel_status tercel_wait(tercel_context* context, double milliseconds) {
  return attempt(context, [&](Embedding& embedding, Realm&) -> Result<void> {
    TRY(embedding.engine.poll());
    TRY(sleep_until_async_wait_ends(deadline_after(milliseconds)));
    return settle_async_waits();
  });
}

tercel_status tercel_get_promise_state(tercel_context* context, tercel_value promise,
                                       tercel_promise_state* state, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    const Value value = TRY(embedding.read(realm, promise));
    const Promise* object = value.try_as<Promise>();
    if (!object) return throw_type_error(realm, describe(value) + " is not a promise");
    *state = static_cast<tercel_promise_state>(object->state());
    return *state == TERCEL_PENDING ? Value::undefined() : object->result();
  });
}
