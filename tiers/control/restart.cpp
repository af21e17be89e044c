// Finds the loops that are running, and sends each through a clean stack at its next back-edge.

#include "tiers/control/restart.h"

#include "engine/bytecode/liveness.h"
#include "tiers/control/code_tiers.h"
#include "tiers/control/frame_roots.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// The next back-edge then reports to the controller. The heat that has been used stays as it is.
void cancel_budget(FunctionCode& code) {
  if (CodeTiers* tiers = code.tiers) tiers->granted_budget -= code.heat_budget;
  code.heat_budget = 0;
}

}  // namespace

void LoopRestarts::request() {
  forget_unasked_arguments();
  waiting_.clear();
  // A deep recursion stands at the same few instructions over and over.
  absl::flat_hash_map<const Instruction*, bool> answers;
  const auto is_in_loop = [&](const FunctionCode& code, const Instruction* instruction) {
    const auto [answer, is_new] = answers.try_emplace(instruction);
    if (is_new)
      answer->second =
          instruction && start_of_outermost_loop(code.shared(), code.bytecode->offset_of(instruction));
    return answer->second;
  };
  for (Frame* frame = runtime().top_frame; frame; frame = frame->caller()) {
    for (const InlineSite* site = frame->inline_site(); site; site = site->caller) {
      if (is_in_loop(*site->code, site->instruction))
        OptimizedCode::owner_of(*site).must_exit = runtime().wants_loop_exit = true;
    }
    const auto* function = frame->inline_site() ? nullptr : frame->callee.try_as<Function>();
    if (function && is_in_loop(*function->code(), reinterpret_cast<const Instruction*>(frame->site))) {
      waiting_.insert(frame);
      cancel_budget(*function->code());
    }
  }
}

Continuation LoopRestarts::restart(Frame* frame, const Instruction* loop, Continuation next) {
  if (next.entry) return on_clean_stack(next);
  const CodeTiers* tiers = frame->callee.as<Function>()->code()->tiers;
  return on_clean_stack(tiers && tiers->template_code
                            ? tiers->template_code->continue_at(loop->jump_target())
                            : Continuation{interpret_at, reinterpret_cast<uintptr_t>(loop->jump_target())});
}

Continuation LoopRestarts::on_clean_stack(Continuation next) {
  next_ = next;
  return {continue_on_clean_stack, reinterpret_cast<uintptr_t>(&next_)};
}

}  // namespace tercel
