// When code moves up a tier. Heat counts bytecode instructions, each of which takes template code about a
// nanosecond.

#include "engine/bytecode/liveness.h"
#include "engine/vm/diagnostics/dumps.h"
#include "engine/vm/operations/sources.h"
#include "tiers/control/controller.h"
#include "tiers/control/exits.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// A function goes to the template compiler once it has lost about the time of that compile in the
// interpreter.
constexpr int32_t kTemplateBaseHeat = 600;
constexpr int32_t kTemplateHeatPerOp = 30;
// That bets on a long life. A script that has run before, as in a context for each request, waits until it
// has lost the whole cost of making and freeing the code.
constexpr int32_t kPatienceWhenRepeated = 16;
// The same for the optimizer, though most of its time is spent on another thread.
struct Price {
  int64_t base;
  int64_t per_op;
  int64_t per_op_squared = 0;

  int64_t of(uint32_t ops) const { return base + (per_op + per_op_squared * ops) * ops; }
};
constexpr Price kQuickPrice = {40'000, 800};
// In place of template code, on a processor that has no quick code.
constexpr Price kFirstLlvmPrice = {300'000, 3'000};
// In place of quick code. It gains much less there, and the larger the graph the less.
constexpr Price kSecondLlvmPrice = {10'000'000, 200'000, 5'000};
// A script that does less than this in all does not pay for loading LLVM.
constexpr int64_t kLlvmLoadHeat = 3'000'000;
// LLVM's time grows faster than the size of a function, and so does that of building the graph.
constexpr uint32_t kMaxOptimizedOps = 10'000;
// The builder's time and memory also grow with the product of that size and the number of registers.
constexpr uint32_t kMaxOptimizedSlotOps = 1 << 25;
// What a compile takes from malloc. A job starts only if twice as much is left under the memory limit.
constexpr size_t kQuickBytesPerOp = 2 << 10;
constexpr size_t kLlvmBytesPerOp = 8 << 10;
// The compilers never look at how much stack is left. The builder's recursion is bounded by its limits on
// inlining and virtual objects; LLVM's, by the size of a graph.
constexpr size_t kBuilderStackBytes = size_t{__has_feature(address_sanitizer) ? 256 : 32} << 10;
constexpr size_t kLlvmStackBytes = size_t{384} << 10;
// Further functions wait where they are, so that their feedback stays fresh and the hottest ask most often.
constexpr size_t kMaxPendingJobs[] = {8, 2};
// How often hot quick code asks whether LLVM is free, or has finished, and how often a recursion asks for
// another trial of its table.
constexpr int32_t kWaitingBudget = 4'000'000;

constexpr int32_t kTickBudget = 40'000;
// Template code reaches the code of a loop only through the controller.
constexpr int32_t kLoopCodeBudget = 100;
// A resumption counts as this many instructions, and one in this many reports.
constexpr int64_t kResumptionHeat = 40;
constexpr uint32_t kResumptionsPerTick = 256;

constexpr int32_t kIdleBudget = 1 << 30;

constexpr uint32_t kEagerCalls = 10;
constexpr uint32_t kEagerIterations = 100;
constexpr int32_t kEagerQuickCalls = 20;
// Every second discard doubles the heat that the next compile takes, up to this many times.
constexpr int kMaxDoublings = 16;

uint32_t size_of(const FunctionCode& code, const Instruction* entrance) {
  return entrance && entrance->opcode == Opcode::kLoop ? entrance->payload_as<LoopPayload>().weight
                                                       : code.shared().instruction_count;
}

uint32_t max_size_in(const FunctionCode& code) {
  return std::min(kMaxOptimizedOps, kMaxOptimizedSlotOps / (code.frame_size + 1U));
}

bool refuse_if_too_large(FunctionCode& code, const Instruction* entrance) {
  if (size_of(code, entrance) <= max_size_in(code)) return false;
  if (runtime().options.max_tier == Tier::kOptimizing && runtime().is_tracing(kTraceTier) &&
      code.tiers->too_large.insert(entrance).second) {
    trace_event(
        "refuse", &code, entrance,
        {Reason::kTooLarge, {std::to_string(size_of(code, entrance)), std::to_string(max_size_in(code))}});
  }
  return true;
}

int doublings_of(const FunctionCode& code, const Instruction* entrance) {
  return std::min(code.tiers->discards_of(entrance) / 2, kMaxDoublings);
}

int32_t idle_budget(const FunctionCode& code) { return code.memo ? kWaitingBudget : kIdleBudget; }

TERCEL_ENTRY_ABI Value enter_first(Frame* frame, char* base, uintptr_t available) {
  FunctionCode* code = publish_entry(frame);
  if (!code->bytecode && compile_function(code).threw()) return Value::exception();
  code->set_body(enter_interpreter);
  runtime().observers.note_pure_call(frame->callee, frame);
  if (runtime().options.memoize) Controller::current().memoizer().consider(frame, true);
  code->heat_budget = Controller::first_budget(*code);
  [[clang::musttail]] return code->entry(frame, base, available);
}

void trace_osr(FunctionCode& code, const Instruction* loop, Tier from, Tier to) {
  if (runtime().is_tracing(kTraceTier))
    trace_event("osr", &code, loop, to == Tier::kTemplate ? Reason::kWarmLoop : Reason::kHotLoop,
                {{"from", tier_name(from)}, {"to", tier_name(to)}});
}

}  // namespace

