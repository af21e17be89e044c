#pragma once

// Each back end has one thread, which runs it and the passes for all runtimes, and never touches a heap.

#include <atomic>

#include "ir/build_graph.h"
#include "tiers/optimizing/backend.h"

namespace tercel {

// Quick code is made in a hundredth of LLVM's time, and the hottest of it is then made again by LLVM.
enum class Gear : uint8_t { kQuick, kLlvm };

struct CompileJob {
  Gear gear = Gear::kLlvm;
  // Keeps the CodeData that the graph refers to.
  std::shared_ptr<const void> owner;
  std::unique_ptr<ir::BuiltGraph> built;
  double priority = 0;
  bool lists_graph = false;
  BackendOptions options;
  std::atomic<bool> is_cancelled = false;

  // What follows may be read once this is set.
  std::atomic<bool> is_done = false;
  std::unique_ptr<MachineCode> result;  // Null if there is no back end, or no executable memory.
  std::string listing;
  uint64_t microseconds = 0;
};

bool has_quick_gear();
// Starts the thread on first need. It takes the job of the highest priority first. False if no thread can be
// started.
bool compile_in_background(const std::shared_ptr<CompileJob>& job);
// Whether `is_done` is set. In a child of fork, asking also sets the parent's jobs going again.
bool has_finished(const CompileJob& job);
void compile_now(CompileJob& job);

}  // namespace tercel
