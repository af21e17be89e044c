#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <utility>

#include "engine/value/string.h"
#include "engine/value/value_array.h"
#include "engine/vm/float_mode.h"
#include "engine/vm/frame.h"
#include "engine/vm/names.h"

namespace tercel {

class AtomTable;
class Binding;
class Executable;
class Elements;
class Host;
class JobQueue;
class MegamorphicCache;
class Realm;
class ReservedSpace;
class ShapeTable;
class Tiers;
class Watches;
struct TraceEvent;
enum class Reason : uint8_t;

enum class Tier : uint8_t { kInterpreter, kTemplate, kOptimizing };

// The forms of code that --dump names, as bits.
enum DumpKind : uint8_t { kDumpBytecode = 1, kDumpIr = 2, kDumpLlvm = 4, kDumpAsm = 8 };

struct RuntimeOptions {
  HeapOptions heap;
  // The size of the VM stack, which sets the recursion limit: about 20,000 calls of a small function.
  size_t stack_bytes = size_t{2} << 20;
  Tier max_tier = Tier::kOptimizing;
  bool eager = false;
  bool stress_exits = false;
  bool stress_feedback = false;
  bool stress_effects = false;
  bool memoize = true;
  bool allow_eval = true;
  bool use_threads = true;
  bool is_sampled = false;  // Calls and returns look at Runtime::wants_sample.
  uint8_t trace_kinds = 0;  // Of TraceKind.
  uint8_t dump_kinds = 0;   // Of DumpKind.
  std::string dump_only;    // A function's name, or empty for all.
};

// Why a script is being stopped. No handler runs while it is.
enum class StopReason : uint8_t { kNone, kInterrupt, kTimeout, kMemoryLimit };

// Facts that hold in nearly every program. Each starts true, and once broken stays so.
enum class Invariant : uint8_t {
  // No realm's Array.prototype or Object.prototype has elements, and the first still inherits from the
  // second.
  kNoInheritedElements,
  kNoDetachedBuffers,
  kNoUndetectableObjects,
  kNoSharedBuffers,
  kCount,
};

// One heap with its stack, tables and realms. It lies at the start of its own region, so generated code
// reaches its fields from the heap's base. One thread uses it at a time, inside a Runtime::Scope.
class Runtime {
 public:
  // Null if no address space can be reserved. The caller sets `host` and `tiers`; the runtime owns `tiers`.
  static Runtime* create(const RuntimeOptions& options);
  static void destroy(Runtime* runtime);
  static Runtime& current() { return at_base(heap_base); }
  static Runtime& at_base(char* base) { return *reinterpret_cast<Runtime*>(base + kRegionBias); }

  // Enters the runtime on this thread. Scopes nest, also across runtimes.
  class Scope {
   public:
    explicit Scope(Runtime& runtime)
        : runtime_(runtime), outer_base_(std::exchange(heap_base, runtime.heap.base())) {
      if (runtime.scope_depth_++ > 0) return;
      if (!thread_stack.origin) [[unlikely]]
        measure_thread_stack();
      runtime.native_stack_limit = thread_stack.limit;
      runtime.heap.set_stack_origin(thread_stack.origin);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (--runtime_.scope_depth_ == 0) runtime_.heap.set_stack_origin(nullptr);
      heap_base = outer_base_;
    }

   private:
    struct ThreadStack {
      uintptr_t limit;
      const void* origin;
    };

    [[gnu::cold]] static void measure_thread_stack();

    // Empty until the thread first enters a runtime.
    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local ThreadStack thread_stack{};

    Runtime& runtime_;
    char* outer_base_;
    FloatMode::ForEngine float_mode_;
  };

  // Makes `value` the pending exception.
  Thrown throw_value(Value value) {
    exception_ = value;
    return {};
  }
  // After a throw: takes the exception, as `catch` does. It throws on if the script is being stopped.
  Result<Value> catch_exception();