Entry Controller::first_entry() const { return enter_first; }

int32_t Controller::first_budget(const FunctionCode& code) {
  if (runtime().options.eager) return 0;
  const int64_t heat = kTemplateBaseHeat + int64_t{kTemplateHeatPerOp} * code.shared().instruction_count;
  return std::min<int64_t>(code.script->is_repeated ? kPatienceWhenRepeated * heat : heat, kIdleBudget);
}

CodeTiers* Controller::take_heat(FunctionCode& code, Reason reason) {
  if (!pending_.empty()) install_finished_jobs();
  if (runtime().options.max_tier != Tier::kInterpreter && (!code.tiers || !code.tiers->template_code)) {
    compile_template(code, reason);
    // A large function takes time long before its calls add up to a try, and a profile needs the reason by
    // then.
    if (code.tiers && runtime().options.is_sampled) refuse_if_too_large(code, nullptr);
  }
  CodeTiers* tiers = code.tiers;
  if (!tiers || !tiers->template_code) {
    memoizer_.add_heat(code, kWaitingBudget);
    // There may be memory for the compile later.
    code.heat_budget = runtime().options.max_tier == Tier::kInterpreter ? idle_budget(code) : kWaitingBudget;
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
  CodeTiers& tiers = *code.tiers;
  const bool has_loop_code = std::ranges::any_of(tiers.optimized, &OptimizedCode::is_for_loop);
  const bool is_done =
      runtime().options.max_tier != Tier::kOptimizing || is_missing_[static_cast<int>(first_gear(code))];
  tiers.granted_budget = code.heat_budget = is_done                   ? idle_budget(code)
                                            : runtime().options.eager ? 0
                                            : has_loop_code           ? kLoopCodeBudget
                                                                      : kTickBudget;
}

int64_t Controller::heat_needed(FunctionCode& code, const Instruction* entrance) const {
  return (first_gear(code) == Gear::kQuick ? kQuickPrice : kFirstLlvmPrice).of(size_of(code, entrance))
         << doublings_of(code, entrance);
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
  const bool runs_llvm_here = gear == Gear::kLlvm && !compiles_in_background();
  if (!runtime().has_native_stack(runs_llvm_here ? kLlvmStackBytes : kBuilderStackBytes)) return false;
  if (!Heap::current().has_room_for(2 * working_bytes(gear, ops))) return false;
  const size_t count =
      std::ranges::count(pending_, gear, [](const PendingJob& pending) { return pending.job->gear; });
  return !is_missing_[static_cast<int>(gear)] && exit_thunk_address() != 0 &&
         count < kMaxPendingJobs[static_cast<int>(gear)];
}

bool Controller::can_start_job(FunctionCode& code, const Instruction* entrance) const {
  const RuntimeOptions& options = runtime().options;
  const Gear gear = first_gear(code);
  return options.max_tier == Tier::kOptimizing && !code.tiers->has_job &&
         has_room_for_job(gear, size_of(code, entrance)) && code.can_afford_liveness() &&
         (options.eager || gear == Gear::kQuick || total_heat_ >= kLlvmLoadHeat);
}

void Controller::grant_budget(OptimizedCode& optimized) const {
  const bool has_next_gear = optimized.gear == Gear::kQuick && !is_missing_[static_cast<int>(Gear::kLlvm)];
  const int64_t price = runtime().options.eager ? kEagerQuickCalls * ir::kCallEventHeat
                                                : kSecondLlvmPrice.of(optimized.bytecode_ops);
  const int64_t budget = has_next_gear && !optimized.is_hot      ? price
                         : has_next_gear || optimized.code->memo ? kWaitingBudget
                                                                 : kIdleBudget;
  optimized.granted_budget = optimized.heat_budget = std::min<int64_t>(budget, kIdleBudget);
}

void Controller::on_heat_check(OptimizedCode& optimized, Frame* frame) {
  memoizer_.add_heat(*optimized.code, optimized.granted_budget);
  optimized.is_hot = true;
  optimized.close_resume_point();
  grant_budget(optimized);
  install_finished_jobs();
  if (!optimized.entrance) consider_llvm(optimized, frame);
}

// For code that is entered midway, `frame` stands at that entrance.
void Controller::consider_llvm(OptimizedCode& quick, Frame* frame) {
  if (quick.gear != Gear::kQuick || !quick.is_hot || quick.is_invalid || valid_.contains(quick.successor) ||
      !has_room_for_job(Gear::kLlvm, quick.bytecode_ops))
    return;
  start_job(frame->callee.as<Function>(), quick.entrance, frame, Reason::kHotQuickCode, &quick);
}

void Controller::optimize(Frame* frame, const Instruction* entrance, Reason reason) {
  auto* function = frame->callee.as<Function>();
  FunctionCode& code = *function->code();
  if (!refuse_if_too_large(code, entrance) && can_start_job(code, entrance))
    start_job(function, entrance, frame, reason);
}

void Controller::on_hot_call(Frame* frame) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  if (code.purity == Purity::kPure && !code.tiers) memoizer_.consider(frame, false);
  CodeTiers* tiers = take_heat(code, Reason::kCalledOften);
  if (!tiers) return;
  tiers->was_called = true;
  if (std::exchange(tiers->awaits_call, false)) update_entry(code);
  // Feedback that will be false need not be waited for.
  const uint32_t eager_calls = runtime().options.stress_feedback ? 1 : kEagerCalls;
  const bool is_hot = runtime().options.eager
                          ? ++tiers->eager_calls >= eager_calls << doublings_of(code, nullptr)
                          : tiers->heat >= heat_needed(code, nullptr);
  if (is_hot && !tiers->find(nullptr)) optimize(frame, nullptr, Reason::kCalledVeryOften);
  grant_budget(code);
  // The entry is about to charge this call again.
  code.heat_budget += code.call_weight;
}

