// The API's runtimes, and their savepoints.

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "engine/api/embedding.h"
#include "engine/builtins/common/builtin.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/time/zone_identifiers.h"
#include "engine/vm/core/trace_event.h"
#include "tiers/control/create_tiers.h"

using namespace tercel;

namespace {

static_assert(+TERCEL_TRACE_TIER == kTraceTier && +TERCEL_TRACE_EXIT == kTraceExit &&
              +TERCEL_TRACE_IC == kTraceCache && +TERCEL_TRACE_MEMO == kTraceMemo &&
              +TERCEL_TRACE_GC == kTraceGc);
static_assert(+TERCEL_DUMP_BYTECODE == kDumpBytecode && +TERCEL_DUMP_IR == kDumpIr &&
              +TERCEL_DUMP_LLVM == kDumpLlvm && +TERCEL_DUMP_ASM == kDumpAsm);
static_assert(TERCEL_TIER_TEMPLATE == static_cast<int>(Tier::kTemplate) &&
              TERCEL_TIER_OPTIMIZING == static_cast<int>(Tier::kOptimizing));

// Below the first, builtins cannot call back into scripts; the second is far past any native stack.
constexpr size_t kMinStackSize = size_t{16} << 10;
constexpr size_t kMaxStackSize = size_t{1} << 30;
constexpr size_t kDefaultSampleDepth = 128;

// It is kept short of overflowing a clock. NaN gives zero.
std::chrono::microseconds to_duration(double milliseconds) {
  constexpr double kMaxMilliseconds = 1e6;
  return std::chrono::ceil<std::chrono::microseconds>(std::chrono::duration<double, std::milli>(
      milliseconds > 0 ? std::min(milliseconds, kMaxMilliseconds) : 0));
}

tercel_options default_options() {
  const RuntimeOptions defaults;
  return {.size = sizeof(tercel_options),
          .stack_size = defaults.stack_bytes,
          .max_tier = TERCEL_TIER_OPTIMIZING,
          .memoize = defaults.memoize,
          .allow_eval = defaults.allow_eval,
          .use_threads = defaults.use_threads,
          .sample_depth = kDefaultSampleDepth,
          .pause_target_ms = std::chrono::duration<double, std::milli>(defaults.heap.pause_target).count()};
}

RuntimeOptions to_engine_options(const tercel_options& options) {
  return {
      .heap = {.limit = options.memory_limit ? options.memory_limit : SIZE_MAX,
               .pause_target = to_duration(options.pause_target_ms),
               .uses_second_thread = options.use_threads && !options.eager,
               .reports_processor_time = options.on_trace && (options.trace & TERCEL_TRACE_GC),
               .stress = (options.stress & TERCEL_STRESS_GC) != 0},
      .stack_bytes = std::clamp(options.stack_size, kMinStackSize, kMaxStackSize) & ~(kMinStackSize - 1),
      .max_tier = static_cast<Tier>(std::min(options.max_tier, TERCEL_TIER_OPTIMIZING)),
      .eager = options.eager,
      .stress_exits = (options.stress & TERCEL_STRESS_EXITS) != 0,
      .stress_feedback = (options.stress & TERCEL_STRESS_FEEDBACK) != 0,
      .stress_effects = (options.stress & TERCEL_STRESS_EFFECTS) != 0,
      .stress_quick = (options.stress & TERCEL_STRESS_QUICK) != 0,
      .memoize = options.memoize,
      .allow_eval = options.allow_eval,
      .use_threads = options.use_threads,
      .is_sampled = options.on_sample != nullptr,
      .trace_kinds = static_cast<uint8_t>(options.on_trace ? options.trace : 0),
      .dump_kinds = static_cast<uint8_t>(options.on_dump ? options.dump : 0),
      .dump_only = options.dump_only ? options.dump_only : "",
      .locale = options.locale ? options.locale : "",
      .time_zone = options.time_zone ? options.time_zone : "",
  };
}

bool has_usable_defaults(const RuntimeOptions& options) {
  return (options.locale.empty() || intl::is_usable_locale(options.locale)) &&
         (options.time_zone.empty() || is_valid_time_zone(options.time_zone));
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
  const FloatMode::ForEngine float_mode;
  const RuntimeOptions engine_options = to_engine_options(options);
  if (!has_usable_defaults(engine_options)) {
    errno = EINVAL;
    return nullptr;
  }
  Runtime* engine = Runtime::create(engine_options);
  if (!engine) {
    errno = ENOMEM;
    return nullptr;
  }
  const Runtime::Entered scope(*engine);
  auto* embedding = new Embedding(*engine, options);
  engine->host = embedding;
  install_tiers(*engine);
  return reinterpret_cast<tercel_runtime*>(embedding);
}

void tercel_runtime_destroy(tercel_runtime* runtime) {
  if (!runtime) return;
  Embedding* embedding = &Embedding::of(runtime);
  Runtime* engine = &embedding->engine;
  // A finalizer must not be the first to come on this stack, as that would set the time limits going again.
  engine->follow_host();
  // The engine may call its host until it is gone, but no root may outlive the heap.
  embedding->timeouts.pause();
  embedding->root.reset();
  Runtime::destroy(engine);
  delete embedding;
}

void* tercel_runtime_data(tercel_runtime* runtime) { return Embedding::of(runtime).options.hook_data; }

void tercel_collect_garbage(tercel_runtime* runtime) {
  enter(runtime, [](Embedding& embedding) { embedding.collect_all(); });
}

bool tercel_collect_for(tercel_runtime* runtime, double milliseconds) {
  return milliseconds > 0 && enter(runtime, [&](Embedding& embedding) {
           embedding.ignore_stale_stack();
           return embedding.engine.heap.collect_until(Deadline::after(to_duration(milliseconds)));
         });
}

size_t tercel_memory_used(tercel_runtime* runtime) { return Embedding::of(runtime).engine.heap.used_bytes(); }

bool tercel_savepoint(tercel_runtime* runtime) {
  return enter(runtime, [](Embedding& embedding) {
    if (embedding.call_depth > 1 || embedding.engine.has_waiting_calls() || next_async_wait(nullptr))
      return false;
    embedding.exception = {};
    // Whatever a stale word kept now would stay for as long as the savepoint does.
    embedding.ignore_stale_stack();
    embedding.engine.take_savepoint([&](Snapshot& snapshot) { embedding.save(snapshot); });
    return true;
  });
}

bool tercel_rewind(tercel_runtime* runtime) {
  Embedding& embedding = Embedding::of(runtime);
  if (embedding.call_depth > 0 || embedding.engine.has_waiting_calls() ||
      !embedding.engine.heap.has_savepoint())
    return false;
  // There is no need to collect what a stopped script has left.
  embedding.is_short_of_memory = false;
  enter(runtime, [](Embedding& entered) {
    if (entered.engine.stop_request == StopReason::kMemoryLimit) entered.end_stop();
    entered.engine.rewind();
  });
  return true;
}
