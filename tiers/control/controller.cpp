// The life of a function's code: compiled, installed, discarded and freed. heat.cpp decides when.

#include "tiers/control/controller.h"

#include "engine/bytecode/printer.h"
#include "engine/vm/host.h"
#include "engine/vm/trace_event.h"
#include "tiers/control/exits.h"
#include "tiers/create_tiers.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// After this many discards, code that has never run is compiled too.
constexpr uint8_t kMaxPrunedCompiles = 3;
// A function this small costs less to inline than to call, however seldom that is.
constexpr uint32_t kTrivialSize = 16;

void trace_compile(FunctionCode& code, const Instruction* loop, Tier tier, const char* backend,
                   const char* reason, uint32_t ops, uint64_t microseconds) {
  if (!runtime().is_tracing(kTraceTier)) return;
  trace_event("compile", &code, loop,
              {{"tier", tier_name(tier)},
               {"backend", backend},
               {"reason", reason},
               {"ops", ops},
               {"compile_us", static_cast<int64_t>(microseconds)}});
}

}  // namespace

void install_tiers(Runtime& runtime) { runtime.tiers = new Controller; }

const char* tier_name(Tier tier) {
  return tier == Tier::kInterpreter ? "interpreter" : tier == Tier::kTemplate ? "template" : "optimizing";
}

Controller::~Controller() {
  for (const PendingJob& pending : pending_) pending.job->is_cancelled = true;
}

Value Controller::resume(Frame* frame, const Instruction* instruction) {
  const CodeTiers* tiers = CodeTiers::of(*frame->callee.as<Function>()->code());
  const Continuation next = tiers && tiers->template_code
                                ? tiers->template_code->continue_at(instruction)
                                : Continuation{interpret_at, reinterpret_cast<uintptr_t>(instruction)};
  return next.entry(frame, heap_base, next.argument);
}

CodeTiers& Controller::tiers_for(FunctionCode& code) {
  if (!code.tier_data) code.tier_data = new CodeTiers;
  return *CodeTiers::of(code);
}

void Controller::update_entry(FunctionCode& code) {
  const CodeTiers& tiers = *CodeTiers::of(code);
  if (const OptimizedCode* optimized = tiers.find(nullptr)) {
    code.entry = optimized->machine->entry;
  } else {
    code.entry = tiers.awaits_call     ? enter_hot
                 : tiers.template_code ? tiers.template_code->entry()
                                       : enter_interpreter;
  }
}

void Controller::compile_template(FunctionCode& code, const char* reason) {
  const uint64_t start = runtime().microseconds();
  std::unique_ptr<TemplateCode> compiled = TemplateCode::compile(code);
  if (!compiled) return;
  Heap::current().charge(compiled->size());
  tiers_for(code).template_code = std::move(compiled);
  update_entry(code);
  trace_compile(code, nullptr, Tier::kTemplate, "template", reason, code.bytecode->instruction_count,
                runtime().microseconds() - start);
}

void Controller::start_job(Function* function, const Instruction* loop, Frame* frame, const char* reason,
                           OptimizedCode* quick) {
  using Counting = ir::BuildRequest::Counting;
  FunctionCode& code = *function->code();
  const Gear gear = quick ? Gear::kLlvm : first_gear(code);
  const bool has_next_gear = gear == Gear::kQuick && !is_missing_[static_cast<int>(Gear::kLlvm)];
  CodeTiers& tiers = *CodeTiers::of(code);
  const RuntimeOptions& options = runtime().options;
  const uint64_t start = runtime().microseconds();
  const ir::BuildRequest request{
      .function = function,
      .loop = loop,
      .frame = frame,
      .failures =
          [](const FunctionCode& owner, const Instruction* instruction) {
            const CodeTiers* known = CodeTiers::of(owner);
            return known && known->failures.contains(instruction) ? known->failures.at(instruction) : 0;
          },
      // One that is still in the interpreter is seldom called.
      .may_inline =
          [](FunctionCode& callee) {
            return callee.tier_data || callee.bytecode->instruction_count <= kTrivialSize;
          },
      .prunes_unreached = tiers.discard_count < kMaxPrunedCompiles,
      .counting = !has_next_gear  ? Counting::kNone
                  : options.eager ? Counting::kEvents
                                  : Counting::kInstructions,
      .stress_countdown = options.stress_exits ? &stress_countdown_ : nullptr};

  auto optimized = std::make_shared<OptimizedCode>();
  auto job = std::make_shared<CompileJob>();
  job->built = ir::build_graph(request, *optimized);
  ir::Graph& graph = job->built->graph;
  graph.slow_paths.exit = exit_thunk_address();
  graph.slow_paths.enter = reinterpret_cast<uintptr_t>(enter_optimized_slowly);
  optimized->id = ++last_id_;
  optimized->code = &code;
  optimized->loop = loop;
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

  job->owner = optimized;
  job->priority = static_cast<double>(tiers.heat) / (graph.bytecode_ops + kTrivialSize);
  job->lists_graph = wants_dump(code, kDumpIr);
  job->options = {wants_dump(code, kDumpLlvm), wants_dump(code, kDumpAsm)};
  job->microseconds = runtime().microseconds() - start;
  if (quick) {
    quick->successor = optimized->id;
  } else {
    tiers.has_job = true;
  }
  pending_.push_back({optimized, job, reason, quick != nullptr});
  if (options.use_threads && !options.eager) return compile_in_background(job);
  compile_now(*job);
  install_finished_jobs();
}

