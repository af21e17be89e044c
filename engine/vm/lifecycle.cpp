// Making and ending a runtime, and showing the collector what it holds. This is the one file that knows all
// its parts.

#include "engine/base/pages.h"
#include "engine/object/shape_table.h"
#include "engine/object/watches.h"
#include "engine/value/atom_table.h"
#include "engine/vm/async/job_queue.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/diagnostics/sampler.h"
#include "engine/vm/feedback/caches.h"
#include "engine/vm/operations/calls.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

// The megamorphic cache lies above the VM stack, so that its pages too cost nothing until they are touched.
size_t mapping_size(const RuntimeOptions& options) {
  return Runtime::kStackSlack + options.stack_bytes + sizeof(MegamorphicCache);
}

Executable* create_executable(Entry entry) {
  auto* executable = Heap::current().make<Executable>();
  executable->entry = entry;
  return executable;
}

TraceEvent describe_pause(const CollectionReport& report) {
  using Kind = CollectionReport::Kind;
  const auto microseconds = [](std::chrono::nanoseconds time) { return time / std::chrono::microseconds(1); };
  const char* kind = report.kind == Kind::kYoung ? "young" : report.kind == Kind::kSlice ? "slice" : "full";
  TraceEvent event{.event = "gc",
                   .fields = {{"kind", kind},
                              {"pause_us", microseconds(report.pause)},
                              {"cpu_us", microseconds(report.processor_time)},
                              {"live_bytes", static_cast<int64_t>(report.live_bytes)}}};
  if (report.shared_bytes > 0)
    event.fields.push_back({"shared_bytes", static_cast<int64_t>(report.shared_bytes)});
  if (report.kind == Kind::kSlice) event.fields.push_back({"phase", report.phase});
  if (report.kind == Kind::kFull) {
    event.fields.push_back({"slices", report.slice_count});
    event.fields.push_back({"total_us", microseconds(report.total)});
  }
  return event;
}

}  // namespace

class Runtime::Collector final : public HeapClient {
 public:
  void scan_ambiguous_roots(Heap& heap, bool full) override {
    // Only a full collection pays for telling live slots from dead ones: a young one cannot free old cells
    // anyway.
    if (full && runtime().top_frame) return runtime().tiers->scan_live_slots();
    // Registers that are no longer live may refer to cells that are gone.
    for (const Value value : Values(runtime().stack_top(), runtime().stack_end())) {
      if (value.is_cell()) heap.consider(value.payload());
    }
  }

  void trace_roots(Marker& marker) override {
    Runtime& self = runtime();
    if (marker.is_full()) self.eval_cache = {};
    self.ValueRuntime::trace_roots(marker);
    marker.mark_all(self.empty_elements, self.unbound, self.native_executable, self.bound_executable,
                    self.proxy_executable, self.symbol_registry, self.kept_objects, self.regexp_cache,
                    self.join_stack, self.eval_cache, self.intl_cache, self.time_zones);
    self.own_jobs_->trace(marker);
    if (self.tiers) self.tiers->trace_roots(marker);
  }

  void begin_sweeping_tables(const Marker& marker) override {
    Runtime& self = runtime();
    self.atoms->begin_sweep();
    self.shapes->begin_sweep(marker);
    self.watches->begin_sweep();
    self.megamorphic->sweep(marker);
    if (self.host_realm && marker.is_dead(self.host_realm->index())) self.host_realm = nullptr;
  }

  bool sweep_tables(const Marker& marker, Deadline& deadline) override {
    Runtime& self = runtime();
    return self.atoms->sweep(marker, deadline) && self.shapes->sweep(marker, deadline) &&
           self.watches->sweep(marker, deadline);
  }

  void on_collection(const CollectionReport& report) override {
    if (Sampler* sampler = Sampler::current())
      sampler->note_collection(report.pause / std::chrono::microseconds(1));
    if (!runtime().is_tracing(kTraceGc)) return;
    TraceEvent event = describe_pause(report);
    runtime().trace(event);
  }

  void on_growth() override {
    runtime().has_stale_stack = true;
    if (runtime().top_frame) runtime().tiers->restart_loops();
  }

  bool release_memory() override {
    const bool has_table = runtime().observers.follow_pure_code();
    runtime().observers.note_impurity(Reason::kShortOfMemory);
    return (runtime().tiers && runtime().tiers->release_memory()) || has_table;
  }

  void on_memory_limit() override { runtime().request_stop(StopReason::kMemoryLimit); }

  bool is_interrupted() const override {
    const StopReason reason = runtime().stop_request;
    return runtime().top_frame && reason != StopReason::kNone && reason != StopReason::kMemoryLimit;
  }
};

Runtime* Runtime::create(const RuntimeOptions& options) {
  static_assert(sizeof(Runtime) <= Region::kOwnerSize && offsetof(Runtime, heap) == 0);
  void* stack = map_lazily(mapping_size(options));
  if (!stack) return nullptr;
  const Region region = Region::reserve(options.heap.limit);
  if (!region.start) {
    unmap(stack, mapping_size(options));
    return nullptr;
  }
  auto* runtime = new (region.start) Runtime(region, options, new Collector, static_cast<Value*>(stack));
  const Entered entered(*runtime);
  runtime->create_roots();
  return runtime;
}

Runtime::Runtime(Region region, const RuntimeOptions& options, Collector* collector, Value* stack)
    : ObjectRuntime(region, *collector, options.heap),
      options(options),
      jobs(new JobQueue),
      region_(region),
      collector_(collector),
      stack_end_(stack + (kStackSlack + options.stack_bytes) / sizeof(Value)),
      own_jobs_(jobs) {
  megamorphic = reinterpret_cast<MegamorphicCache*>(stack_end_);
  stack_limit = reinterpret_cast<uintptr_t>(stack_end_) - options.stack_bytes;
}

void Runtime::create_roots() {
  const NoCollection no_collection;
  ValueRuntime::create_roots();
  empty_elements = heap.make<Elements>();
  empty_elements->mode = static_cast<uint8_t>(ElementMode::kValue);
  unbound = Binding::create(names.undefined, Value::hole(), true);
  native_executable = create_executable(options.is_sampled ? enter_sampled_native : enter_native);
  bound_executable = create_executable(enter_bound);
  proxy_executable = create_executable(enter_proxy);
}

void Runtime::take_savepoint(const std::function<void(Snapshot&)>& save_host) {
  tiers->settle(true);
  // The code of evals is warm too, so it is kept from the collection.
  const RootedValue evaluated(eval_cache);
  heap.take_savepoint([&](Snapshot& snapshot) {
    eval_cache = evaluated.value;
    ObjectRuntime::save(snapshot);
    snapshot.keep(symbol_registry, kept_objects, regexp_cache, join_stack, eval_cache, intl_cache, time_zones,
                  *megamorphic);
    own_jobs_->save(snapshot);
    tiers->save(snapshot);
    save_host(snapshot);
  });
}

void Runtime::rewind() {
  tiers->settle(false);
  heap.rewind();
}

void Runtime::destroy(Runtime* runtime) {
  const Region region = runtime->region_;
  const FloatMode::ForEngine float_mode;
  char* const outer_base = std::exchange(heap_base, runtime->heap.base());
  runtime->~Runtime();
  heap_base = outer_base;
  region.release();
}

Runtime::~Runtime() {
  heap.destroy_cells();
  delete tiers;
  delete own_jobs_;
  delete collector_;
  unmap(stack_end_ - (kStackSlack + options.stack_bytes) / sizeof(Value), mapping_size(options));
}

}  // namespace tercel