  // Asks the running script to stop at its next poll. Any thread may call it.
  void request_stop(StopReason reason);
  // Stops the script now.
  Thrown stop(StopReason reason);
  bool is_stopping() const { return stopping_; }
  // For the host, once no script is running: says why it stopped, if it did, and makes the runtime usable
  // again.
  StopReason clear_stop();
  // Throws if a stop has been requested. Every loop whose length a script controls calls this.
  Result<void> poll() {
    count_poll();
    if (stop_request.load(std::memory_order_relaxed) == StopReason::kNone) [[likely]]
      return {};
    return stop(stop_request.load());
  }
  // For memory that is about to be taken from malloc, and given back before any script runs: stops the script
  // if it would pass the limit.
  Result<void> make_room_for(size_t bytes) {
    if (heap.has_room_for(bytes) && !heap.limit_tripwire().is_set()) [[likely]]
      return {};
    return collect_for(bytes);
  }
  // With assertions, a test can interrupt at any poll that is not in generated code.
  void count_poll() {
    if (TERCEL_ASSERTIONS && poll_tripwire.trips()) request_stop(StopReason::kInterrupt);
  }
  // Whether the native stack has this much room, besides the little that any code may use.
  bool has_native_stack(size_t bytes) const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > native_stack_limit + bytes;
  }
  // Throws RangeError if it has not. Every recursion that a script controls calls this.
  Result<void> check_native_stack(size_t bytes = 0) {
    if (has_native_stack(bytes)) [[likely]]
      return {};
    return throw_stack_overflow();
  }
  Thrown throw_stack_overflow();
  // Whether a frame that reaches down to `lowest` may run. If not, call throw_stack_overflow, which also
  // serves a stop request.
  bool has_stack_for(const void* lowest) const {
    return reinterpret_cast<uintptr_t>(lowest) > stack_limit.load(std::memory_order_relaxed) &&
           has_native_stack(0);
  }

  bool holds(Invariant invariant) const { return !broken_invariants[static_cast<size_t>(invariant)]; }
  void break_invariant(Invariant invariant);

  // Something is about to happen that a remembered call must not have done. It drops any open memo table.
  void note_impurity(Reason reason, Value culprit = Value::hole()) {
    if (memo_low != 0) [[unlikely]]
      drop_memo_table(reason, culprit);
  }
  // Shows the host the stack, whose top frame is published and runs in this tier. Nothing is collected.
  void take_sample(Tier tier);

  bool is_tracing(uint8_t kind) const { return options.trace_kinds & kind; }
  // Stamps the event with the time, and hands it to the host.
  void trace(TraceEvent& event) const;
  uint64_t microseconds() const;

  // The realm of the running function, or else `host_realm`.
  Realm& current_realm() const;
  // The lowest slot of the VM stack that is in use.
  Value* stack_top() const;
  Value* stack_end() const { return stack_end_; }

  Heap heap;

  // Generated code reads and writes these.
  Frame* top_frame = nullptr;
  // A frame must lie above this address. A stop request raises it, so that one comparison covers both.
  std::atomic<uintptr_t> stack_limit = 0;
  uintptr_t native_stack_limit = 0;
  // An optimized loop reads these two as one, and exits if either is set.
  std::atomic<StopReason> stop_request = StopReason::kNone;
  bool wants_loop_exit = false;
  // Zero unless a memo table is open; then the lowest address of the stack that the present call may have
  // needed.
  uintptr_t memo_low = 0;
  std::atomic<bool> wants_sample = false;
  bool broken_invariants[static_cast<size_t>(Invariant::kCount)] = {};
  Ref<String> single_characters[256];

  const RuntimeOptions options;
  Names names;
  Ref<String> empty_string;
  Ref<Elements> empty_elements;
  Ref<Binding> unbound;  // What a site holds before it has found its binding.
  Ref<Executable> native_executable;
  Ref<Executable> bound_executable;
  Ref<Executable> proxy_executable;
  // The realm that the host last called into. The host keeps it alive.
  Realm* host_realm = nullptr;

  // Cells that a builtin makes on first need and keeps for the life of the runtime.
  Value symbol_registry;
  Value kept_objects;  // ECMA-262, [[KeptAlive]]; reset after each job and each call from the host.
  Value regexp_cache;
  Value number_strings;
  Value join_stack;
  // The last rope that was flattened past the memory limit; see String::flatten.
  String::Parts overdrawn_rope;
  // From when the heap has grown, until the job queue or the host's next call has cleared the dead stack.
  bool has_stale_stack = false;
  // What its resizable buffers reserve; null until there is one.
  std::shared_ptr<ReservedSpace> reserved_space;

  Host* host = nullptr;
  Tiers* tiers = nullptr;
  AtomTable* atoms = nullptr;
  ShapeTable* shapes = nullptr;
  Watches* watches = nullptr;
  MegamorphicCache* megamorphic = nullptr;
  JobQueue* jobs = nullptr;
  Tripwire poll_tripwire;

 private:
  class Collector;

  Runtime(Region region, const RuntimeOptions& options, Collector* collector, Value* stack);
  ~Runtime();
  void create_roots();
  Result<void> collect_for(size_t bytes);
  void drop_memo_table(Reason reason, Value culprit) const;

  Region region_;
  Collector* collector_;
  Value* stack_end_;
  Value exception_;
  bool stopping_ = false;
  uint32_t scope_depth_ = 0;
  uint64_t birth_us_ = 0;
};

inline Runtime& runtime() { return Runtime::current(); }
inline const Names& names() { return runtime().names; }

}  // namespace tercel
