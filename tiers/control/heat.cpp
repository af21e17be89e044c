// When code moves up a tier, and when it is thrown away. Heat counts bytecode instructions, each of which
// takes template code about a nanosecond.

#include "tiers/control/heat.h"

#include "engine/bytecode/compiler.h"
#include "engine/bytecode/printer.h"
#include "tiers/control/controller.h"
#include "tiers/control/exit_reasons.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// A function goes to the template compiler once it has lost about the time of that compile in the
// interpreter.
constexpr int32_t kTemplateBaseHeat = 600;
constexpr int32_t kTemplateHeatPerOp = 30;
// The same for the optimizer, though most of its time is spent on another thread.
struct Price {
  int64_t base;
  int64_t per_op;

  int64_t of(uint32_t ops) const { return base + per_op * ops; }
};
constexpr Price kQuickPrice = {40'000, 800};
// In place of template code, on a processor that has no quick code.
constexpr Price kFirstLlvmPrice = {300'000, 3'000};
// In place of quick code, where it gains much less.
constexpr Price kSecondLlvmPrice = {10'000'000, 200'000};
// A script that does less than this in all does not pay for loading LLVM.
constexpr int64_t kLlvmLoadHeat = 3'000'000;
// LLVM's time grows faster than the size of a function, and so does that of building the graph.
constexpr uint32_t kMaxOptimizedOps = 10'000;
// What a compile takes from malloc. A job starts only if twice as much is left under the memory limit.
constexpr size_t kQuickBytesPerOp = 2 << 10;
constexpr size_t kLlvmBytesPerOp = 8 << 10;
// Further functions wait where they are, so that their feedback stays fresh and the hottest ask most often.
constexpr size_t kMaxPendingJobs[] = {8, 2};
// How often hot quick code asks whether LLVM is free, or has finished, and how often a recursion asks for
// another trial of its table.
constexpr int32_t kWaitingBudget = 4'000'000;

constexpr int32_t kTickBudget = 40'000;
// Template code reaches the code of a loop only through the controller.
constexpr int32_t kLoopCodeBudget = 100;
constexpr int32_t kIdleBudget = 1 << 30;

constexpr uint32_t kEagerCalls = 10;
constexpr uint32_t kEagerIterations = 100;
constexpr int32_t kEagerQuickCalls = 20;
constexpr uint32_t kExitsBeforeDiscard = 8;
// Each discard doubles the exits and the heat that the next takes, up to this many times.
constexpr int kMaxDoublings = 16;

uint32_t size_of(const FunctionCode& code, const Instruction* loop) {
  return loop ? loop->payload_as<LoopPayload>().weight : code.bytecode->instruction_count;
}

// LLVM recurses, and never looks at how much stack is left.
bool has_stack_for_llvm() {
  constexpr size_t kLlvmStackBytes = size_t{384} << 10;
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >
         runtime().native_stack_limit + kLlvmStackBytes;
}

int32_t idle_budget(const FunctionCode& code) { return code.memo_data ? kWaitingBudget : kIdleBudget; }

FunctionCode* publish_entry(Frame* frame) {
  frame->site = 0;
  runtime().top_frame = frame;
  return frame->callee.as<Function>()->code();
}

TERCEL_ENTRY_ABI Value enter_first(Frame* frame, char* base, uintptr_t available) {
  FunctionCode* code = publish_entry(frame);
  if (!code->bytecode && compile_function(code).threw()) return Value::exception();
  code->set_body(enter_interpreter);
  if (runtime().memo_low != 0) runtime().tiers->check_memo_call(frame->callee, frame);
  if (runtime().options.memoize) Controller::current().memoizer().consider(frame, true);
  code->heat_budget = runtime().options.eager
                          ? 0
                          : kTemplateBaseHeat + kTemplateHeatPerOp * code->bytecode->instruction_count;
  [[clang::musttail]] return code->entry(frame, base, available);
}

void trace_osr(FunctionCode& code, const Instruction* loop, Tier from, Tier to) {
  if (runtime().is_tracing(kTraceTier))
    trace_event("osr", &code, loop, to == Tier::kTemplate ? Reason::kWarmLoop : Reason::kHotLoop,
                {{"from", tier_name(from)}, {"to", tier_name(to)}});
}

// Whether such exits say that the code was built on a wrong guess.
bool is_to_blame(Reason reason) {
  return reason != Reason::kHelperFailed && reason != Reason::kAfterCall && reason != Reason::kStop &&
         reason != Reason::kStress;
}

}  // namespace

Entry Controller::first_entry() const { return enter_first; }

CodeTiers* Controller::take_heat(FunctionCode& code, Reason reason) {
  if (!pending_.empty()) install_finished_jobs();
  if (runtime().options.max_tier != Tier::kInterpreter &&
      (!code.tier_data || !CodeTiers::of(code)->template_code))
    compile_template(code, reason);
  CodeTiers* tiers = CodeTiers::of(code);
  if (!tiers || !tiers->template_code) {
    memoizer_.add_heat(code, kWaitingBudget);
    code.heat_budget = idle_budget(code);
    return nullptr;
  }
  const int64_t used = int64_t{tiers->granted_budget} - code.heat_budget;
  tiers->heat += used;
  total_heat_ += used;
  memoizer_.add_heat(code, used);
  tiers->granted_budget = code.heat_budget;
  return tiers;
}

void Controller::grant_budget(FunctionCode& code) {
  CodeTiers& tiers = *CodeTiers::of(code);
  const bool has_loop_code = tiers.optimized.size() > (tiers.find(nullptr) ? 1 : 0);
  const bool is_done =
      runtime().options.max_tier != Tier::kOptimizing || is_missing_[static_cast<int>(first_gear(code))];
  tiers.granted_budget = code.heat_budget = is_done                   ? idle_budget(code)
                                            : runtime().options.eager ? 0
                                            : has_loop_code           ? kLoopCodeBudget
                                                                      : kTickBudget;
}

int64_t Controller::heat_needed(FunctionCode& code, const Instruction* loop) const {
  const int doublings = std::min(CodeTiers::of(code)->discard_count / 2, kMaxDoublings);
  return (first_gear(code) == Gear::kQuick ? kQuickPrice : kFirstLlvmPrice).of(size_of(code, loop))
         << doublings;
}

Gear Controller::first_gear(FunctionCode& code) const {
  static const bool has_quick = has_quick_gear();
  return has_quick && !wants_dump(code, kDumpLlvm) ? Gear::kQuick : Gear::kLlvm;
}

size_t Controller::working_bytes(Gear gear, uint32_t ops) {
  return size_t{ops} * (gear == Gear::kQuick ? kQuickBytesPerOp : kLlvmBytesPerOp);
}

bool Controller::compiles_in_background() const {
  return runtime().options.use_threads && !runtime().options.eager && !were_threads_refused_;
}

bool Controller::has_room_for_job(Gear gear, uint32_t ops) const {
  if (gear == Gear::kLlvm && !compiles_in_background() && !has_stack_for_llvm()) return false;
  if (!Heap::current().has_room_for(2 * working_bytes(gear, ops))) return false;
  const size_t count =
      std::ranges::count(pending_, gear, [](const PendingJob& pending) { return pending.job->gear; });
  return !is_missing_[static_cast<int>(gear)] && count < kMaxPendingJobs[static_cast<int>(gear)];
}

bool Controller::can_start_job(FunctionCode& code) const {
  const RuntimeOptions& options = runtime().options;
  const Gear gear = first_gear(code);
  return options.max_tier == Tier::kOptimizing && !CodeTiers::of(code)->has_job &&
         has_room_for_job(gear, std::min(size_of(code, nullptr), kMaxOptimizedOps)) &&
         (options.eager || gear == Gear::kQuick || total_heat_ >= kLlvmLoadHeat);
}

void Controller::grant_budget(OptimizedCode& optimized) const {
  const bool has_next_gear = optimized.gear == Gear::kQuick && !is_missing_[static_cast<int>(Gear::kLlvm)];
  const int64_t price = runtime().options.eager ? kEagerQuickCalls * ir::kCallEventHeat
                                                : kSecondLlvmPrice.of(optimized.bytecode_ops);
  const int64_t budget = has_next_gear && !optimized.is_hot           ? price
                         : has_next_gear || optimized.code->memo_data ? kWaitingBudget
                                                                      : kIdleBudget;
  optimized.granted_budget = optimized.heat_budget = std::min<int64_t>(budget, kIdleBudget);
}

void Controller::on_heat_check(OptimizedCode& optimized, Frame* frame) {
  memoizer_.add_heat(*optimized.code, optimized.granted_budget);
  optimized.is_hot = true;
  grant_budget(optimized);
  install_finished_jobs();
  if (!optimized.loop) consider_llvm(optimized, frame);
}

// For the code of a loop, `frame` stands at that loop.
void Controller::consider_llvm(OptimizedCode& quick, Frame* frame) {
  if (quick.gear != Gear::kQuick || !quick.is_hot || quick.is_invalid || valid_.contains(quick.successor) ||
      !has_room_for_job(Gear::kLlvm, quick.bytecode_ops))
    return;
  start_job(frame->callee.as<Function>(), quick.loop, frame, Reason::kHotQuickCode, &quick);
}

void Controller::on_hot_call(Frame* frame) {
  auto* function = frame->callee.as<Function>();
  FunctionCode& code = *function->code();
  if (code.purity == Purity::kPure && !code.tier_data) memoizer_.consider(frame, false);
  CodeTiers* tiers = take_heat(code, Reason::kCalledOften);
  if (!tiers) return;
  tiers->was_called = true;
  if (std::exchange(tiers->awaits_call, false)) update_entry(code);
  // Feedback that will be false need not be waited for.
  const uint32_t eager_calls = runtime().options.stress_feedback ? 1 : kEagerCalls;
  const bool is_hot =
      runtime().options.eager
          ? ++tiers->eager_calls >= eager_calls << std::min<int>(tiers->discard_count / 2, kMaxDoublings)
          : tiers->heat >= heat_needed(code, nullptr);
  if (is_hot && !tiers->find(nullptr) && !tiers->stays_unoptimized && can_start_job(code)) {
    tiers->stays_unoptimized = size_of(code, nullptr) > kMaxOptimizedOps;
    if (!tiers->stays_unoptimized) {
      start_job(function, nullptr, nullptr, Reason::kCalledVeryOften);
    } else if (runtime().is_tracing(kTraceTier)) {
      trace_event(
          "refuse", &code, nullptr,
          {Reason::kTooLarge, {std::to_string(size_of(code, nullptr)), std::to_string(kMaxOptimizedOps)}});
    }
  }
  grant_budget(code);
  // The entry is about to charge this call again.
  code.heat_budget += code.call_weight;
}

// A hot loop may belong to one long call, which needs code for the loop, or to many, which need the
// function's.
void Controller::consider_loop(Frame* frame, const Instruction* loop) {
  auto* function = frame->callee.as<Function>();
  FunctionCode& code = *function->code();
  CodeTiers& tiers = *CodeTiers::of(code);
  if (size_of(code, loop) > kMaxOptimizedOps) return;
  if (runtime().options.eager) {
    if (++tiers.eager_iterations < kEagerIterations
                                       << std::min<int>(tiers.discard_count / 2, kMaxDoublings) ||
        !can_start_job(code))
      return;
    tiers.eager_iterations = 0;
    return start_job(function, loop, frame, Reason::kHotLoop);
  }
  // A resumed function runs little of its own entry.
  const bool wants_function = !tiers.find(nullptr) && !code.is_generator && !code.is_async &&
                              size_of(code, nullptr) <= kMaxOptimizedOps;
  if (wants_function && !tiers.awaits_call && tiers.heat <= kTickBudget * 2) {
    tiers.was_called = false;
    tiers.awaits_call = true;
    update_entry(code);
  }
  const Instruction* unit = wants_function && tiers.was_called ? nullptr : loop;
  if (tiers.heat >= heat_needed(code, unit) && can_start_job(code))
    start_job(function, unit, frame, unit ? Reason::kHotLoop : Reason::kHotLoops);
}

Continuation Controller::on_hot_loop(Frame* frame, const Instruction* loop, Tier tier) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  CodeTiers* tiers = take_heat(code, Reason::kWarmLoop);
  if (!tiers) return {};
  if (tier == Tier::kTemplate)
    tiers->find(loop) ? consider_llvm(*tiers->find(loop), frame) : consider_loop(frame, loop);
  grant_budget(code);
  if (tier == Tier::kInterpreter) {
    if (!std::exchange(tiers->has_left_interpreter, true)) trace_osr(code, loop, tier, Tier::kTemplate);
    return tiers->template_code->continue_at(loop->jump_target());
  }
  OptimizedCode* optimized = tiers->find(loop);
  if (!optimized || !runtime().has_stack_for(frame->slots() - optimized->stack_slots)) return {};
  if (!std::exchange(optimized->was_entered, true)) trace_osr(code, loop, tier, Tier::kOptimizing);
  return {optimized->machine->entry, 0};
}

