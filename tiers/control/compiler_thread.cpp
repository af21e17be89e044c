// One queue and one thread for each back end, which all runtimes share.

#include "tiers/control/compiler_thread.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "engine/base/plugins.h"
#include "engine/base/process.h"
#include "engine/base/processor.h"
#include "engine/base/service_thread.h"
#include "ir/passes/passes.h"
#include "tiers/assembler/macro_assembler.h"
#include "tiers/optimizing/quick/quick_backend.h"

namespace tercel {

namespace {

// What LLVM's own tools run on.
constexpr size_t kStackBytes = size_t{8} << 20;

// Null if there is no plugin of this version.
Backend* load_llvm_backend() {
  Backend* backend = nullptr;
  load_plugin("libtercel-llvm.so", kCreateBackendName, [&](void* create) {
    backend = reinterpret_cast<CreateBackend*>(create)(TERCEL_VERSION);
    return backend != nullptr;
  });
  return backend;
}

void locate_direct_entries(const ir::Graph& graph, MachineCode& code) {
  const auto at = [&](size_t offset) {
    return reinterpret_cast<DirectEntry>(reinterpret_cast<uintptr_t>(code.entry) + offset);
  };
  if (graph.register_arguments > 0) code.direct_entry = at(graph.direct_entry_offset);
  if (graph.int32_parameters != 0) code.unboxed_entry = at(graph.argument_loader.size());
}

class Compiler {
 public:
  // Never destroyed, since the thread may be at work when the host calls exit().
  static Compiler& of(Gear gear) {
    return gear == Gear::kQuick ? instance<Gear::kQuick>() : instance<Gear::kLlvm>();
  }

  bool enqueue(std::shared_ptr<CompileJob> job) {
    const std::lock_guard lock(queue_mutex_);
    if (!has_thread_ && !start_thread()) return false;
    jobs_.push_back(std::move(job));
    has_work_->notify_one();
    return true;
  }

  // A child of fork inherits jobs but no thread. It starts one only when it goes on with a script, since
  // before an `exec` it may be closing descriptors that the thread would use.
  void resume() {
    if (has_thread_) return;
    const std::lock_guard lock(queue_mutex_);
    if (!has_thread_) start_thread();
  }

  void run(CompileJob& job) {
    const std::lock_guard lock(backend_mutex_);
    if (!std::exchange(has_loaded_, true))
      backend_ = job.gear == Gear::kQuick ? create_quick_backend() : load_llvm_backend();
    const auto start = std::chrono::steady_clock::now();
    if (backend_ && !job.is_cancelled) {
      ir::optimize(job.built->graph);
      if (job.lists_graph) job.listing = ir::print_graph(job.built->graph);
      job.built->graph.boxes_doubles_itself = job.gear == Gear::kQuick;
      ir::lower(job.built->graph);
      job.options.has_wrapping_conversion = masm::has_wrapping_conversion();
      job.result = backend_->compile(job.built->graph, job.options, job.listing);
      // The plugin cannot call this itself.
      if (job.result && job.gear == Gear::kLlvm)
        publish_code(reinterpret_cast<const void*>(job.result->entry), job.result->size);
      if (job.result) locate_direct_entries(job.built->graph, *job.result);
    }
    job.built.reset();
    job.microseconds +=
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start)
            .count();
    job.is_done = true;
  }

 private:
  // A fork waits for the compile in progress.
  template <Gear Which>
  static Compiler& instance() {
    static Compiler* const compiler = [] {
      on_fork([] { instance<Which>().lock(); }, [] { instance<Which>().unlock(); },
              [] {
                instance<Which>().forget_thread();
                instance<Which>().unlock();
              });
      return new Compiler;
    }();
    return *compiler;
  }

  void lock() {
    backend_mutex_.lock();
    queue_mutex_.lock();
  }
  void unlock() {
    queue_mutex_.unlock();
    backend_mutex_.unlock();
  }

  void forget_thread() {
    has_thread_ = false;
    if (std::shared_ptr<CompileJob> job = taken_job_.lock(); job && !job->is_done) jobs_.push_back(job);
    taken_job_.reset();
  }

  bool start_thread() {
    const auto serve = [](void* self) {
      for (auto* compiler = static_cast<Compiler*>(self);;) compiler->run(*compiler->take_job());
    };
    has_thread_ = start_service_thread(serve, this, kStackBytes).has_value();
    // A parent's has a waiter that the child lacks.
    if (has_thread_) has_work_ = new std::condition_variable;
    return has_thread_;
  }

  std::shared_ptr<CompileJob> take_job() {
    std::unique_lock lock(queue_mutex_);
    has_work_->wait(lock, [this] { return !jobs_.empty(); });
    const auto hottest = std::max_element(
        jobs_.begin(), jobs_.end(), [](const auto& a, const auto& b) { return a->priority < b->priority; });
    std::shared_ptr<CompileJob> job = std::move(*hottest);
    jobs_.erase(hottest);
    taken_job_ = job;
    return job;
  }

  std::mutex backend_mutex_;
  Backend* backend_ = nullptr;
  bool has_loaded_ = false;
  std::mutex queue_mutex_;
  std::condition_variable* has_work_ = nullptr;
  std::vector<std::shared_ptr<CompileJob>> jobs_;
  std::weak_ptr<CompileJob> taken_job_;
  std::atomic<bool> has_thread_ = false;
};

// So that no fork finds them half made.
[[maybe_unused]] const Compiler* const made_at_load[] = {&Compiler::of(Gear::kQuick),
                                                         &Compiler::of(Gear::kLlvm)};

}  // namespace

bool has_quick_gear() { return can_run_quick_code(); }

bool compile_in_background(const std::shared_ptr<CompileJob>& job) {
  return Compiler::of(job->gear).enqueue(job);
}

bool has_finished(const CompileJob& job) {
  if (job.is_done) {
    synchronize_code();
    return true;
  }
  Compiler::of(job.gear).resume();
  return false;
}

void compile_now(CompileJob& job) { Compiler::of(job.gear).run(job); }

}  // namespace tercel