// A hot loop may belong to one long call, which needs code for the loop, or to many, which need the
// function's.
void Controller::consider_loop(Frame* frame, const Instruction* loop) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  CodeTiers& tiers = *code.tiers;
  if (runtime().options.eager) {
    if (++tiers.eager_iterations < kEagerIterations << doublings_of(code, loop)) return;
    if (size_of(code, loop) <= max_size_in(code)) tiers.eager_iterations = 0;
    return optimize(frame, loop, Reason::kHotLoop);
  }
  // A resumed function runs little of its own entry.
  const bool wants_function = !tiers.find(nullptr) && !code.is_generator && !code.is_async &&
                              size_of(code, nullptr) <= max_size_in(code);
  if (wants_function && !tiers.awaits_call && tiers.heat <= kTickBudget * 2) {
    tiers.was_called = false;
    tiers.awaits_call = true;
    update_entry(code);
  }
  const Instruction* unit = wants_function && tiers.was_called ? nullptr : loop;
  if (tiers.heat >= heat_needed(code, unit))
    optimize(frame, unit, unit ? Reason::kHotLoop : Reason::kHotLoops);
}

// The interpreter comes here at its first back-edge after any exit or wrong guess. That may be the only one
// to report: an enclosing loop spends little heat of its own, and template code that keeps guessing wrong
// never gets as far as its back-edge.
Continuation Controller::on_hot_loop(Frame* frame, const Instruction* loop, Tier tier) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  CodeTiers* tiers = take_heat(code, Reason::kWarmLoop);
  if (!tiers) return {};
  const bool is_interpreted = tier == Tier::kInterpreter;
  if (is_interpreted && !std::exchange(tiers->has_left_interpreter, true)) {
    trace_osr(code, loop, tier, Tier::kTemplate);
  } else {
    tiers->find(loop) ? consider_llvm(*tiers->find(loop), frame) : consider_loop(frame, loop);
  }
  OptimizedCode* optimized = tiers->find(loop);
  const bool enters = optimized && may_enter(*optimized, frame);
  grant_budget(code);
  if (enters) {
    if (!std::exchange(optimized->was_entered, true)) trace_osr(code, loop, tier, Tier::kOptimizing);
    return {optimized->machine->entry, 0};
  }
  if (!is_interpreted) return {};
  if (code.miss_budget < 0) TemplateCode::renew(tiers->template_code.get());
  return tiers->template_code->continue_at(loop->jump_target());
}

