#include "engine/vm/runtime.h"

#include <sys/mman.h>

#include <chrono>
#include <thread>
#include <utility>

#include "engine/bytecode/function_code.h"
#include "engine/object/shape_table.h"
#include "engine/value/atom_table.h"
#include "engine/vm/caches.h"
#include "engine/vm/calls.h"
#include "engine/vm/errors.h"
#include "engine/vm/host.h"
#include "engine/vm/job_queue.h"
#include "engine/vm/native_stack.h"
#include "engine/vm/tiers.h"
#include "engine/vm/trace_event.h"
#include "engine/vm/watches.h"

namespace tercel {

namespace {

// A call writes its frame before it checks the limit. This is room for the largest one, padding included.
constexpr size_t kStackSlack = size_t{1} << 20;
// What the engine and its libraries may use below the last check of the native stack.
constexpr size_t kNativeStackReserve = size_t{__has_feature(address_sanitizer) ? 256 : 64} << 10;

uint64_t now_us() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// The megamorphic cache lies above the VM stack, so that its pages too cost nothing until they are touched.
size_t mapping_size(const RuntimeOptions& options) {
  return kStackSlack + options.stack_bytes + sizeof(MegamorphicCache);
}

Executable* create_executable(Entry entry) {
  auto* executable = Heap::current().make<Executable>();
  executable->entry = entry;
  return executable;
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
    const Runtime& self = runtime();
    for (const Ref<String> string : self.single_characters) marker.mark(string);
    for (const PropertyKey key :
         std::span(reinterpret_cast<const PropertyKey*>(&self.names), sizeof(Names) / sizeof(PropertyKey))) {
      marker.mark(key);
    }
    marker.mark_all(self.empty_string, self.empty_elements, self.unbound, self.native_executable,
                    self.bound_executable, self.proxy_executable, self.symbol_registry, self.kept_objects,
                    self.regexp_cache, self.number_strings, self.join_stack, self.exception_);
    marker.mark_all(self.overdrawn_rope.rope, self.overdrawn_rope.left, self.overdrawn_rope.right);
    self.jobs->trace(marker);
    if (self.tiers) self.tiers->trace_roots(marker);
  }

  void sweep_weak_tables(Marker& marker) override {
    Runtime& self = runtime();
    self.atoms->sweep(marker);
    self.shapes->sweep(marker);
    self.watches->sweep(marker);
    self.megamorphic->sweep(marker);
    if (self.host_realm && marker.is_dead(self.host_realm->index())) self.host_realm = nullptr;
  }

  void on_collection(const CollectionReport& report) override {
    if (!runtime().is_tracing(kTraceGc)) return;
    TraceEvent event{.event = "gc",
                     .fields = {{"kind", report.full ? "full" : "young"},
                                {"pause_us", static_cast<int64_t>(report.pause_us)},
                                {"live_bytes", static_cast<int64_t>(report.live_bytes)}}};
    runtime().trace(event);
  }

  void on_growth() override {
    runtime().has_stale_stack = true;
    if (runtime().top_frame) runtime().tiers->restart_loops();
  }

  bool release_memory() override {
    const bool has_table = runtime().memo_low != 0;
    runtime().note_impurity(Reason::kShortOfMemory);
    return (runtime().tiers && runtime().tiers->release_memory()) || has_table;
  }

