#pragma once

// Decides which tier each function runs in. doc/architecture.md describes the policy.

#include <map>
#include "engine/vm/core/tiers.h"
#include "tiers/control/code_tiers.h"
#include "tiers/control/compiler_thread.h"
#include "tiers/control/frame_roots.h"
#include "tiers/control/restart.h"
#include "tiers/memo/memoizer.h"

namespace tercel {

// Makes a frame that has just been entered the top one, so that the runtime may be called.
inline FunctionCode* publish_entry(Frame* frame) {
  frame->site = 0;
  runtime().top_frame = frame;
  return frame->callee.as<Function>()->code();
}

class Controller final : public Tiers {
 public:
  static Controller& current() { return *static_cast<Controller*>(runtime().tiers); }
  Controller();
  ~Controller() override;

  Entry first_entry() const override;
  regexp::Translator pattern_translator() const override;
  Value resume(Frame* frame, Instruction* save_frame) override;
  void invalidate(uint32_t code_id, const Explanation& why) override;
  void discard_all(FunctionCode& code, const Explanation& why) override;
  void update_entry(FunctionCode& code) override;
  bool release_memory() override;
  void scan_live_slots() override { tercel::scan_live_slots(); }
  void restart_loops() override { restarts_.request(); }
  void trace_roots(Marker& marker) override;
  void trace_code(FunctionCode& code, Marker& marker) override;
  void release_code(FunctionCode& code) override;

  // savepoints.cpp
  void settle(bool finishes_compiles) override;
  void save(Snapshot& snapshot) override;
  void save_code(FunctionCode& code, Snapshot& snapshot) override;

  Memoizer& memoizer() { return memoizer_; }
  LoopRestarts& restarts() { return restarts_; }
  // The code that holds this address.
  OptimizedCode& code_at(uintptr_t address) const {
    return *std::prev(by_address_.upper_bound(address))->second;
  }

  void do_without(Gear gear) { is_missing_[static_cast<int>(gear)] = true; }
  // With --stress=exits: the next forced exit comes at this checkpoint from now; and how many there have
  // been.
  void force_exit_after(int32_t checkpoints) { stress_countdown_ = checkpoints; }
  uint32_t forced_exit_count() const { return stress_exit_count_; }

  // heat.cpp
  // What a function may run in the interpreter.
  static int32_t first_budget(const FunctionCode& code);
  void on_hot_call(Frame* frame);
  Continuation on_hot_loop(Frame* frame, const Instruction* loop, Tier tier);

  // progress.cpp
  // Optimized code has left at this guard, and `frame` is that of its function.
  // Its optimized code has refused a call, for an argument that is no int32.
  void on_odd_arguments(FunctionCode& code);
  void on_exit(OptimizedCode& optimized, const ir::GuardSite& guard, Frame* frame,
               std::optional<Value> tested, bool has_thrown);

 private:
  struct PendingJob {
    std::shared_ptr<OptimizedCode> optimized;
    std::shared_ptr<CompileJob> job;
    Reason reason;
    bool is_successor;
    size_t charged_bytes;
  };

  // heat.cpp
  // Counts the budget that has been used. Null while the function has to stay in the interpreter.
  CodeTiers* take_heat(FunctionCode& code, Reason reason);
  void grant_budget(FunctionCode& code);
  int64_t heat_needed(FunctionCode& code, const Instruction* entrance) const;
  Gear first_gear(FunctionCode& code) const;
  // An estimate of the memory that compiling so many instructions takes.
  static size_t working_bytes(Gear gear, uint32_t ops);
  bool compiles_in_background() const;
  bool has_room_for_job(Gear gear, uint32_t ops) const;
  bool can_start_job(FunctionCode& code, const Instruction* entrance) const;
  // Starts a job for the entrance, or with null for the function, if that can be done now.
  void optimize(Frame* frame, const Instruction* entrance, Reason reason);
  void consider_llvm(OptimizedCode& quick, Frame* frame);
  void grant_budget(OptimizedCode& optimized) const;
  void on_heat_check(OptimizedCode& optimized, Frame* frame);
  void consider_loop(Frame* frame, const Instruction* loop);
  void consider_resumption(Frame* frame, Instruction* save_frame);

  // progress.cpp
  bool may_enter(OptimizedCode& optimized, Frame* frame);
  static bool has_failed_enough(OptimizedCode& optimized);
  void blame(const OptimizedCode& optimized, const InlineSite& site, int failures);

  // savepoints.cpp
  void cool(FunctionCode& code);

  // controller.cpp
  static CodeTiers& tiers_for(FunctionCode& code);
  void compile_template(FunctionCode& code, Reason reason);
  // `quick` is the code that the result will replace, if there is any.
  void start_job(Function* function, const Instruction* entrance, Frame* frame, Reason reason,
                 OptimizedCode* quick = nullptr);
  void install_finished_jobs();
  void install(const PendingJob& pending);
  void forget(const OptimizedCode& optimized);
  void retire(OptimizedCode& optimized);
  void discard(OptimizedCode& optimized, const Explanation& why);

  Memoizer memoizer_;
  LoopRestarts restarts_;
  std::vector<PendingJob> pending_;
  absl::flat_hash_map<uint32_t, OptimizedCode*> valid_;
  std::map<uintptr_t, OptimizedCode*> by_address_;
  // Discarded code that frames may still be running.
  std::vector<std::shared_ptr<OptimizedCode>> retired_;
  uint32_t last_id_ = 0;
  int64_t total_heat_ = 0;
  bool were_threads_refused_ = false;
  bool is_missing_[2] = {};  // For each Gear: its back end, or executable memory, was not to be had.
  int32_t stress_countdown_ = 1;
  uint32_t stress_exit_count_ = 0;
};

const char* tier_name(Tier tier);

}  // namespace tercel
