#include "tiers/control/restart.h"

#include "engine/bytecode/liveness.h"
#include "engine/vm/native_stack.h"
#include "tiers/control/code_tiers.h"
#include "tiers/control/frame_roots.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// The next back-edge then reports to the controller. The heat that has been used stays as it is.
void cancel_budget(FunctionCode& code) {
  if (CodeTiers* tiers = CodeTiers::of(code)) tiers->granted_budget -= code.heat_budget;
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
    if (is_new) answer->second = instruction && start_of_outermost_loop(*code.bytecode, instruction);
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
  const CodeTiers* tiers = CodeTiers::of(*frame->callee.as<Function>()->code());
  return on_clean_stack(tiers && tiers->template_code
                            ? tiers->template_code->continue_at(loop->jump_target())
                            : Continuation{interpret_at, reinterpret_cast<uintptr_t>(loop->jump_target())});
}

Continuation LoopRestarts::on_clean_stack(Continuation next) {
  next_ = next;
  return {clean_and_go_on, reinterpret_cast<uintptr_t>(this)};
}

TERCEL_ENTRY_ABI Value LoopRestarts::clean_and_go_on(Frame* frame, char* base, uintptr_t self) {
  clear_dead_stack();
#if defined(__x86_64__)
  // Those that an Entry takes no argument in. Any may stay unused by a loop, and be pushed by what it calls.
  asm volatile(R"(
    .irp name, eax, ebx, ecx, edx, esi, edi, r8d, r9d, r10d, r11d, r15d
      xor %%\name, %%\name
    .endr
  )" ::
                   : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r15", "cc",
                     "memory");
#endif
  const Continuation next = reinterpret_cast<LoopRestarts*>(self)->next_;
  [[clang::musttail]] return next.entry(frame, base, next.argument);
}

}  // namespace tercel
