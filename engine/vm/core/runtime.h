#pragma once

// The runtime as a whole. Its lower parts are ValueRuntime and ObjectRuntime; engine/vm/lifecycle.cpp makes
// and ends it.

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/base/float_mode.h"
#include "engine/base/native_stack.h"
#include "engine/object/realm.h"
#include "engine/vm/core/function_code.h"

namespace tercel {

class Host;
class JobQueue;
class MegamorphicCache;
class PrelinkedCodes;
class RunningJob;
class Strands;
class Tiers;
struct TraceEvent;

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
  bool stress_registers = false;  // Quick code gets only a few.
  bool stress_quick = false;      // Quick code is never replaced by that of LLVM.
  bool memoize = true;
  bool allow_eval = true;
  bool use_threads = true;
  bool is_sampled = false;  // Calls and returns look at CallObservers::wants_sample.
  uint8_t trace_kinds = 0;  // Of TraceKind.
  uint8_t dump_kinds = 0;   // Of DumpKind.
  std::string dump_only;    // A function's name, or empty for all.
  // A BCP 47 tag and an IANA name. Empty means that of the process's environment.
  std::string locale;
  std::string time_zone;
};

// One heap with its stack, tables and realms. It lies at the start of its own region, so generated code
// reaches its fields from the heap's base. One thread uses it at a time, inside a Runtime::Entered.
class Runtime : public ObjectRuntime {
 public:
  // A call writes its frame before it checks the limit. This is room for the largest one, padding included.
  static constexpr size_t kStackSlack = size_t{1} << 20;

  // Null if no address space can be reserved. The caller sets `host` and `tiers`; the runtime owns `tiers`.
  static Runtime* create(const RuntimeOptions& options);
  static void destroy(Runtime* runtime);
  static Runtime& current() { return at_base(heap_base); }
  static Runtime& at_base(char* base) { return *reinterpret_cast<Runtime*>(base + kRegionBias); }

  // Enters the runtime on this thread. These nest, also across runtimes. While a callback waits, another
  // thread or a fiber may enter: see strands.h.
  class Entered {
   public:
    [[gnu::always_inline]] explicit Entered(Runtime& runtime)
        : runtime_(runtime), outer_base_(std::exchange(heap_base, runtime.heap.base())) {
      synchronize_code();
      runtime.follow_host();
      if (runtime.scope_depth_++ == 0) runtime.heap.set_stack_origin(runtime.stack_.high);
    }
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    [[gnu::always_inline]] ~Entered() {
      if (--runtime_.scope_depth_ == 0) runtime_.heap.set_stack_origin(nullptr);
      heap_base = outer_base_;
    }

    // Whether this is the first entry on its native stack.
    bool is_first_on_stack() const { return runtime_.scope_depth_ == 1; }

   private:
    Runtime& runtime_;
    char* outer_base_;
  };

  // While one exists the host may call the engine, perhaps from another stack. The function that makes it has
  // called __builtin_unwind_init, so that the collector finds all registers near `frame_address`.
  class Callback {
   public:
    [[gnu::always_inline]] Callback(Runtime& runtime, void* frame_address)
        : runtime_(runtime), strand_(runtime.strand_) {
      runtime.stack_end_at_callback_ = static_cast<char*>(frame_address) - kSavedRegisterBytes;
    }
    Callback(const Callback&) = delete;
    Callback& operator=(const Callback&) = delete;
    // The host may have used other runtimes, or moved its fiber to another thread.
    [[gnu::always_inline]] ~Callback() {
      heap_base = runtime_.heap.base();
      synchronize_code();
      if (runtime_.strand_ != strand_) [[unlikely]]
        runtime_.return_to(strand_);
    }

   private:
    Runtime& runtime_;
    const void* strand_;
  };

  // Calls a function of the host's that may call the engine in turn, or wait. The stack must be a known one.
  template <class Function, class... Arguments>
  [[gnu::noinline]] auto call_back(Function* function, Arguments... arguments) {
    __builtin_unwind_init();
    const FloatMode::ForHost float_mode;
    const Callback callback(*this, __builtin_frame_address(0));
    return function(arguments...);
  }