  void on_memory_limit() override { runtime().request_stop(StopReason::kMemoryLimit); }
};

Runtime* Runtime::create(const RuntimeOptions& options) {
  static_assert(sizeof(Runtime) <= Region::kOwnerSize && offsetof(Runtime, heap) == 0);
  void* stack = mmap(nullptr, mapping_size(options), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) return nullptr;
  const Region region = Region::reserve(options.heap.limit);
  if (!region.start) {
    munmap(stack, mapping_size(options));
    return nullptr;
  }
  auto* runtime = new (region.start) Runtime(region, options, new Collector, static_cast<Value*>(stack));
  const Scope scope(*runtime);
  runtime->create_roots();
  return runtime;
}

Runtime::Runtime(Region region, const RuntimeOptions& options, Collector* collector, Value* stack)
    : heap(region, *collector, options.heap),
      options(options),
      atoms(new AtomTable),
      shapes(new ShapeTable),
      watches(new Watches),
      jobs(new JobQueue),
      region_(region),
      collector_(collector),
      stack_end_(stack + (kStackSlack + options.stack_bytes) / sizeof(Value)),
      birth_us_(now_us()) {
  megamorphic = reinterpret_cast<MegamorphicCache*>(stack_end_);
  stack_limit = reinterpret_cast<uintptr_t>(stack_end_) - options.stack_bytes;
}

void Runtime::create_roots() {
  const NoCollection no_collection;
  empty_string = heap.make<String>();
  empty_string->to_atom();
  empty_elements = heap.make<Elements>();
  empty_elements->mode = static_cast<uint8_t>(ElementMode::kValue);
#define V(name) names.name = PropertyKey::from_text(#name);
  TERCEL_COMMON_NAMES(V)
#undef V
#define V(name) names.name##_ = PropertyKey::from_text(#name);
  TERCEL_KEYWORD_NAMES(V)
#undef V
#define V(name) names.symbol_##name = Symbol::create(String::create("Symbol." #name));
  TERCEL_WELL_KNOWN_SYMBOLS(V)
#undef V
  unbound = Binding::create(names.undefined, Value::hole(), true);
  native_executable = create_executable(enter_native);
  bound_executable = create_executable(enter_bound);
  proxy_executable = create_executable(enter_proxy);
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
  delete jobs;
  delete watches;
  delete shapes;
  delete atoms;
  delete collector_;
  munmap(stack_end_ - (kStackSlack + options.stack_bytes) / sizeof(Value), mapping_size(options));
}

void Runtime::Scope::measure_thread_stack() {
  const auto [low, high] = find_native_stack();
  thread_stack = {reinterpret_cast<uintptr_t>(low) + kNativeStackReserve, high};
}

Result<Value> Runtime::catch_exception() {
  if (stopping_) return Thrown{};
  return std::exchange(exception_, {});
}

void Runtime::request_stop(StopReason reason) {
  StopReason none = StopReason::kNone;
  if (stop_request.compare_exchange_strong(none, reason)) stack_limit = UINTPTR_MAX;
}

Thrown Runtime::stop(StopReason reason) {
  request_stop(reason);
  stopping_ = true;
  return throw_value({});
}

Result<void> Runtime::collect_for(size_t bytes) {
  if (!heap.try_charge(bytes)) return stop(StopReason::kMemoryLimit);
  heap.refund(bytes);
  return {};
}

StopReason Runtime::clear_stop() {
  stopping_ = false;
  String::restore_overdrawn_rope();
  if (stop_request == StopReason::kNone) return StopReason::kNone;
  // The thread that asked may not have raised the limit yet. If it did so later, every call would overflow.
  while (stack_limit != UINTPTR_MAX) std::this_thread::yield();
  stack_limit = reinterpret_cast<uintptr_t>(stack_end_) - options.stack_bytes;
  return stop_request.exchange(StopReason::kNone);
}

Thrown Runtime::throw_stack_overflow() {
  if (poll().threw()) return {};
  return throw_range_error(current_realm(), "Maximum call stack size exceeded");
}

void Runtime::break_invariant(Invariant invariant) {
  if (std::exchange(broken_invariants[static_cast<size_t>(invariant)], true)) return;
  static constexpr Reason kReasons[] = {Reason::kInheritedElements, Reason::kDetachedBuffer,
                                        Reason::kUndetectable, Reason::kFirstSharedBuffer};
  watches->fire(Fact::invariant(invariant), kReasons[static_cast<size_t>(invariant)]);
}

void Runtime::drop_memo_table(Reason reason, Value culprit) const { tiers->drop_memo_table(reason, culprit); }

void Runtime::take_sample(Tier tier) {
  const NoCollection no_collection;
  wants_sample = false;
  host->on_sample(tier);
}

uint64_t Runtime::microseconds() const { return now_us() - birth_us_; }

void Runtime::trace(TraceEvent& event) const {
  event.time_us = microseconds();
  host->on_trace(event);
}

Realm& Runtime::current_realm() const {
  for (Frame* frame = top_frame; frame; frame = frame->caller()) {
    if (const InlineSite* site = frame->inline_site()) return site->code->realm();
    if (const auto* function = frame->callee.try_as<Function>()) return function->code()->realm();
    if (const auto* native = frame->callee.try_as<NativeFunction>()) return *native->realm;
  }
  return *host_realm;
}

Value* Runtime::stack_top() const {
  if (!top_frame) return stack_end_;
  if (const InlineSite* site = top_frame->inline_site())
    return top_frame->slots() - site->depth - site->code->frame_size;
  return top_frame->slots() - top_frame->callee.as<Callable>()->executable->frame_size;
}

}  // namespace tercel