void Controller::install_finished_jobs() {
  const NoCollection no_collection;
  std::erase_if(pending_, [this](const PendingJob& pending) {
    if (!pending.job->is_done) return false;
    install(pending);
    return true;
  });
}

void Controller::install(const PendingJob& pending) {
  OptimizedCode& optimized = *pending.optimized;
  FunctionCode& code = *optimized.code;
  CodeTiers& tiers = *CodeTiers::of(code);
  if (!pending.is_successor) {
    tiers.has_job = false;
    tiers.heat = 0;
  }
  if (optimized.is_invalid) return;
  if (!pending.job->result) {
    is_missing_[static_cast<int>(optimized.gear)] = true;
    valid_.erase(optimized.id);
    if (runtime().is_tracing(kTraceTier))
      trace_event("refuse", &code, optimized.loop,
                  {{"reason", "libtercel-llvm.so or executable memory is not available"}});
    return;
  }
  optimized.machine = std::move(pending.job->result);
  optimized.charged_bytes = optimized.machine->size + optimized.machine->locations.size() * sizeof(Location) +
                            optimized.states.size() * sizeof(ir::FrameState);
  Heap::current().charge(optimized.charged_bytes);
  if (OptimizedCode* quick = tiers.find(optimized.loop)) retire(*quick);
  optimized.heat_budget = quick_budget(optimized);
  tiers.optimized.push_back(pending.optimized);
  by_address_[reinterpret_cast<uintptr_t>(optimized.machine->entry)] = &optimized;
  code.barrier();
  update_entry(code);
  // Template code may be waiting in the loop.
  if (optimized.loop) grant_budget(code);
  if (!pending.job->listing.empty())
    runtime().host->on_dump("optimized code of " + describe_code(code) + '\n' + pending.job->listing);
  trace_compile(code, optimized.loop, Tier::kOptimizing, optimized.gear == Gear::kQuick ? "quick" : "llvm",
                pending.reason, optimized.bytecode_ops, pending.job->microseconds);
}

void Controller::forget(const OptimizedCode& optimized) {
  valid_.erase(optimized.id);
  by_address_.erase(reinterpret_cast<uintptr_t>(optimized.machine->entry));
  Heap::current().refund(optimized.charged_bytes);
}

// Frames that are running the code leave it after their present call.
void Controller::retire(OptimizedCode& optimized) {
  optimized.is_invalid = true;
  valid_.erase(optimized.id);
  for (const PendingJob& pending : pending_) {
    if (pending.optimized.get() == &optimized) pending.job->is_cancelled = true;
  }
  auto& installed = CodeTiers::of(*optimized.code)->optimized;
  const auto place = std::ranges::find(installed, &optimized, &std::shared_ptr<OptimizedCode>::get);
  if (place == installed.end()) return;
  retired_.push_back(std::move(*place));
  installed.erase(place);
}

void Controller::discard(OptimizedCode& optimized) {
  retire(optimized);
  // Its feedback is as stale.
  if (const auto successor = valid_.find(optimized.successor); successor != valid_.end())
    retire(*successor->second);
  CodeTiers& tiers = *CodeTiers::of(*optimized.code);
  tiers.discard_count += tiers.discard_count < UINT8_MAX;
  if (!optimized.machine) return;
  tiers.heat = tiers.eager_calls = tiers.eager_iterations = 0;
  update_entry(*optimized.code);
  grant_budget(*optimized.code);
}

void Controller::invalidate(uint32_t code_id, std::string_view reason) {
  const auto found = valid_.find(code_id);
  if (found == valid_.end()) return;
  OptimizedCode& optimized = *found->second;
  if (runtime().is_tracing(kTraceTier | kTraceExit))
    trace_event("invalidate", optimized.code, optimized.loop, {{"reason", std::string(reason)}});
  discard(optimized);
}

void Controller::trace_roots(Marker& marker) {
  for (const PendingJob& pending : pending_) pending.optimized->trace(marker);
  if (retired_.empty()) return;
  std::vector<const OptimizedCode*> running;
  for (Frame* frame = runtime().top_frame; frame; frame = frame->caller()) {
    const OptimizedCode* optimized =
        frame->inline_site() ? &OptimizedCode::owner_of(*frame->inline_site()) : nullptr;
    if (optimized && optimized->is_invalid &&
        std::find(running.begin(), running.end(), optimized) == running.end())
      running.push_back(optimized);
  }
  std::erase_if(retired_, [&](const auto& optimized) {
    if (std::find(running.begin(), running.end(), optimized.get()) != running.end()) return false;
    forget(*optimized);
    return true;
  });
  for (const OptimizedCode* optimized : running) optimized->trace(marker);
}

void Controller::trace_code(FunctionCode& code, Marker& marker) {
  for (const auto& optimized : CodeTiers::of(code)->optimized) optimized->trace(marker);
}

void Controller::release_code(FunctionCode& code) {
  const std::unique_ptr<CodeTiers> tiers(CodeTiers::of(code));
  if (tiers->template_code) Heap::current().refund(tiers->template_code->size());
  for (const auto& optimized : tiers->optimized) forget(*optimized);
}

}  // namespace tercel
