// The life of a function's code: compiled, installed, discarded and freed. heat.cpp decides when.

#include "tiers/control/controller.h"

#include "engine/vm/async/job_queue.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/core/strands.h"
#include "engine/vm/diagnostics/dumps.h"
#include "engine/vm/diagnostics/sampler.h"
#include "engine/vm/operations/calls.h"
#include "tiers/control/create_tiers.h"
#include "tiers/control/exits.h"
#include "tiers/control/false_feedback.h"
#include "tiers/control/optimized_entries.h"
#include "tiers/interpreter/interpreter.h"
#include "tiers/regexp/native_compiler.h"

namespace tercel {

namespace {

// After this many discards, code that has never run is compiled too.
constexpr int kMaxPrunedCompiles = 3;
// Starting a compile takes as long as compiling this many instructions.
constexpr uint32_t kStartCost = 16;

std::optional<Reason> refuses_inlining(FunctionCode& callee) {
  if (callee.memo && callee.memo->resists_inlining) return Reason::kMemoized;
  return callee.tiers ? std::nullopt : std::optional(Reason::kSeldomCalled);
}

std::optional<Reason> refuses_all_inlining(FunctionCode&) { return Reason::kShortOfStack; }

const BlockCounts* counts_of(const FunctionCode& code) {
  return code.tiers && code.tiers->template_code ? &code.tiers->template_code->counts() : nullptr;
}

int failures_at(const FunctionCode& code, const Instruction* instruction) {
  const CodeTiers* known = code.tiers;
  if (!known || known->failures.empty()) return 0;
  const auto found = known->failures.find(instruction);
  return found == known->failures.end() ? 0 : found->second.count;
}

// With --stress=feedback, some instructions seem to have failed too often.
int false_failures_at(const FunctionCode& code, const Instruction* instruction, uint32_t seed) {
  const bool gives_up = (code.bytecode->offset_of(instruction) + seed) * 0x9E3779B1U >> 28 == 0;
  return gives_up && seed % 3 == 0 ? ir::kFailuresToGiveUp : failures_at(code, instruction);
}

TERCEL_ENTRY_ABI Value enter_counted(Frame* frame, char* base, uintptr_t available) {
  return Controller::current().memoizer().repeats().call(frame, base, available);
}

const char* backend_of(const OptimizedCode& optimized) {
  return optimized.gear == Gear::kQuick ? "quick" : "llvm";
}

void add_to_code_map(OptimizedCode& optimized, CodeMap& map) {
  CodePiece piece{.start = reinterpret_cast<uintptr_t>(optimized.machine->entry),
                  .size = optimized.machine->size,
                  .code = optimized.code,
                  .tier = Tier::kOptimizing,
                  .backend = backend_of(optimized),
                  .sites = &optimized.sites};
  for (const auto [offset, line] : std::exchange(optimized.machine->lines, {})) {
    piece.positions.push_back(
        {offset,
         line ? reinterpret_cast<uintptr_t>(optimized.line_sites[line - 1]) | Frame::kOptimizedSite : 0});
  }
  optimized.piece = map.add(std::move(piece));
}

void trace_compile(const OptimizedCode& optimized, Reason reason, uint64_t microseconds) {
  if (!runtime().is_tracing(kTraceTier)) return;
  trace_event("compile", optimized.code, optimized.entrance, reason,
              {{"tier", "optimizing"},
               {"backend", backend_of(optimized)},
               {"ops", optimized.bytecode_ops},
               {"compile_us", static_cast<int64_t>(microseconds)},
               {"address", reinterpret_cast<intptr_t>(optimized.machine->entry)},
               {"code_bytes", static_cast<int64_t>(optimized.machine->size)}});
}

}  // namespace

void install_tiers(Runtime& runtime) {
  auto* controller = new Controller;
  if (runtime.options.stress_quick && has_quick_gear()) controller->do_without(Gear::kLlvm);
  runtime.tiers = controller;
  runtime.observers.add(&controller->memoizer());
}

const char* tier_name(Tier tier) {
  return tier == Tier::kInterpreter ? "interpreter" : tier == Tier::kTemplate ? "template" : "optimizing";
}

Controller::Controller() : memoizer_(enter_counted) {}

Controller::~Controller() {
  for (const PendingJob& pending : pending_) pending.job->is_cancelled = true;
}

regexp::Translator Controller::pattern_translator() const {
  return runtime().options.max_tier == Tier::kInterpreter ? nullptr : regexp::compile_native;
}

CodeTiers& Controller::tiers_for(FunctionCode& code) {
  if (!code.tiers) code.tiers = new CodeTiers;
  return *code.tiers;
}

void Controller::update_entry(FunctionCode& code) {
  code.direct_entry = enter_from_registers<usual_entry_of>;
  code.unboxed_entry = enter_unboxed<direct_entry_of>;
  if (!code.tiers) return;
  const CodeTiers& tiers = *code.tiers;
  if (const OptimizedCode* optimized = tiers.find(nullptr)) {
    if (optimized->machine->direct_entry && !code.has_wrapper)
      code.direct_entry = optimized->machine->direct_entry;
    if (optimized->machine->unboxed_entry && !code.has_wrapper)
      code.unboxed_entry = optimized->machine->unboxed_entry;
    code.set_body(optimized->machine->entry);
  } else {
    code.set_body(tiers.awaits_call     ? enter_hot
                  : tiers.template_code ? tiers.template_code->entry()
                                        : enter_interpreter);
  }
}

void Controller::compile_template(FunctionCode& code, Reason reason) {
  if (runtime().options.stress_feedback) falsify_feedback(code, code.source_end);
  std::unique_ptr<TemplateCode> compiled = TemplateCode::compile(code, reason);
  if (!compiled) return;
  Heap::current().charge(compiled->size());
  tiers_for(code).template_code = std::move(compiled);
  update_entry(code);
}

void Controller::start_job(Function* function, const Instruction* entrance, Frame* frame, Reason reason,
                           OptimizedCode* quick) {
  const SampledWork work(Work::Kind::kCompiler, "(optimizing compiler)");
  using Counting = ir::BuildRequest::Counting;
  FunctionCode& code = *function->code();
  const Gear gear = quick ? Gear::kLlvm : first_gear(code);
  // A recursion that is no longer memoized gets another trial when it runs long.
  const bool has_next_gear = gear == Gear::kQuick && !is_missing_[static_cast<int>(Gear::kLlvm)];
  const bool counts_heat = code.memo || has_next_gear;
  CodeTiers& tiers = *code.tiers;
  const RuntimeOptions& options = runtime().options;
  const uint64_t start = runtime().microseconds();
  if (options.stress_feedback) falsify_feedback(code, last_id_);
  if (!entrance && !quick) choose_int32_parameters(code, *frame);
  const ir::BuildRequest request{
      .function = function,
      .entrance = entrance,
      .frame = frame,
      .failures =
          [&](const FunctionCode& owner, const Instruction* instruction) {
            return options.stress_feedback ? false_failures_at(owner, instruction, last_id_)
                                           : failures_at(owner, instruction);
          },
      .refuses_inlining = entrance && tiers.is_short_of_stack ? refuses_all_inlining : refuses_inlining,
      .counts_of = counts_of,
      .prunes_unreached =
          tiers.discards_of(entrance) < kMaxPrunedCompiles && !(options.stress_feedback && last_id_ % 4 != 0),
      .passes_exceptions = tiers.passes_exceptions || (options.stress_feedback && last_id_ % 2 != 0),
      .counting = !counts_heat    ? Counting::kNone
                  : options.eager ? Counting::kEvents
                                  : Counting::kInstructions,
      .counts_only_callers = !has_next_gear && !entrance,
      .counts_kernels = has_next_gear,
      .counts_possible_recursion = code.memo != nullptr,
      .records_lines = wants_dump(code, kDumpIr | kDumpLlvm | kDumpAsm),
      .records_sites = Sampler::current() != nullptr,
      .checks_loads = options.stress_effects,
      .stress_countdown = options.stress_exits ? &stress_countdown_ : nullptr};

  auto optimized = std::make_shared<OptimizedCode>();
  auto job = std::make_shared<CompileJob>();
  job->built = ir::build_graph(request, *optimized);
  ir::Graph& graph = job->built->graph;
  graph.slow_paths.exit = exit_thunk_address();
  plan_entries(graph);
  optimized->id = ++last_id_;
  optimized->code = &code;
  optimized->entrance = entrance;
  job->gear = optimized->gear = gear;
  optimized->stack_slots = graph.stack_slots;
  optimized->bytecode_ops = graph.bytecode_ops;
  std::sort(optimized->cells.begin(), optimized->cells.end());
  optimized->cells.erase(std::unique(optimized->cells.begin(), optimized->cells.end()),
                         optimized->cells.end());
  // The watches start now, so a change during the compile cancels it.
  valid_[optimized->id] = optimized.get();
  for (const Fact fact : job->built->assumptions)
    runtime().watches->add(fact, {Dependent::Kind::kOptimizedCode, code.index(), optimized->id});

  for (const ir::InliningDecision& decision : job->built->decisions) {
    // LLVM's graph is much the same as the one before it.
    if (quick) break;
    trace_event(
        "inline", decision.site->code, decision.site->instruction, decision.why,
        {{"state", decision.is_inlined ? "inlined" : "refused"}, {"callee", display_name(*decision.callee)}});
  }

  job->owner = optimized;
  job->priority = static_cast<double>(tiers.heat) / (graph.bytecode_ops + kStartCost);
  job->lists_graph = wants_dump(code, kDumpIr);
  job->options = {wants_dump(code, kDumpLlvm), wants_dump(code, kDumpAsm),
                  options.stress_registers || (options.stress_feedback && last_id_ % 3 == 0)};
  job->microseconds = runtime().microseconds() - start;
  if (quick) {
    quick->successor = optimized->id;
  } else {
    tiers.has_job = true;
  }
  const size_t charge = options.heap.limit == SIZE_MAX ? 0 : working_bytes(gear, optimized->bytecode_ops);
  Heap::current().charge(charge);
  pending_.push_back({optimized, job, reason, quick != nullptr, charge});
  if (compiles_in_background()) {
    if (compile_in_background(job)) return;
    were_threads_refused_ = true;
    retire(*optimized);
  }
  compile_now(*job);
  install_finished_jobs();
}

void Controller::install_finished_jobs() {
  const NoCollection no_collection;
  std::erase_if(pending_, [this](const PendingJob& pending) {
    if (!has_finished(*pending.job)) return false;
    Heap::current().refund(pending.charged_bytes);
    install(pending);
    return true;
  });
}

void Controller::install(const PendingJob& pending) {
  OptimizedCode& optimized = *pending.optimized;
  FunctionCode& code = *optimized.code;
  CodeTiers& tiers = *code.tiers;
  if (!pending.is_successor) {
    tiers.has_job = false;
    tiers.heat = 0;
  }
  if (optimized.is_invalid) return;
  if (!pending.job->result) {
    do_without(optimized.gear);
    valid_.erase(optimized.id);
    if (runtime().is_tracing(kTraceTier))
      trace_event("refuse", &code, optimized.entrance, Reason::kNoBackend);
    return;
  }
  optimized.machine = std::move(pending.job->result);
  if (Sampler* sampler = Sampler::current()) add_to_code_map(optimized, sampler->code_map);
  optimized.charged_bytes = optimized.machine->size + optimized.machine->locations.size() * sizeof(Location) +
                            optimized.states.size() * sizeof(ir::FrameState);
  Heap::current().charge(optimized.charged_bytes);
  if (OptimizedCode* quick = tiers.find(optimized.entrance)) retire(*quick);
  grant_budget(optimized);
  tiers.optimized.push_back(pending.optimized);
  by_address_[reinterpret_cast<uintptr_t>(optimized.machine->entry)] = &optimized;
  code.barrier();
  update_entry(code);
  // Template code may be waiting in the loop.
  if (optimized.is_for_loop()) grant_budget(code);
  if (!pending.job->listing.empty())
    runtime().host->on_dump("optimized code of " + describe_code(code) + '\n' + pending.job->listing);
  trace_compile(optimized, pending.reason, pending.job->microseconds);
}

void Controller::forget(const OptimizedCode& optimized) {
  valid_.erase(optimized.id);
  by_address_.erase(reinterpret_cast<uintptr_t>(optimized.machine->entry));
  Heap::current().refund(optimized.charged_bytes);
}

// Frames that are running the code leave it after their present call.
void Controller::retire(OptimizedCode& optimized) {
  optimized.is_invalid = optimized.must_exit = true;
  valid_.erase(optimized.id);
  for (const PendingJob& pending : pending_) {
    if (pending.optimized.get() == &optimized) pending.job->is_cancelled = true;
  }
  auto& installed = optimized.code->tiers->optimized;
  const auto place = std::ranges::find(installed, &optimized, &std::shared_ptr<OptimizedCode>::get);
  if (place == installed.end()) return;
  optimized.close_resume_point();
  retired_.push_back(std::move(*place));
  installed.erase(place);
}

void Controller::discard(OptimizedCode& optimized, const Explanation& why) {
  if (runtime().is_tracing(kTraceTier | kTraceExit))
    trace_event("invalidate", optimized.code, optimized.entrance, why);
  retire(optimized);
  // Its feedback is as stale.
  if (const auto successor = valid_.find(optimized.successor); successor != valid_.end())
    retire(*successor->second);
  CodeTiers& tiers = *optimized.code->tiers;
  ++tiers.discards[optimized.entrance];
  if (!optimized.machine) return;
  tiers.heat = tiers.eager_calls = tiers.eager_iterations = 0;
  update_entry(*optimized.code);
  grant_budget(*optimized.code);
}

void Controller::invalidate(uint32_t code_id, const Explanation& why) {
  if (const auto found = valid_.find(code_id); found != valid_.end()) discard(*found->second, why);
}

void Controller::discard_all(FunctionCode& code, const Explanation& why) {
  for (const PendingJob& pending : pending_) {
    if (pending.optimized->code == &code) retire(*pending.optimized);
  }
  const CodeTiers* tiers = code.tiers;
  while (tiers && !tiers->optimized.empty()) discard(*tiers->optimized.back(), why);
}

bool Controller::release_memory() {
  bool has_released = false;
  for (PendingJob& pending : pending_) {
    if (pending.charged_bytes == 0) continue;
    retire(*pending.optimized);
    Heap::current().refund(std::exchange(pending.charged_bytes, 0));
    has_released = true;
  }
  return has_released;
}

void Controller::trace_roots(Marker& marker) {
  memoizer_.trace(marker);
  // A job is installed only when some code is next hot, and until then it would keep a context that has been
  // let go.
  std::erase_if(pending_, [&](const PendingJob& pending) {
    FunctionCode& code = *pending.optimized->code;
    if (!marker.is_full() || !code.realm().jobs || code.realm().jobs->is_open) return false;
    pending.job->is_cancelled = pending.optimized->is_invalid = true;
    valid_.erase(pending.optimized->id);
    if (!pending.is_successor) code.tiers->has_job = false;
    Heap::current().refund(pending.charged_bytes);
    return true;
  });
  for (const PendingJob& pending : pending_) pending.optimized->trace(marker);
  if (retired_.empty()) return;
  std::vector<const OptimizedCode*> running;
  Strands::for_each_top_frame(runtime(), [&](Frame* frame) {
    for (; frame; frame = frame->caller()) {
      const OptimizedCode* optimized =
          frame->inline_site() ? &OptimizedCode::owner_of(*frame->inline_site()) : nullptr;
      if (optimized && optimized->is_invalid &&
          std::find(running.begin(), running.end(), optimized) == running.end())
        running.push_back(optimized);
    }
  });
  std::erase_if(retired_, [&](const auto& optimized) {
    if (std::find(running.begin(), running.end(), optimized.get()) != running.end()) return false;
    forget(*optimized);
    return true;
  });
  for (const OptimizedCode* optimized : running) optimized->trace(marker);
}

void Controller::trace_code(FunctionCode& code, Marker& marker) {
  for (const auto& optimized : code.tiers->optimized) optimized->trace(marker);
}

void Controller::release_code(FunctionCode& code) {
  Memoizer::forget(code);
  const std::unique_ptr<CodeTiers> tiers(code.tiers);
  if (!tiers) return;
  if (tiers->template_code) Heap::current().refund(tiers->template_code->size());
  for (const auto& optimized : tiers->optimized) forget(*optimized);
}

}  // namespace tercel