void Controller::consider_resumption(Frame* frame, Instruction* save_frame) {
  FunctionCode& code = *frame->callee.as<Function>()->code();
  frame->site = reinterpret_cast<uintptr_t>(save_frame->jump_target());
  runtime().top_frame = frame;
  if (!pending_.empty()) install_finished_jobs();
  if (OptimizedCode* optimized = code.tiers->find(save_frame)) return consider_llvm(*optimized, frame);
  uint32_t& resumptions = save_frame->payload_as<SavePayload>().point->resumptions;
  const bool is_hot = runtime().options.eager
                          ? resumptions >= kEagerCalls << doublings_of(code, save_frame)
                          : resumptions * kResumptionHeat >= heat_needed(code, save_frame);
  if (!is_hot || code.tiers->has_job) return;
  resumptions = 0;
  optimize(frame, save_frame, Reason::kResumedOften);
}

Value Controller::resume(Frame* frame, Instruction* save_frame) {
  const CodeTiers* tiers = frame->callee.as<Function>()->code()->tiers;
  if (!tiers || !tiers->template_code)
    return interpret_at(frame, heap_base, reinterpret_cast<uintptr_t>(save_frame->jump_target()));
  OptimizedCode* optimized = tiers->find(save_frame);
  if (!optimized || (optimized->is_hot && optimized->gear == Gear::kQuick)) {
    if (++save_frame->payload_as<SavePayload>().point->resumptions % kResumptionsPerTick == 0 ||
        runtime().options.eager) {
      consider_resumption(frame, save_frame);
      optimized = tiers->find(save_frame);
    }
  } else {
    ResumePoint& point = *save_frame->payload_as<SavePayload>().point;
    point.entry = optimized->machine->entry;
    point.stack_slots = optimized->stack_slots;
  }
  if (optimized && may_enter(*optimized, frame)) return optimized->machine->entry(frame, heap_base, 0);
  const Continuation next = tiers->template_code->continue_at(save_frame->jump_target());
  return next.entry(frame, heap_base, next.argument);
}

TERCEL_ENTRY_ABI Value enter_hot(Frame* frame, char* base, uintptr_t available) {
  const FunctionCode* code = publish_entry(frame);
  Controller::current().on_hot_call(frame);
  [[clang::musttail]] return code->body(frame, base, available);
}

Continuation on_hot_loop(Frame* frame, const op::Loop* loop, Tier tier) {
  runtime().observers.offer_sample(tier);
  if (runtime().poll().threw()) return {unwind_at, reinterpret_cast<uintptr_t>(loop)};
  Controller& controller = Controller::current();
  return controller.restarts().at_back_edge(frame, loop, controller.on_hot_loop(frame, loop, tier));
}

}  // namespace tercel