  // Makes the strand of the calling stack the present one. Entering does so too.
  [[gnu::always_inline]] void follow_host() {
    if (usual_stack_ != thread_stack.low || !thread_stack.contains(__builtin_frame_address(0))) [[unlikely]]
      find_strand();
  }
  Strands& strands();
  // Whether a call on another stack waits for the host.
  bool has_waiting_calls() const;

  // For the host, once no script is running: says why it stopped, if it did, and makes the runtime usable
  // again.
  StopReason clear_stop();

  // These two are for the host, between calls. The first collects, and then remembers the state of the whole
  // runtime, with what `save_host` adds. The second returns to that state, and may be called many times.
  void take_savepoint(const std::function<void(Snapshot&)>& save_host);
  void rewind();

  bool is_tracing(uint8_t kind) const { return options.trace_kinds & kind; }
  // Stamps the event with the time, and hands it to the host.
  void trace(TraceEvent& event) const;
  uint64_t microseconds() const;

  // The realm of the running function, or else `host_realm`.
  Realm& current_realm() const;
  // The lowest slot of the VM stack that is in use.
  Value* stack_top() const {
    if (!top_frame) return strand_stack_end_;
    const InlineSite* site = top_frame->inline_site();
    if (site) return top_frame->slots() - site->depth - site->code->frame_size;
    return top_frame->slots() - top_frame->callee.as<Callable>()->executable->frame_size;
  }
  Value* stack_end() const { return strand_stack_end_; }

  // Generated code reads and writes this.
  Frame* top_frame = nullptr;

  const RuntimeOptions options;
  Ref<Binding> unbound;  // What a site holds before it has found its binding.
  Ref<Executable> proxy_executable;
  // The realm that the host last called into. The host keeps it alive.
  Realm* host_realm = nullptr;
  const RunningJob* running_job = nullptr;

  // Cells that a builtin makes on first need and keeps for the life of the runtime.
  Value symbol_registry;
  Value kept_objects;  // ECMA-262, [[KeptAlive]]; reset after each job and each call from the host.
  Value regexp_cache;
  Value join_stack;
  Value eval_cache;
  Value intl_cache;
  Value time_zones;
  // From when the heap has grown, until the job queue or the host's next call has cleared the dead stack.
  bool has_stale_stack = false;

  // How many scripts use each source.
  std::unordered_map<const compile::Source*, uint32_t> source_uses;
  std::shared_ptr<PrelinkedCodes> prelinked;  // Null until two scripts share a source.

  Host* host = nullptr;
  Tiers* tiers = nullptr;
  MegamorphicCache* megamorphic = nullptr;
  // The queue that new jobs go to. A host may give each context one, and switch between them.
  JobQueue* jobs = nullptr;

 private:
  class Collector;
  friend class Strands;
  struct DeleteStrands {
    void operator()(Strands* strands) const;
  };

  // Enough for the registers that a function saves below its frame pointer.
  static constexpr size_t kSavedRegisterBytes = 192;
  // What the engine and its libraries may use below the last check of the native stack.
  static constexpr size_t kNativeStackReserve = size_t{__has_feature(address_sanitizer) ? 256 : 64} << 10;

  // Empty until the thread first enters a runtime.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local StackBounds thread_stack{};

  [[gnu::cold]] void find_strand();
  [[gnu::cold]] void return_to(const void* strand);

  Runtime(Region region, const RuntimeOptions& options, Collector* collector, Value* stack);
  ~Runtime();
  void create_roots();

  Region region_;
  Collector* collector_;
  Value* stack_end_;  // Of the VM stack that the runtime is made with.
  JobQueue* own_jobs_;

  // These describe the present strand.
  const void* strand_ = nullptr;
  // The same, if it is a thread's and no fiber's stack can lie inside that.
  const void* usual_stack_ = nullptr;
  uint32_t scope_depth_ = 0;
  StackBounds stack_{};
  Value* strand_stack_end_ = stack_end_;
  const void* stack_end_at_callback_ = nullptr;
  std::unique_ptr<Strands, DeleteStrands> strands_;  // Null until there is a second.

  std::chrono::steady_clock::time_point birth_ = std::chrono::steady_clock::now();
};

inline Runtime& runtime() { return Runtime::current(); }

}  // namespace tercel