void Controller::on_exit(OptimizedCode& optimized, const ir::GuardSite& guard, Frame* frame,
                         std::optional<Value> tested) {
  if (runtime().wants_sample) runtime().take_sample(Tier::kOptimizing);
  CodeTiers& tiers = *CodeTiers::of(*optimized.code);
  if (guard.reason == Reason::kStress)
    stress_countdown_ = 1 + (++stress_exit_count_ * 0x9E3779B1U >> 16) % 200;
  if (guard.reason == Reason::kLoopEnded) {
    // The time inside was not counted, and an enclosing loop may now be worth compiling.
    tiers.heat += heat_needed(*optimized.code, optimized.loop) / 8;
    return;
  }
  if (guard.reason == Reason::kHot) return on_heat_check(optimized, frame);
  if (runtime().is_tracing(kTraceExit))
    trace_event("exit", guard.site->code, guard.site->instruction, explain_exit(guard, tested));
  if (optimized.is_invalid || !is_to_blame(guard.reason)) return;
  const uint32_t allowed = (runtime().options.eager ? 1 : kExitsBeforeDiscard)
                           << std::min<int>(tiers.discard_count, kMaxDoublings);
  if (++optimized.exit_count < allowed) return;
  // The lower tiers have recorded what was missing. Only a guard that fails again in spite of that is
  // dropped.
  if (guard.reason != Reason::kUnreached) {
    const InlineSite& blamed = guard.moved_from ? *guard.moved_from : *guard.site;
    Failures& failures = tiers_for(*blamed.code).failures[blamed.instruction];
    if (optimized.id > failures.last_id) failures = {failures.count + 1, last_id_};
  }
  discard(optimized, Reason::kTooManyExits);
}

TERCEL_ENTRY_ABI Value enter_hot(Frame* frame, char* base, uintptr_t available) {
  const FunctionCode* code = publish_entry(frame);
  Controller::current().on_hot_call(frame);
  [[clang::musttail]] return code->body(frame, base, available);
}

Continuation on_hot_loop(Frame* frame, const op::Loop* loop, Tier tier) {
  if (runtime().wants_sample) runtime().take_sample(tier);
  if (runtime().poll().threw()) return {unwind_at, reinterpret_cast<uintptr_t>(loop)};
  return Controller::current().on_hot_loop(frame, loop, tier);
}

}  // namespace tercel
